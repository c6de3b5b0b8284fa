// The service's public API. Addresses are relative, so the page works under a proxy's prefix.

import { askForKey, authorisation } from "./key.js";

/** Why a request failed, as entries of the service's `detail` list. */
export class Refusal extends Error {
  constructor(problems, status) {
    super(problems.map((problem) => problem.msg).join(" "));
    this.problems = problems;
    this.isAboutInput = status === 413 || status === 422;
  }

  static saying(msg) {
    return new Refusal([{ type: "no_answer", loc: [], msg }]);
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

const routeOf = (model) => (model ? `v1/models/${encodeURIComponent(model.name)}` : "v1");

export const cardAddress = (model) => `${routeOf(model)}/card`;

export const listModels = async () => (await request("v1/models")).json();

/** The explained verdict for one recording's measures, or for a speaker's mean measures. */
export async function screenMeasures(model, { level, measures }, query, signal) {
  if (level !== "speaker") {
    return (await post(model, "screen", JSON.stringify(measures), query, { signal })).json();
  }
  // Only a batch answers with the sensitivity and specificity that were measured on speakers.
  const body = JSON.stringify([{ ...measures, speaker: "mean" }]);
  const study = await (await post(model, "screen/batch", body, query, { signal })).json();
  if (study.errors.length) throw Refusal.saying(study.errors[0].message);
  return study.speakers[0];
}

export async function screenTable(model, file, query, options) {
  return (await post(model, "screen/batch", formOf([file]), query, options)).blob();
}

export async function screenAudio(model, files, query, options) {
  return (await post(model, "screen/audio", formOf(files), query, options)).blob();
}

function formOf(files) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return form;
}

function post(model, route, body, query, { signal, accept = "application/json" }) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
  const headers = { Accept: accept };
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  return request(`${routeOf(model)}/${route}?${given}`, { method: "POST", body, headers, signal });
}

async function request(address, options = {}) {
  const credentials = authorisation();
  const headers = { ...options.headers, ...credentials };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    const orFile = options.body instanceof FormData ? ", or the file has changed on disk" : "";
    throw Refusal.saying(`The service cannot be reached${orFile}. Check, and try again.`);
  });
  if (response.ok) return response;

  const refusal = await refusalIn(response);
  options.signal?.throwIfAborted();
  if (response.status === 401 && (await askForKey(credentials.Authorization && refusal.message))) {
    return request(address, options);
  }
  throw refusal;
}

async function refusalIn(response) {
  // A proxy in front of the service answers in a shape of its own.
  const { detail } = await response.json().catch(() => ({}));
  if (Array.isArray(detail)) return new Refusal(detail, response.status);
  return Refusal.saying(`The request failed with HTTP status ${response.status}. Try again.`);
}
