// The service's public API. Addresses are relative, so the page works under a proxy's prefix.

import { authorisation, keyAccepted, newKey } from "./key.js";

export const FORMS = {
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  csv: "text/csv",
};

export const SMALLER =
  "Split a table, or save a recording as FLAC. The command `voicescreen screen` takes larger files.";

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

export const readSheet = (sheet, name) =>
  parsed(post("v1/sheets/read", sheet, { sheet: name }, {}));

/** The explained verdict for one recording, or for a speaker's recordings together. */
export async function screenSubject(
  model,
  { level, recordings, language, isNew },
  options,
  signal,
) {
  const query = { ...options, language, count: isNew?.() ?? false };
  const rows = recordings.map((each) => ({ ...each, speaker: "1" }));
  if (level === "speaker") return (await screenRows(model, rows, query, signal)).speakers[0];
  return parsed(
    post(`${routeOf(model)}/screen`, JSON.stringify(recordings[0]), pinned(model, query), {
      signal,
    }),
  );
}

/** A study of recordings that have been counted already. Each row has its `speaker`. */
export async function screenRows(model, rows, query, signal) {
  const all = { ...query, speaker: "speaker", count: false };
  const study = await parsed(screenTable(model, JSON.stringify(rows), all, { signal }));
  if (study.errors.length) throw new Refusal(study.errors[0].message);
  return study;
}

export const screenTable = (model, table, query, options) =>
  post(`${routeOf(model)}/screen/batch`, table, pinned(model, query), options);

/** The name of the model that a table from `voicescreen measure` is for. */
export async function modelFor(table, query, signal) {
  const study = await parsed(
    post("v1/screen/batch", table, { ...query, explain: "none", count: false }, { signal }),
  );
  return study.recordings[0]?.model.name;
}

/** One person's takes. Without a `model`, the service hears the task. Its answer holds the measures. */
export function measureAudio(model, takes, query) {
  const form = new FormData();
  for (const { name, audio } of takes) form.append("file", audio, name);
  return parsed(
    post(`${model ? routeOf(model) : "v1"}/screen/audio`, form, { ...query, explain: "none" }, {}),
  );
}

function post(route, body, query, { signal, accept = "application/json" }) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
  const files = body instanceof FormData ? body.getAll("file") : [body];
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const seconds =
    typeof body === "string" ? PATIENCE_SECONDS : HEAVY_SECONDS + size / BYTES_A_SECOND;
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
  if (status === 413 && !Array.isArray(detail)) {
    return new Refusal(
      `A proxy on the way refused this as too large. Whoever runs the service can raise its limit. ${SMALLER}`,
    );
  }
  if (!Array.isArray(detail)) return new Refusal(`The service failed (code ${status}). Try again.`);
  return new Refusal(detail.map(({ msg, ctx }) => ctx?.cause ?? msg).join(" "), detail, status);
}
