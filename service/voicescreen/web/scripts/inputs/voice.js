// The voice tab: a study's state, drawn on every change, and the result of the person on screen.

import { byId } from "../dom.js";
import { counted } from "../format.js";
import { addDraft, dayView } from "../study/day-view.js";
import { measureWaiting } from "../study/measuring.js";
import { prepareCapture } from "../study/microphone.js";
import { personView } from "../study/person-view.js";
import { stopRecording } from "../study/recording.js";
import { countedTakes, modelFor, scoreNew } from "../study/scores.js";
import { startView } from "../study/start-view.js";
import {
  addTake,
  isExported,
  onChange,
  open,
  personBy,
  retry,
  say,
  show,
  state,
  takesOf,
} from "../study/state.js";
import { keep, keeping, keptStudy } from "../study/storage.js";
import { render } from "../view.js";
import { bytesOf, onFiles } from "./files.js";

/** An id that is half typed is the next person's, so nothing more can go to the last one. */
const personOnScreen = () =>
  state.draft.trim() && !state.recording ? null : personBy(state.person);

function subjectOf(models) {
  if (!state.study) {
    const model = models
      .filter((each) => each.is_default_audio)
      .sort((a, b) => a.task.rank - b.task.rank)[0];
    return {
      model,
      isAboutModel: false,
      hint: "Choose the language, and start a study. One person is a study too.",
    };
  }
  const { isBlind, language } = state.study;
  const person = personOnScreen();
  const about = { model: modelFor(models), isAboutModel: !isBlind };
  if (!person)
    return {
      ...about,
      hint: state.draft.trim() ? "Press Add person to go on." : "Add a person, or choose one.",
    };
  const takes = takesOf(person.key);
  const has = (status) => takes.some((take) => take.status === status);
  if (has("waiting")) return { ...about, hint: "Measuring the voice…" };
  if (has("failed"))
    return { ...about, hint: "A recording has not been measured. Try again, or remove it.", retry };
  const opened = takes.filter((take) => take.key === state.take && take.status === "measured");
  const shown = opened.length ? opened : countedTakes(models, person.key);
  if (!shown.length)
    return {
      ...about,
      hint: takes.length
        ? "No recording could be used. The list says why."
        : "Record the voice, or add audio files.",
    };
  const take = { ...shown.at(-1), title: `${person.id} · ${shown.at(-1).name}` };
  if (isBlind)
    return { ...about, take, hint: "This study is blinded, so it shows no score and no call." };
  return {
    model: modelFor(models, take.task),
    title: `${person.id} · ${shown.length > 1 ? `${counted(shown.length, "recording")} together` : take.name}`,
    level: shown.length > 1 ? "speaker" : "recording",
    recordings: shown.map((each) => each.measures),
    files: shown.map((each) => each.name),
    hasOtherTakes: countedTakes(models, person.key).length > shown.length,
    language,
    take,
  };
}

/** Measures of another release, or that a failure left undone, are made again. */
function resumed(study, models) {
  const isCurrent = (take) =>
    models.some((each) => each.takes_audio && each.extractor === take.extractor);
  const isUndone = (take) =>
    take.status === "failed" || (take.status === "measured" && !isCurrent(take));
  const model = models.some((each) => each.takes_audio && each.name === study.model)
    ? study.model
    : "";
  return {
    ...study,
    model,
    takes: study.takes.map((each) => (isUndone(each) ? { ...each, status: "waiting" } : each)),
  };
}

export function startVoice({ present, prevalence, models }) {
  let isShown = false;
  let isLoaded = false;

  function draw() {
    const person = state.study && personOnScreen();
    render(
      isLoaded && (state.study ? dayView(models, prevalence) : startView(models)),
      byId("voice"),
    );
    render(person ? personView(models, person) : null, byId("person-view"));
    byId("person").hidden = !(isShown && person);
    present(subjectOf(models));
  }

  async function addFiles(files) {
    if (!state.study)
      return say("start", "Start the study and add the person first, and then drop their files.");
    if (!addDraft()) return;
    const {
      person,
      study: { started },
    } = state;
    if (!person)
      return say("add", "Say whose the files are first: add the person, and then drop them again.");
    show({ said: {} });
    for (const file of files) {
      try {
        const audio = await bytesOf(file, models[0]);
        if (state.study?.started === started) addTake(person, { name: file.name, audio });
      } catch ({ message }) {
        say("files", `${state.said.files ?? ""} ${file.name}: ${message}`.trim());
      }
    }
  }

  onChange(() => {
    if (state.study?.isKept) keep(state.study, draw);
    draw();
    if (!state.study) return;
    measureWaiting(models);
    scoreNew(models);
  });
  onFiles(byId("audio-files"), byId("voice"), addFiles);
  addEventListener("online", () => state.study && retry());
  addEventListener("beforeunload", (event) => {
    const isSafe = !state.study || (state.study.isKept && keeping().isSafe) || isExported();
    if (state.recording || !isSafe) event.preventDefault();
  });
  // Made ready while the service is known to be there. A failure is met again on recording.
  prepareCapture().catch(() => {});
  keptStudy()
    .then(
      (study) => study && open(resumed(study, models)),
      ({ message }) => say("start", message),
    )
    .finally(() => {
      isLoaded = true;
      show({});
    });

  return {
    use: draw,
    enter() {
      isShown = true;
      draw();
    },
    leave() {
      isShown = false;
      stopRecording();
      draw();
    },
  };
}
