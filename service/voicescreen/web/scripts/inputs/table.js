// A whole study from one file: screening it, and downloading its results.

import { modelFor, newestOnly, Refusal, screenTable } from "../api.js";
import { byId, choose, el, fill, pause } from "../dom.js";
import { counted, whole } from "../format.js";
import { howRead } from "../words.js";
import { startDownloads } from "./downloads.js";
import { bytesOf, onFiles } from "./files.js";
import { startList } from "./list.js";

const EMPTY = "Drop a table with one row for each recording and one column for each measure.";

export function startTable({ present, prevalence, language }) {
  const [status, error, notes] = ["table-status", "table-error", "table-notes"].map(byId);
  const [speaker, id, sheet] = ["speaker-column", "id-column", "sheet"].map(byId);
  const nextRequest = newestOnly();
  let model;
  let file; // its name, and a promise of its content
  let content;

  const choices = () => ({
    speaker: speaker.value.trim(),
    id: id.value.trim(),
    sheet: sheet.value,
    language: language(),
  });
  const showList = startList((entry) =>
    present({ ...JSON.parse(entry.subject), files: [file.name] }),
  );
  const downloads = startDownloads(byId("table-downloads"), byId("download-error"), () => ({
    model,
    table: content,
    query: { ...choices(), prevalence: prevalence(), count: false },
    name: file.name.replace(/\.\w+$/, ""),
  }));

  async function screen({ isTyping = false, isNew = false } = {}) {
    const signal = nextRequest();
    downloads.cancel();
    byId("study").hidden = true;
    fill(error);
    fill(notes);
    fill(status, file && "Screening…");
    present({ hint: file ? "Screening the table…" : EMPTY });
    if (!file) return;
    try {
      const table = await file.content;
      signal.throwIfAborted();
      content = table;
      downloads.offer(true);
      if (isTyping) await pause(signal);
      // SHAP carries each row's measures, from which its full explanation is asked when opened.
      const query = { ...choices(), explain: "shap", count: !file.isCounted };
      const study = await readStudy(await screenTable(model, table, query, { signal }));
      if (signal.aborted) return;
      file.isCounted = true;
      show(study);
    } catch (refusal) {
      const isMeasured = isNew && refusal.problems?.[0]?.type === "wrong_extractor";
      const name = isMeasured && (await modelFor(content, choices(), signal).catch(() => null));
      if (signal.aborted) return;
      if (name && !byId("table").hidden) choose("model", name);
      else showRefusal(refusal);
    }
  }

  function show(study) {
    const { source, recordings, rejected, warnings } = study;
    const referred = recordings.filter(({ call }) => call === "refer").length;
    const open = recordings.filter(({ call }) => call === "inconclusive").length;
    const some = `${whole(referred)} referred${open ? `, ${whole(open)} inconclusive` : ""}`;
    const calls = open && open === recordings.length ? "all inconclusive" : some;
    const screened = `${counted(recordings.length, "recording")} screened, ${calls}`;
    fill(status, `${screened}; ${whole(rejected.length)} rejected. ${howRead(source)}`);
    fill(
      notes,
      warnings.map(({ message }) => el("li", {}, message)),
    );
    if (!sheet.length && source.other_sheets.length)
      offerSheets([source.sheet, ...source.other_sheets]);
    byId("study").hidden = false;
    present({
      hint: recordings.length ? "Choose a row." : "Every row was rejected. The list says why.",
    });
    showList(study);
  }

  function showRefusal({ problems, message, isAboutInput }) {
    const sheets = problems?.[0]?.ctx?.choices;
    if (sheets) offerSheets(["", ...sheets]);
    downloads.offer(false);
    fill(status);
    fill(
      error,
      sheets ? "Choose the sheet to screen. It is not plain which one you mean." : message,
    );
    present({
      hint: "The table could not be screened. See the message beside it.",
      retry: isAboutInput === false && screen,
    });
  }

  function offerSheets(names) {
    fill(
      sheet,
      names.map((name) => new Option(name || "Choose…", name)),
    );
    sheet.parentNode.hidden = !names.length;
  }

  onFiles(byId("table-file"), byId("table-file").parentNode, (files) => {
    const name = files.length > 1 ? counted(files.length, "file") : files[0].name;
    const read = async () => {
      if (files.length > 1) throw new Error("Drop one table at a time.");
      return bytesOf(files[0], model);
    };
    file = { name, content: read() };
    fill(byId("table-name"), name);
    byId("table-downloads").hidden = false;
    downloads.offer(false);
    offerSheets([]);
    screen({ isNew: true });
  });
  for (const box of [speaker, id]) box.addEventListener("input", () => screen({ isTyping: true }));
  sheet.addEventListener("change", () => screen());

  function use(chosen) {
    model = chosen;
    fill(
      byId("table-formats"),
      `CSV, TSV, xlsx, Parquet or JSON, up to ${whole(model.max_batch_rows)} rows`,
    );
    screen();
  }
  return { use, useLanguage: screen };
}

function readStudy(answer) {
  const worker = new Worker(new URL("study-worker.js", import.meta.url), { type: "module" });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => reject(new Refusal("The answer could not be read. Try again."));
    worker.postMessage(answer);
  }).finally(() => worker.terminate());
}
