// The service's public API. Addresses are relative, so the page works under a proxy's prefix.

import { authorisation, keyAccepted, newKey } from "./key.js";

export const FORMS = {
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  csv: "text/csv",
};

// How long to wait for an answer: a while for any, and longer for one that takes real work.
const PATIENCE_SECONDS = 15;
const HEAVY_SECONDS = 30;
const BYTES_A_SECOND = 50_000;

/** Why a request failed. `problems` are entries of the service's `detail` list. */
export class Refusal extends Error {
  constructor(message, problems = [], status = 0) {
    super(message);
    this.problems = problems;
    this.isAboutInput = status === 413 || status === 422;
  }
}

/** Each call gives a new signal and aborts the last, so a slow answer cannot replace a newer one. */
export function newestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

const routeOf = (model) => `v1/models/${encodeURIComponent(model.name)}`;
const pinned = ({ version }, query) => ({ ...query, version });
const parsed = async (answer) => JSON.parse(await (await answer).text());

export const cardAddress = (model) => `${routeOf(model)}/card`;

export const listModels = () => parsed(request("v1/models", {}, PATIENCE_SECONDS));

export const readPasted = (model, text, signal) =>
  parsed(post(`${routeOf(model)}/read`, text, {}, { signal }));

/** The explained verdict for one recording, or for a speaker's recordings together. */
export async function screenSubject(model, { level, recordings, language }, options, signal) {
  const query = { ...options, language };
  if (level === "speaker") return (await screenSpeaker(model, recordings, query, signal)).speakers[0];
  const body = JSON.stringify(recordings[0]);
  return parsed(post(`${routeOf(model)}/screen`, body, pinned(model, query), { signal }));
}

/** A study of one speaker, from the measures of each recording. */
export async function screenSpeaker(model, recordings, query, signal) {
  const rows = JSON.stringify(recordings.map((each) => ({ ...each, speaker: "1" })));
  const study = await parsed(screenTable(model, rows, { ...query, speaker: "speaker" }, { signal }));
  if (study.errors.length) throw new Refusal(study.errors[0].message);
  return study;
}

export const screenTable = (model, table, query, options) =>
  post(`${routeOf(model)}/screen/batch`, table, pinned(model, query), options);

/** The name of the model that a table from `voicescreen measure` is for. */
export async function modelFor(table, query, signal) {
  const study = await parsed(post("v1/screen/batch", table, { ...query, explain: "none" }, { signal }));
  return study.recordings[0]?.model.name;
}

/** One person's files. The service hears the task, and its answer holds the measures. */
export function measureAudio(files, signal) {
  const form = new FormData();
  for (const { name, bytes } of files) form.append("file", new Blob([bytes]), name);
  return parsed(post("v1/screen/audio", form, { explain: "none" }, { signal }));
}

function post(route, body, query, { signal, accept = "application/json" }) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
  const files = body instanceof FormData ? body.getAll("file") : [body];
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const seconds = typeof body === "string" ? PATIENCE_SECONDS : HEAVY_SECONDS + size / BYTES_A_SECOND;
  const options = { method: "POST", body, headers: { Accept: accept }, signal };
  return request(`${route}?${given}`, options, seconds);
}

/** Resolves to the whole answer as a blob. */
async function request(address, options, seconds) {
  const credentials = authorisation();
  const limit = AbortSignal.timeout(1000 * seconds);
  let response, answer;
  try {
    response = await fetch(address, {
      ...options,
      headers: { ...options.headers, ...credentials },
      signal: AbortSignal.any([limit, options.signal].filter(Boolean)),
    });
    answer = await response.blob();
  } catch {
    options.signal?.throwIfAborted();
    throw new Refusal(
      limit.aborted
        ? "The service has not answered. Try again, or ask whoever runs it."
        : "The service cannot be reached. Check that it is running, and try again.",
    );
  }
  options.signal?.throwIfAborted();
  if (response.status === 401) {
    await newKey(credentials);
    return request(address, options, seconds);
  }
  if (options.method) keyAccepted();
  if (response.ok) return answer;
  throw await refusalIn(answer, response.status);
}

async function refusalIn(answer, status) {
  // A proxy in front of the service answers in a shape of its own.
  const { detail } = await parsed(answer).catch(() => ({}));
  if (status === 409) return new Refusal("The service now has another model. Reload the page.");
  if (status === 503) return new Refusal("The service is busy. Try again in a moment.");
  if (!Array.isArray(detail)) return new Refusal(`The service failed (code ${status}). Try again.`);
  return new Refusal(detail.map(({ msg, ctx }) => ctx?.cause ?? msg).join(" "), detail, status);
}
