// Joins the three ways in to the result. Each way keeps its own model, language and subject.

import { listModels } from "./api.js";
import { byId, fill } from "./dom.js";
import { counted } from "./format.js";
import { startMeasures } from "./inputs/measures.js";
import { startTable } from "./inputs/table.js";
import { startVoice } from "./inputs/voice.js";
import { prevalence, showSubject } from "./result/panel.js";
import { startTabs } from "./tabs.js";

function optionFor(model) {
  if (!model) return new Option("By what is heard", "");
  const used = model.inputs.filter((input) => input.required);
  return new Option(`${model.name} (${counted(used.length, "measure")})`, model.name);
}

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

function languageOptions(models) {
  const codes = new Set(models.map((model) => model.language).filter(Boolean));
  const known = [...codes].map((code) => new Option(LANGUAGE_NAMES.of(code), code));
  return [new Option("Choose…", ""), ...known, new Option("Another language", "")];
}

function start(models) {
  const [choice, languages] = ["model", "language"].map(byId);
  fill(languages, languageOptions(models));
  const ways = {};
  let current;

  const languageOf = (way) => languages.options[way.language].value;

  function show(way) {
    const model = way.model ?? way.subject.model;
    languages.parentNode.hidden = !model.language && !model.task?.prompt.passage;
    showSubject(model, { language: languageOf(way), ...way.subject });
  }

  function addWay(name, startWay, offered, model) {
    const way = { offered, model, language: 0 };
    const present = (subject) => {
      way.subject = subject;
      if (way === current) show(way);
    };
    const language = () => languageOf(way);
    ways[name] = Object.assign(way, startWay({ present, prevalence, language, models }));
    way.use(way.model);
  }

  const usual = models.find((model) => model.is_default);
  addWay("measures", startMeasures, models, usual);
  addWay("table", startTable, models, usual);
  // With no model, the service hears the task, and the subject says which model answered.
  addWay("voice", startVoice, [null, ...models.filter((model) => model.takes_audio)], null);

  startTabs(document.querySelector("[role=tablist]"), (name) => {
    if (ways[name] === current) return;
    current?.leave?.();
    current = ways[name];
    fill(choice, current.offered.map(optionFor)).value = current.model?.name ?? "";
    languages.selectedIndex = current.language;
    show(current);
  });
  languages.addEventListener("change", () => {
    current.language = languages.selectedIndex;
    if (current.useLanguage) current.useLanguage();
    else show(current);
  });
  choice.addEventListener("change", () => {
    current.model = current.offered[choice.selectedIndex];
    current.use(current.model);
  });
  byId("workspace").hidden = false;
}

listModels().then(start, (error) => fill(byId("start-error"), error.message));
