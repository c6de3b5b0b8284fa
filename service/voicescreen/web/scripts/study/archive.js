// A study as one zip file: for `validate` and `adapt`, for people, and for this page to open again.

import { unzipSync, Zip, ZipPassThrough } from "../../vendor/libraries.js";
import { FORMS, screenTable } from "../api.js";
import { whyNotAnId } from "../people/ids.js";
import { modelFor, scorable } from "./scores.js";
import { DETAILS, INTERRUPTED, newStudy, people, state, takesOf } from "./state.js";

const INDEX = "study.json";
const FORMAT = 1;
const MOST_BYTES = 2 ** 31;

/** A name that every system can unpack. */
const fileName = (text) =>
  text
    .replace(/[\p{C}<>:"/\\|?*]|^[.$ ]|[. ]$/gu, "_")
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$1_")
    .slice(-100);

/** The apostrophe keeps a spreadsheet from running text as a formula. Our reader takes it off. */
function csv(header, rows) {
  const cell = (text) =>
    `"${String(text)
      .replace(/(^|[;\t\r\n])('*\s*[=+\-@])/g, "$1'$2")
      .replaceAll('"', '""')}"`;
  return `\ufeff${[header, ...rows].map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
}

/** An interrupted take could pass the gate, so it is kept apart from those that are measured again. */
const withPaths = (person) =>
  takesOf(person.key).map((take, place) => {
    const folder = take.code === INTERRUPTED ? INTERRUPTED : "recordings";
    return {
      person,
      take,
      path: `${folder}/${fileName(person.id)}/${place + 1}_${fileName(take.name)}`,
    };
  });

const detailsOf = (person) => Object.fromEntries(DETAILS.map((name) => [name, person[name]]));

function resultsOf(models, files, prevalence) {
  const { language, passage } = state.study;
  const row = (person, take) => {
    const { path } = files.find((each) => each.take === take);
    return {
      id: path,
      speaker: person.id,
      ...detailsOf(person),
      language,
      passage,
      ...take.measures,
    };
  };
  const rows = scorable(models).flatMap(({ person, takes }) =>
    takes.map((take) => row(person, take)),
  );
  const query = { speaker: "speaker", prevalence, count: false };
  return rows.length
    ? screenTable(modelFor(models), JSON.stringify(rows), query, { accept: FORMS.xlsx })
    : null;
}

/** Everything is taken from the study as it is now. With the service down, only the results lack. */
export async function packStudy(models, prevalence) {
  const { started, language, passage, model, isBlind, room } = state.study;
  const everyone = people();
  const files = everyone.flatMap(withPaths);
  const about = (person) => [person.id, ...DETAILS.map((name) => person[name]), language];
  const columns = ["speaker", ...DETAILS, "language"];
  const refusals = files.filter(({ take }) => take.status === "refused");
  const listed = files.filter(({ take }) => take.code !== INTERRUPTED);
  const index = {
    format: FORMAT,
    ...{ started, language, passage, model, isBlind, room },
    people: everyone.map((person) => ({ id: person.id, ...detailsOf(person) })),
    takes: files.map(({ person, take: { name, isRecorded, code, fault }, path }) => ({
      ...{ speaker: person.id, path, name, isRecorded },
      interruption: code === INTERRUPTED ? fault : null,
    })),
  };
  const contents = [
    [INDEX, JSON.stringify(index, null, 1)],
    ["passage.txt", passage],
    ["people.csv", csv(columns, everyone.map(about))],
    [
      "recordings.csv",
      csv(
        ["path", ...columns],
        listed.map(({ person, path }) => [path, ...about(person)]),
      ),
    ],
    [
      "refusals.csv",
      csv(
        ["path", "speaker", "refusal", "message"],
        refusals.map(({ person, take, path }) => [path, person.id, take.code, take.fault]),
      ),
    ],
    ...files.map(({ path, take }) => [path, take.audio]),
  ];
  let whyNoResults = null;
  try {
    const results = !isBlind && (await resultsOf(models, files, prevalence));
    if (results) contents.push(["results.xlsx", results]);
  } catch ({ message }) {
    whyNoResults = message;
  }
  return { archive: await zipped(contents), whyNoResults };
}

async function zipped(contents) {
  const parts = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(new Blob([part]));
  });
  for (const [name, content] of contents) {
    const entry = new ZipPassThrough(name);
    zip.add(entry);
    entry.push(new Uint8Array(await new Blob([content]).arrayBuffer()), true);
  }
  zip.end();
  return new Blob(parts, { type: "application/zip" });
}

/** The recordings are measured again, so nothing in the file can stand in for the service. */
export async function unpackStudy(file) {
  try {
    let size = 0;
    const filter = ({ originalSize }) => (size += originalSize) < MOST_BYTES;
    const files = unzipSync(new Uint8Array(await file.arrayBuffer()), { filter });
    const root = Object.keys(files)
      .find((name) => name.split("/").at(-1) === INDEX)
      .slice(0, -INDEX.length);
    return studyIn(
      JSON.parse(new TextDecoder().decode(files[root + INDEX])),
      (path) => files[root + path],
    );
  } catch {
    throw new Error(
      `${file.name} is no whole study from this page. Choose the zip file as it was exported.`,
    );
  }
}

function studyIn(index, contentOf) {
  const everyone = [];
  for (const person of index.people) {
    if (index.format > FORMAT || whyNotAnId(person.id, everyone)) throw new RangeError();
    const details = DETAILS.map((name) => [name, person[name].trim()]);
    everyone.push({
      key: `p${everyone.length + 1}`,
      id: person.id,
      ...Object.fromEntries(details),
    });
  }
  const takes = index.takes.map(({ speaker, path, name, isRecorded, interruption }, place) => ({
    key: `t${place + 1}`,
    person: everyone.find((each) => each.id === speaker).key,
    audio: new Blob([contentOf(path).slice()]),
    ...{ name: String(name), isRecorded, isNew: false },
    ...(interruption
      ? { status: "refused", code: INTERRUPTED, fault: String(interruption) }
      : { status: "waiting" }),
  }));
  const [started, language, passage, model] = ["started", "language", "passage", "model"].map(
    (name) => index[name].trim(),
  );
  const room = index.room && { lead: Number(index.room.lead), peak: Number(index.room.peak) };
  return newStudy({
    started,
    language,
    passage,
    model,
    room,
    isBlind: Boolean(index.isBlind),
    people: everyone,
    takes,
  });
}
