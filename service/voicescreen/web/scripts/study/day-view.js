// A study under way: its list of people, its export, and erasing it.

import { save } from "../dom.js";
import { counted, languageName } from "../format.js";
import { callBadge } from "../inputs/badge.js";
import { addPerson, removedList } from "../people/controls.js";
import { alert, button, h } from "../view.js";
import { packStudy } from "./archive.js";
import { stopRecording } from "./recording.js";
import { countedTakes, isPending, verdictOf } from "./scores.js";
import { sheetChooser, sheetView } from "./sheet-view.js";
import * as study from "./state.js";
import { erase, keeping } from "./storage.js";

const { state, say, show } = study;
let isPacking = false;

/** Returns whether the id that was typed, if any, is now the person on screen. */
export function addDraft() {
  try {
    if (state.draft.trim()) {
      study.addPeople([{ id: state.draft.trim() }]);
      stopRecording();
    }
    return true;
  } catch ({ message }) {
    say("add", message);
    return false;
  }
}

async function exportStudy(models, prevalence) {
  if (isPacking) return;
  const { started, edits } = state.study;
  const count = (items, noun, plural, what) =>
    items.length > 0 && `${counted(items.length, noun, plural)} ${what}.`;
  const remarks = [
    count(
      study.people().filter((each) => !each.group),
      "person has",
      "people have",
      "no group yet, which validate needs",
    ),
    count(
      study.allTakes().filter(isPending),
      "recording is",
      "recordings are",
      "in it, but not measured yet",
    ),
  ];
  isPacking = true;
  say("export", "Packing…");
  try {
    const { archive, whyNoResults } = await packStudy(models, prevalence);
    save(archive, `study-${started.slice(0, 10)}.zip`);
    if (state.study?.started === started) show({ study: { ...state.study, exported: edits } });
    say(
      "export",
      ["Exported.", whyNoResults && `It lacks the results. ${whyNoResults}`, ...remarks]
        .filter(Boolean)
        .join(" "),
    );
  } catch ({ message }) {
    say("export", `Nothing was exported: ${message}. Try again.`);
  }
  isPacking = false;
  show({});
}

async function eraseStudy() {
  const { isKept, takes, people } = state.study;
  const isSafe =
    study.isExported() && !state.recording && ![...takes, ...people].some((each) => each.isRemoved);
  const question = isSafe
    ? "Erase this study? Its export is then the only copy."
    : "Erase this study? What has not been exported is lost for good.";
  if (!confirm(question)) return;
  stopRecording();
  study.open(null);
  if (isKept)
    await erase().catch(() =>
      say("start", "The study could not be erased. Clear this site’s data in the browser."),
    );
}

function personRow(models, { key, id }) {
  const takes = study.takesOf(key);
  const usable = countedTakes(models, key);
  const refused = takes.filter((take) => take.status === "refused").length;
  const verdict = !takes.some(isPending) && verdictOf(usable);
  const counts = [
    usable.length && `${usable.length} usable`,
    refused && `${refused} refused`,
    takes.some(isPending) && "not measured yet",
  ];
  const onClick = () => {
    if (key !== state.person) stopRecording();
    study.choose(key);
  };
  return h(
    "li",
    { key },
    h(
      "button.opener",
      { onClick, "aria-current": key === state.person ? "true" : null },
      h("span.name", {}, id),
      h("span.note", {}, counts.filter(Boolean).join(", ")),
      verdict && callBadge(verdict, h),
    ),
  );
}

export function dayView(models, prevalence) {
  const { language, isBlind, isKept, people } = state.study;
  const facts = [
    languageName(language),
    isBlind && "Blinded",
    isKept ? "Kept on this device" : "Not kept on this device",
  ];
  const removed = people.filter((each) => each.isRemoved);
  return h(
    "div.stack",
    { id: "day" },
    h("p.note", { id: "study-facts" }, facts.filter(Boolean).join(" · ")),
    alert("keeping-error", isKept && keeping().fault),
    addPerson({
      id: "person-id",
      draft: state.draft,
      error: state.said.add,
      onDraft: (draft) => show({ draft }),
      onAdd: addDraft,
    }),
    h(
      "ul.people",
      { id: "people", "aria-label": "People" },
      study.people().map((person) => personRow(models, person)),
    ),
    removedList(
      removed.map(({ key, id }) => ({
        key,
        name: id,
        restore: () => study.setRemoved(key, false),
      })),
    ),
    sheetView(),
    h(
      "div.buttons",
      {},
      sheetChooser(models[0]),
      button("button", "Export", () => exportStudy(models, prevalence()), {
        "aria-busy": isPacking || null,
      }),
      button("button.quiet", "Erase the study", eraseStudy),
    ),
    h(
      "p.note",
      { id: "export-status", role: "status" },
      state.said.export ?? (!study.isExported() && "There are changes to export."),
    ),
  );
}
