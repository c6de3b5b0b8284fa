// The person on screen: the recorder, their takes, and the deliberate changes to either.

import { save } from "../dom.js";
import { capitalised, counted, score, withMinus } from "../format.js";
import { callBadge } from "../inputs/badge.js";
import { once, removedList } from "../people/controls.js";
import { alert, button, form, h, labelled, options } from "../view.js";
import { checkRoom, recordTake, ROOM, stopRecording, unhurried } from "./recording.js";
import { countedTakes, isPending, modelFor, verdictOf } from "./scores.js";
import * as study from "./state.js";

const { state, say, show } = study;

const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** What to tell the speaker now, and the figure beside it. */
function cueOf({ seconds, isRoom, prompt }) {
  if (seconds === null) return ["Waiting for the microphone…", "…"];
  if (isRoom)
    return [
      seconds < ROOM.quietSeconds ? "Stay silent" : "Now count aloud to five",
      Math.ceil(ROOM.seconds - Math.max(seconds, 0)),
    ];
  if (seconds < 0) return ["Take a breath", Math.ceil(-seconds)];
  return [prompt.cue, prompt.is_open_ended ? clock(seconds) : Math.ceil(prompt.seconds - seconds)];
}

function roomReport({ lead, peak }) {
  if (peak > ROOM.mostPeak)
    return withMinus(
      `The voice peaks at ${peak} dB, and must stay under ${ROOM.mostPeak} dB. Move away from the microphone.`,
    );
  const figure = `The voice stood ${lead} dB above the room, and should stand ${ROOM.leastLead} dB or more.`;
  return lead < ROOM.leastLead
    ? `${figure} Switch off fans, or move closer.`
    : `The room is fit. ${figure}`;
}

function recorder(models, person, hasTakes) {
  const {
    recording,
    study: { room, passage, language, model: named },
  } = state;
  const { task } = modelFor(models);
  const prompt = recording?.prompt ?? task.prompt;
  const [cue, count] = recording ? cueOf(recording) : [prompt.instruction, ""];
  const others = named
    ? []
    : models.filter((each) => each.is_default_audio && each.task.name !== task.name);
  const label = recording
    ? recording.seconds > 0 && !recording.isRoom
      ? "Stop"
      : "Cancel"
    : "Record";
  const begin = (action) =>
    unhurried(() => {
      action();
      document.getElementById("recorder").scrollIntoView({ block: "nearest" });
    });
  const record = (chosen) => begin(() => recordTake(person.key, chosen));
  const other = ({ task: { name, prompt: own }, makes_calls: makesCalls }) =>
    button("button.quiet", `${own.title}${makesCalls ? "" : " (gives no call)"}`, record(own), {
      key: name,
    });
  return h(
    "div.recorder",
    {
      id: "recorder",
      "data-phase": recording ? (recording.seconds > 0 ? "recording" : "ready") : "idle",
    },
    h(
      "div.controls",
      {},
      button(
        room || recording || hasTakes ? "button.primary" : "button",
        label,
        recording ? unhurried(stopRecording) : record(task.prompt),
        { id: "record" },
      ),
      recording && h("p", { id: "countdown", "aria-hidden": "true" }, count),
      recording &&
        h("meter", {
          id: "level",
          min: -60,
          max: 0,
          low: -42,
          high: -2,
          optimum: -18,
          value: recording.level ?? -60,
          "aria-label": "Microphone level in decibels",
        }),
      !recording &&
        button(room || hasTakes ? "button" : "button.primary", "Check the room", begin(checkRoom)),
      !recording && h("label.button.chooser", { for: "audio-files" }, "Add audio files"),
      !recording && others.map(other),
    ),
    h("p", { id: "cue", role: "status" }, recording || !hasTakes ? cue : null),
    // Between takes, the passage gives way to their list and the result.
    prompt.passage &&
      (recording ? !recording.isRoom : !hasTakes) &&
      h("p", { id: "passage", lang: language }, passage),
    !recording &&
      room &&
      !hasTakes &&
      h("p.note", { id: "room", role: "status" }, roomReport(room)),
    state.said.capture && h("p.note", { id: "capture" }, state.said.capture),
    alert("microphone-error", state.said.microphone),
  );
}

function opener(key, title, verdict, isOpen) {
  return h(
    "button.opener",
    { onClick: () => show({ take: key }), "aria-current": isOpen ? "true" : null },
    h("span.name", {}, title),
    verdict && [
      h("span.number", {}, score(verdict.risk, verdict.threshold)),
      callBadge(verdict, h),
    ],
  );
}

function takeRow(person, take, usable) {
  const { key, name, status } = take;
  const others = study
    .people()
    .filter((each) => each !== person)
    .map((each) => [each.key, each.id]);
  const action = (verb, onClick) =>
    button("button.quiet", verb, onClick, { "aria-label": `${verb} ${name}` });
  const words = {
    waiting: "Measuring…",
    failed: "Not measured",
    refused: "Refused",
    measured: usable.includes(take) ? "Usable" : "Not counted",
  };
  const isOpen = state.take === key || (!state.take && usable.length === 1 && usable[0] === take);
  return h(
    "li",
    { key, "data-status": status },
    status === "measured" ? opener(key, name, verdictOf([take]), isOpen) : h("span.name", {}, name),
    h("span.note.status", {}, words[status]),
    status === "failed" && action("Retry", study.retry),
    h(
      "details.more",
      {},
      h("summary", { "aria-label": `More for ${name}` }, "More"),
      h(
        "div.buttons",
        {},
        action("Save", () => save(take.audio, `${person.id}_${name}`)),
        action(
          "Remove",
          once(() => study.changeTake(key, { isRemoved: true })),
        ),
        others.length > 0 &&
          form(
            "form.move",
            { onDone: ({ to }) => study.changeTake(key, { person: to }) },
            h(
              "select",
              { name: "to", required: true, "aria-label": `Whose ${name} really is` },
              options([["", "It really is…"], ...others]),
            ),
            h("button", { "aria-label": `Move ${name}` }, "Move"),
          ),
      ),
    ),
    ["refused", "failed"].includes(status) && h("p.error", {}, take.fault),
  );
}

function details(person) {
  const suggested = { group: ["patient", "healthy"], sex: ["F", "M"], age: [] };
  const box = (name) =>
    h("input", {
      name,
      defaultValue: person[name],
      list: `${name}-choices`,
      ...(name === "age" && { inputmode: "decimal", pattern: "1?\\d?\\d([.]\\d+)?" }),
    });
  const onDone = (given, element) => {
    try {
      study.changePerson(
        person.key,
        Object.fromEntries(Object.entries(given).map(([name, text]) => [name, text.trim()])),
      );
      element.closest("details").open = false;
    } catch ({ message }) {
      say("details", message);
    }
  };
  const remove = () => {
    stopRecording();
    study.setRemoved(person.key, true);
  };
  return h(
    "details.details",
    {},
    h(
      "summary",
      {},
      study.DETAILS.map((name) => person[name] || `No ${name}`).join(" · "),
      h("span.link", {}, " Edit"),
    ),
    form(
      "form.stack.inset",
      { onDone },
      labelled("Rename", h("input", { name: "id", required: true, defaultValue: person.id })),
      study.DETAILS.map((name) => [
        labelled(capitalised(name), box(name)),
        h(
          "datalist",
          { id: `${name}-choices` },
          suggested[name].map((value) => h("option", { value })),
        ),
      ]),
      alert("details-error", state.said.details),
      h(
        "div.buttons",
        {},
        h("button", {}, "Save changes"),
        button("button.quiet", `Remove ${person.id}`, once(remove)),
      ),
    ),
  );
}

export function personView(models, person) {
  const takes = study.takesOf(person.key);
  const usable = countedTakes(models, person.key);
  const removed = state.study.takes.filter((each) => each.person === person.key && each.isRemoved);
  const together = usable.length > 1 && !state.study.isBlind && !takes.some(isPending);
  return h(
    "div.stack",
    { key: person.key },
    h("div.card-head", {}, h("h2", { id: "person-name" }, person.id), details(person)),
    recorder(models, person, takes.length > 0),
    alert("files-error", state.said.files),
    // The newest comes first, so that its verdict is in view.
    h(
      "ul",
      { id: "takes", "aria-label": "Recordings", "aria-live": "polite" },
      takes.toReversed().map((take) => takeRow(person, take, usable)),
      together &&
        h(
          "li.together",
          { key: "all" },
          opener(
            null,
            `${counted(usable.length, "recording")} together`,
            verdictOf(usable),
            !state.take,
          ),
        ),
    ),
    removedList(
      removed.map(({ key, name }) => ({
        key,
        name,
        restore: () => study.changeTake(key, { isRemoved: false }),
      })),
    ),
  );
}
