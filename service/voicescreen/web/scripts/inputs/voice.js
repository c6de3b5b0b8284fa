// One speaker's recordings, from the microphone or from files, screened together.

import { newestOnly, screenAudio } from "../api.js";
import { byId, el, fill, save } from "../dom.js";
import { counted, score } from "../format.js";
import { callBadge } from "./badge.js";
import { onFiles } from "./drop.js";
import { startRecorder } from "./recorder.js";
import { subjectOf } from "./subjects.js";

const EMPTY = "Record the voice, or drop audio files.";

export function startVoice({ present, prevalence, models }) {
  const [list, error, download] = ["takes", "voice-error", "download-voice"].map(byId);
  const nextRequest = newestOnly();
  const recorded = new WeakSet();
  const defaults = models
    .filter((each) => each.is_default_audio)
    .sort((one, other) => one.task.rank - other.task.rank);
  let model;
  let expected = defaults[0]; // whose task the recorder asks for
  let files = [];
  let takesMade = 0;

  async function screen() {
    const signal = nextRequest();
    fill(error);
    byId("session").hidden = !files.length;
    download.disabled = true;
    fill(
      list,
      files.map((file) => item(file, el("span.note", {}, "Measuring…"))),
    );
    present({ model: expected, hint: files.length ? "Measuring the voice…" : EMPTY });
    if (!files.length) return;
    try {
      const answer = await screenAudio(model, files, { explain: "shap" }, { signal });
      const study = JSON.parse(await answer.text());
      if (!signal.aborted) showStudy(study);
    } catch (refusal) {
      if (!signal.aborted) showRefusal(refusal);
    }
  }

  function showStudy({ recordings, speakers: [speaker], errors }) {
    const answering = models.find(({ name }) => name === speaker.model.name);
    const opener = (verdict, title, takes) =>
      openerFor(verdict, title, { model: answering, takes: takes.map((each) => each.measures) });
    const items = files.map((file, place) => {
      const isThisFile = ({ row }) => row === place + 1;
      const verdict = recordings.find(isThisFile);
      if (verdict) return item(file, opener(verdict, file.name, [verdict]));
      return item(file, null, errors.find(isThisFile).message);
    });
    if (recordings.length > 1) {
      const title = `${counted(recordings.length, "recording")} together`;
      items.unshift(el("li.together", {}, opener(speaker, title, recordings)));
    }
    fill(list, items).querySelector(".opener").click();
    download.disabled = false;
  }

  function showRefusal({ problems = [], message, isAboutInput }) {
    const isOneEach = problems.length === files.length && problems.every(({ loc }) => loc[1]);
    fill(
      list,
      files.map((file, place) => item(file, null, isOneEach && problems[place].msg)),
    );
    if (!isOneEach) fill(error, message);
    present({
      model: expected,
      hint: "The voice could not be screened. See the message beside the recordings.",
      retry: !isAboutInput && screen,
    });
  }

  function openerFor(verdict, title, audio) {
    const onclick = () => {
      for (const each of list.querySelectorAll(".opener")) each.ariaCurrent = each === button;
      present({ ...subjectOf(verdict, title), ...audio });
    };
    const button = el(
      "button.opener",
      { onclick },
      el("span.name", {}, title),
      el("span.number", {}, score(verdict.risk, verdict.threshold)),
      callBadge(verdict),
    );
    return button;
  }

  function item(file, state, complaint) {
    const action = (verb, onclick) =>
      el("button.quiet", { onclick, "aria-label": `${verb} ${file.name}` }, verb);
    const remove = () =>
      change(
        files.filter((each) => each !== file),
        { refocus: true },
      );
    return el(
      "li",
      {},
      !state?.matches(".opener") && el("span.name", {}, file.name),
      state,
      recorded.has(file) && action("Save", () => save(file, file.name)),
      action("Remove", remove),
      complaint && el("p.error", {}, complaint),
    );
  }

  function change(kept, { refocus = false } = {}) {
    files = kept;
    if (refocus) byId("record").focus(); // the button that was pressed is about to go
    screen();
  }

  onFiles(byId("audio-files"), (added) => change([...files, ...added]));
  byId("new-speaker").addEventListener("click", () => {
    takesMade = 0;
    recorder.cancel();
    change([], { refocus: true });
  });
  download.addEventListener("click", () => {
    screenAudio(model, files, { prevalence: prevalence() }, { accept: "text/csv" }).then(
      (table) => save(table, "voice-results.csv"),
      (refusal) => fill(error, refusal.message),
    );
  });
  const recorder = startRecorder((wav) => {
    const file = new File([wav], `take-${++takesMade}.wav`, { type: wav.type });
    recorded.add(file);
    change([...files, file]);
  });

  function ask(chosen) {
    expected = chosen;
    recorder.ask(chosen.task.prompt);
    for (const [place, button] of taskButtons.entries()) {
      button.ariaPressed = defaults[place].task.name === chosen.task.name;
    }
  }

  const taskButtons = defaults.map((each) => {
    const onclick = () => {
      ask(each);
      if (!files.length) screen();
    };
    return el("button", { onclick }, each.task.prompt.title);
  });
  fill(byId("tasks"), taskButtons);

  function use(chosen) {
    model = chosen;
    byId("tasks").hidden = Boolean(model); // a named model takes its own task alone
    ask(model ?? defaults.find(({ task }) => task.name === expected.task.name));
    screen();
  }
  return { use, leave: recorder.cancel };
}
