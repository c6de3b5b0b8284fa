// One person's recordings, from the microphone or from files, screened together.

import { newestOnly, screenSpeaker, screenTable } from "../api.js";
import { byId, choose, el, fill, save } from "../dom.js";
import { counted, score } from "../format.js";
import { callBadge } from "./badge.js";
import { startDownloads } from "./downloads.js";
import { onFiles } from "./files.js";
import { startRecorder } from "./recorder.js";
import { startTakes } from "./takes.js";

const EMPTY = "Record the voice, or drop audio files.";
const UNNAMED = "Unnamed speaker";

const isWaiting = (take) => !take.measures && !take.fault;
const areSame = (one, other) => one.length === other.length && one.every((x, i) => x === other[i]);

export function startVoice({ present, prevalence, language, models }) {
  const [list, error, person] = ["takes", "voice-error", "person-id"].map(byId);
  const defaults = models
    .filter((each) => each.is_default_audio)
    .sort((one, other) => one.task.rank - other.task.rank);
  const nextRequest = newestOnly();
  const takes = startTakes(models, update);
  let named; // the model that the user chose, if any
  let expected = defaults[0]; // whose task the recorder asks for
  let used = { takes: [] }; // those that count, their model, and then their `study` or a `failure`
  let opened = null; // the one take that the result shows, in place of the person
  let takesMade = 0;
  let owner = ""; // whose the takes are. Another id is the next person's, unless the user says not

  const tasks = [...new Map(defaults.map(({ task }) => [task.name, task])).values()];

  function defaultFor(task) {
    const able = defaults.filter((each) => each.task.name === task.name);
    const speaking = (code) => able.find((each) => each.language === code);
    return speaking(language()) ?? speaking(null) ?? able[0];
  }

  const whose = () => person.value.trim() || UNNAMED;
  const isNextPerson = () => Boolean(owner) && person.value.trim() !== owner;

  /** Every change ends here. Nothing on the page is kept but what follows from the takes. */
  function update() {
    owner = takes.all().length ? owner || (document.activeElement === person ? "" : person.value.trim()) : "";
    const measured = takes.all().filter((take) => take.measures);
    const model = named ?? defaultFor((measured[0] ?? expected).task);
    const counting = measured.filter((take) => take.task.name === model.task.name);
    if (model !== used.model || language() !== used.language || !areSame(counting, used.takes)) {
      used = { model, language: language(), takes: counting };
      opened = null;
      scoreList();
    }
    showList();
    presentOpened();
  }

  async function scoreList() {
    const signal = nextRequest();
    const scored = used;
    scored.failure = null;
    if (!scored.takes.length) return;
    try {
      const recordings = scored.takes.map((take) => take.measures);
      const query = { explain: "none", language: scored.language };
      scored.study = await screenSpeaker(scored.model, recordings, query, signal);
    } catch (refusal) {
      scored.failure = refusal.message;
    }
    if (!signal.aborted) showList();
  }

  function retry() {
    if (used.failure) scoreList();
    takes.retry();
  }

  function presentOpened() {
    const { model } = used;
    const all = takes.all();
    downloads.offer(used.takes.length > 0 && !all.some(isWaiting) && !isNextPerson());
    if (isNextPerson()) {
      return present({
        model,
        hint: `These recordings belong to ${owner}. For the next person, press New speaker.`,
        retryLabel: `No, they belong to ${whose()}`,
        retry() {
          owner = "";
          update();
        },
      });
    }
    if (all.some(isWaiting)) return present({ model, hint: "Measuring the voice…" });
    if (!used.takes.length) {
      const hint = all.length ? "No recording could be used. The list says why." : EMPTY;
      return present({ model, hint, retry: all.some((take) => take.canRetry && take.fault) && retry });
    }
    const shown = opened ? [opened] : used.takes;
    const what = shown.length > 1 ? `${counted(shown.length, "recording")} together` : shown[0].name;
    present({
      model,
      title: `${whose()} · ${what}`,
      level: shown.length > 1 ? "speaker" : "recording",
      recordings: shown.map((take) => take.measures),
      files: shown.map((take) => take.name),
      isAudio: true,
      review(problems) {
        if (used.failure && !problems.length) scoreList();
      },
    });
  }

  function showList() {
    const focused = list.contains(document.activeElement) && document.activeElement.dataset.key;
    const together = `${counted(used.takes.length, "recording")} together`;
    fill(
      list,
      used.takes.length > 1 && el("li.together", {}, opener(null, together, used.study?.speakers[0])),
      takes.all().map(item),
    );
    byId("session").hidden = !takes.all().length;
    if (focused) (list.querySelector(`[data-key="${focused}"]`) ?? byId("record")).focus();
  }

  function opener(take, title, verdict) {
    const onclick = () => {
      opened = take;
      update();
    };
    const isOpen = take === opened || used.takes.length === 1;
    return el(
      "button.opener",
      { onclick, "aria-current": isOpen && "true", "data-key": `open-${used.takes.indexOf(take)}` },
      el("span.name", {}, title),
      verdict && [el("span.number", {}, score(verdict.risk, verdict.threshold)), callBadge(verdict)],
    );
  }

  function item(take, number) {
    const place = used.takes.indexOf(take);
    const action = (verb, onclick) =>
      el("button.quiet", { onclick, "aria-label": `${verb} ${take.name}`, "data-key": `${verb}-${number}` }, verb);
    const keep = () => {
      save(take.file, [person.value.trim(), take.name].filter(Boolean).join("_"));
      take.isSaved = true;
    };
    const otherTask =
      take.measures &&
      place < 0 &&
      `This holds ${take.task.holds}, and this person is screened on ${used.model.task.holds}. It is not used.`;
    return el(
      "li",
      {},
      place < 0 ? el("span.name", {}, take.name) : opener(take, take.name, used.study?.recordings[place]),
      isWaiting(take) && el("span.note", {}, "Measuring…"),
      take.fault && take.canRetry ? action("Retry", retry) : null,
      take.isRecorded && action("Save", keep),
      action("Remove", () => takes.remove([take])),
      take.fault || otherTask ? el("p.error", {}, take.fault || otherTask) : null,
    );
  }

  const downloads = startDownloads(byId("voice-downloads"), error, async () => {
    const files = used.takes.map((take) => take.name).join(", ");
    const about = { speaker: whose(), files, screened: new Date().toLocaleDateString("sv") };
    if (used.language) about.language = used.language;
    const rows = used.takes.map((take) => ({ id: take.name, ...about, ...take.measures }));
    const query = { speaker: "speaker", prevalence: prevalence() };
    const { model } = used;
    const [table, name] = [JSON.stringify(rows), whose()];
    const study = JSON.parse(await (await screenTable(model, table, query, {})).text());
    if (study.errors.length) throw new Error(`A table cannot hold “${name}” as an id. Add a number to it.`);
    return { model, table, query, name };
  });
  const recorder = startRecorder((wav) => {
    takes.add([new File([wav], `take-${++takesMade}.wav`, { type: wav.type })], true);
  });

  onFiles(byId("audio-files"), (files) => {
    person.blur(); // which settles whose they are
    takes.add(files);
  });
  person.addEventListener("blur", () => (owner ||= takes.all().length ? person.value.trim() : ""));
  person.addEventListener("input", presentOpened);
  byId("new-speaker").addEventListener("click", () => {
    recorder.cancel();
    takesMade = 0;
    choose("language", ""); // which is the person's own, and is asked anew
    if (!isNextPerson()) person.value = "";
    takes.remove(takes.all());
    person.focus();
  });
  addEventListener("beforeunload", (event) => {
    const isUnsaved = (take) => take.isRecorded && !take.isSaved;
    if (recorder.isRecording() || takes.all().some(isUnsaved)) event.preventDefault();
  });

  function ask(chosen) {
    expected = chosen;
    recorder.ask(chosen.task.prompt, language());
    for (const [place, button] of taskButtons.entries()) {
      button.ariaPressed = tasks[place].name === chosen.task.name;
    }
    update();
  }

  const taskButtons = tasks.map((task) =>
    el("button", { onclick: () => ask(defaultFor(task)) }, task.prompt.title),
  );
  fill(byId("tasks"), taskButtons);

  function use(chosen) {
    named = chosen;
    byId("tasks").hidden = Boolean(named); // a named model takes its own task alone
    ask(named ?? defaultFor(expected.task));
  }

  function useLanguage() {
    recorder.showPassage(language());
    update();
  }
  return { use, useLanguage, leave: recorder.cancel };
}
