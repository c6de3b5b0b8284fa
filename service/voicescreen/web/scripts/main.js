// Joins the three ways in to the result. Each way keeps its own model and subject.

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

function start(models) {
  const choice = byId("model");
  const ways = {};
  let current;

  const show = ({ model, subject }) => showSubject(model ?? subject.model, subject);

  function addWay(name, startWay, offered, model) {
    const way = { offered, model };
    const present = (subject) => {
      way.subject = subject;
      if (way === current) show(way);
    };
    ways[name] = Object.assign(way, startWay({ present, prevalence, models }));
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
    show(current);
  });
  choice.addEventListener("change", () => {
    current.model = current.offered[choice.selectedIndex];
    current.use(current.model);
  });
  byId("workspace").hidden = false;
}

listModels().then(start, (error) => fill(byId("start-error"), error.message));
