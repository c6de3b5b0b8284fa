// The day's list from a sheet. The service reads it, and the user says which column is which.

import { readSheet } from "../api.js";
import { capitalised, counted } from "../format.js";
import { bytesOf } from "../inputs/files.js";
import { alert, button, form, h, labelled, options } from "../view.js";
import { addPeople, DETAILS, say, state } from "./state.js";

const USUAL_NAMES = { id: ["speaker", "id"], group: ["group"], age: ["age"], sex: ["sex"] };

let loaded = null; // {started, content}, and then its `columns` and `rows`, or the sheets to choose from

async function read(content, sheet = "") {
  const { started } = state.study;
  try {
    content = await content;
    loaded = { started, content, ...(await readSheet(content, sheet)) };
    say("sheet", null);
  } catch ({ message, problems }) {
    const sheets = problems?.[0]?.ctx?.choices;
    loaded = sheets ? { started, content, sheets } : null;
    say("sheet", sheets ? null : message);
  }
}

function close() {
  loaded = null;
  say("sheet", null);
}

function add(chosen) {
  const { columns, rows } = loaded;
  const cell = (row, place) => row[place] ?? "";
  const languages = columns.findIndex((name) => name.toLowerCase() === "language");
  try {
    for (const [number, row] of rows.entries()) {
      if (!cell(row, chosen.id))
        throw new Error(`Person ${number + 1} of the sheet has no id. Mend it, and load it again.`);
      if (!["", state.study.language].includes(cell(row, languages).toLowerCase())) {
        throw new Error(
          `${row[chosen.id]} has the language “${row[languages]}”, and this study “${state.study.language}”. Give each language its own study.`,
        );
      }
    }
    addPeople(
      rows.map((row) =>
        Object.fromEntries(Object.entries(chosen).map(([role, place]) => [role, cell(row, place)])),
      ),
    );
    close();
  } catch ({ message }) {
    say("sheet", `Nobody was added. ${message}`);
  }
}

function columnChoice(role) {
  const { columns, rows } = loaded;
  const usual = columns.flatMap((name, place) =>
    USUAL_NAMES[role].includes(name.toLowerCase()) ? [String(place)] : [],
  );
  const pairs = columns.map((name, place) => [
    String(place),
    `${name} (${rows[0][place] ?? "empty"}, …)`,
  ]);
  const choices = options(
    [["", role === "id" ? "Choose…" : "None"], ...pairs],
    usual.length === 1 ? usual[0] : "",
  );
  return labelled(capitalised(role), h("select", { name: role, required: role === "id" }, choices));
}

export function sheetChooser(limits) {
  const onChange = ({ target }) => {
    if (target.files.length) read(bytesOf(target.files[0], limits));
    target.value = "";
  };
  return h(
    "label.button.chooser",
    {},
    "Load a list",
    h("input", { id: "people-file", type: "file", onChange }),
  );
}

export function sheetView() {
  if (loaded?.started !== state.study.started) loaded = null;
  const sheets = loaded?.sheets?.map((name) => [name, name]);
  return [
    loaded &&
      form(
        "form.stack.inset",
        {
          key: sheets ? "sheets" : loaded.columns.join(),
          id: "sheet-form",
          onDone: sheets ? ({ sheet }) => read(loaded.content, sheet) : add,
        },
        sheets
          ? labelled("Sheet", h("select", { name: "sheet" }, options(sheets)))
          : ["id", ...DETAILS].map(columnChoice),
        h(
          "div.buttons",
          {},
          h(
            "button.primary",
            {},
            sheets ? "Read this sheet" : `Add ${counted(loaded.rows.length, "person", "people")}`,
          ),
          button("button", "Cancel", close),
        ),
      ),
    alert("sheet-error", state.said.sheet),
  ];
}
