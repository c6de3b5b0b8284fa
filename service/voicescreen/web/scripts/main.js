// Joins the three ways in to the result. Each way keeps its own model, language and subject.

import { listModels } from "./api.js";
import { byId, fill } from "./dom.js";
import { counted, languageName } from "./format.js";
import { startMeasures } from "./inputs/measures.js";
import { startTable } from "./inputs/table.js";
import { startVoice } from "./inputs/voice.js";
import { prevalence, showSubject } from "./result/panel.js";
import { startTabs } from "./tabs.js";

function optionFor(model) {
  const used = model.inputs.filter((input) => input.required);
  return new Option(`${model.name} (${counted(used.length, "measure")})`, model.name);
}

function languageOptions(models) {
  const codes = new Set(models.map((model) => model.language).filter(Boolean));
  const known = [...codes].map((code) => new Option(languageName(code), code));
  return [new Option("Choose…", ""), ...known, new Option("Another language", "")];
}

function start(models) {
  const [choice, languages] = ["model", "language"].map(byId);
  fill(languages, languageOptions(models));
  const ways = {};
  let current;

  const languageOf = (way) => languages.options[way.language].value;

  function show(way) {
    choice.parentNode.hidden = !way.model;
    languages.parentNode.hidden = !way.model?.language;
    showSubject(way.model ?? way.subject.model, { language: languageOf(way), ...way.subject });
  }

  function addWay(name, startWay, model) {
    const way = { model, language: 0 };
    const present = (subject) => {
      way.subject = subject;
      if (way === current) show(way);
    };
    const language = () => languageOf(way);
    ways[name] = Object.assign(way, startWay({ present, prevalence, language, models }));
    way.use(way.model);
  }

  const usual = models.find((model) => model.is_default);
  addWay("measures", startMeasures, usual);
  addWay("table", startTable, usual);
  addWay("voice", startVoice, null); // a study has its own language, and its subjects their model

  fill(choice, models.map(optionFor));
  startTabs(document.querySelector("[role=tablist]"), (name) => {
    if (ways[name] === current) return;
    const last = current;
    current = ways[name];
    last?.leave?.();
    choice.value = current.model?.name ?? "";
    languages.selectedIndex = current.language;
    current.enter?.();
    show(current);
  });
  languages.addEventListener("change", () => {
    current.language = languages.selectedIndex;
    if (current.useLanguage) current.useLanguage();
    else show(current);
  });
  choice.addEventListener("change", () => {
    current.model = models[choice.selectedIndex];
    current.use(current.model);
  });
  // A link to the result must not take the tab's address away.
  addEventListener("click", (event) => {
    if (!event.target.closest("a[href='#output']")) return;
    event.preventDefault();
    byId("output").focus({ preventScroll: true });
    byId("output").scrollIntoView();
  });
  byId("workspace").hidden = false;
}

listModels().then(start, (error) => fill(byId("start-error"), error.message));
