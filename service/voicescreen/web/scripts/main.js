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
  const used = model.inputs.filter((input) => input.required);
  return new Option(`${model.name} (${counted(used.length, "measure")})`, model.name);
}

function start(models) {
  const choice = byId("model");
  const ways = {};
  let current;

  function addWay(name, startWay, offered, isDefault) {
    const way = { offered, model: offered.find(isDefault) };
    const present = (subject) => {
      way.subject = subject;
      if (way === current) showSubject(way.model, subject);
    };
    ways[name] = Object.assign(way, startWay({ present, prevalence }));
    way.use(way.model);
  }

  addWay("measures", startMeasures, models, (model) => model.is_default);
  addWay("table", startTable, models, (model) => model.is_default);
  const audioModels = models.filter((model) => model.takes_audio);
  addWay("voice", startVoice, audioModels, (model) => model.is_default_audio);

  startTabs(document.querySelector("[role=tablist]"), (name) => {
    if (ways[name] === current) return;
    current?.leave?.();
    current = ways[name];
    fill(choice, current.offered.map(optionFor)).value = current.model.name;
    showSubject(current.model, current.subject);
  });
  choice.addEventListener("change", () => {
    current.model = current.offered[choice.selectedIndex];
    current.use(current.model);
  });
  byId("workspace").hidden = false;
}

listModels().then(start, (error) => fill(byId("start-error"), error.message));
