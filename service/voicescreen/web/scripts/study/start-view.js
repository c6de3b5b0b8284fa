// Before a study: its language, passage, blinding and where it is kept.

import { languageName } from "../format.js";
import { alert, form, h, labelled, options } from "../view.js";
import { unpackStudy } from "./archive.js";
import { forgetVerdicts } from "./scores.js";
import { newStudy, open, say, show, state } from "./state.js";
import { startKeeping } from "./storage.js";

const OTHER = "other";
let language = "";

async function begin(making, isKept, models) {
  try {
    const study = await making;
    if (
      study.model &&
      !models.some(({ name, takes_audio: isAble }) => isAble && name === study.model)
    ) {
      throw new Error(
        `This study uses the model ${study.model}. Ask whoever runs the service to add it.`,
      );
    }
    if (isKept) await startKeeping();
    if (state.study) return;
    forgetVerdicts();
    open({ ...study, isKept });
  } catch ({ message }) {
    say("start", message);
  }
}

const tick = (name, label, note) =>
  h(
    "label.tick",
    {},
    h("input", { type: "checkbox", name, id: `study-${name}` }),
    h("span", {}, label, h("span.note", {}, note)),
  );

export function startView(models) {
  const audio = models.filter((each) => each.takes_audio);
  const passages = Object.assign({}, ...audio.map((each) => each.task.prompt.passages));
  const codes = new Set(audio.map((each) => each.language).filter(Boolean));
  const languages = [
    ["", "Choose…"],
    ...[...codes].map((code) => [code, languageName(code)]),
    [OTHER, "Another language"],
  ];
  const onLanguage = (event) => {
    language = event.target.value;
    show({});
  };
  const onDone = ({ code = language, passage, model, blind, kept }) =>
    begin(
      newStudy({
        language: code.toLowerCase(),
        passage: passage.trim(),
        model,
        isBlind: Boolean(blind),
      }),
      Boolean(kept),
      models,
    );
  const onArchive = ({ target }) => {
    if (target.files.length) begin(unpackStudy(target.files[0]), target.form.kept.checked, models);
    target.value = "";
  };
  const name = (each) => [each.name, each.name + (each.makes_calls ? "" : " (gives no call)")];
  return form(
    "form.stack",
    { id: "start", onDone, "aria-label": "Start a study" },
    labelled(
      "First language",
      h(
        "select",
        { id: "study-language", required: true, onChange: onLanguage },
        options(languages, language),
      ),
    ),
    language === OTHER && [
      labelled(
        "Its code",
        h("input", {
          name: "code",
          required: true,
          pattern: "[A-Za-z]{2}",
          placeholder: "Two letters, such as de",
        }),
      ),
      h("p.note", {}, "No model here makes calls in it. The study’s export can adapt one."),
    ],
    h(
      "label.note",
      { for: "study-passage" },
      "Everyone reads this in their first language. You can put your own text in its place.",
    ),
    h("textarea", {
      key: language,
      id: "study-passage",
      name: "passage",
      required: true,
      defaultValue: passages[language] ?? "",
    }),
    tick("blind", "Blinded", "No score or call is shown or exported."),
    tick("kept", "Keep the study on this device", "It survives a crash, until you erase it."),
    h(
      "details",
      {},
      h("summary.note", {}, "Another model"),
      labelled(
        "Model",
        h(
          "select",
          { id: "study-model", name: "model" },
          options([["", "The one for the language"], ...audio.map(name)]),
        ),
      ),
    ),
    alert("start-study-error", state.said.start),
    h(
      "div.buttons",
      {},
      h("button.primary", {}, "Start"),
      h(
        "label.button.chooser",
        {},
        "Open an exported study",
        h("input", { id: "study-file", type: "file", accept: ".zip", onChange: onArchive }),
      ),
    ),
  );
}
