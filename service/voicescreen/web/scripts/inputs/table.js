// A whole study from one file: screening it, and downloading its results.

import { newestOnly, screenTable } from "../api.js";
import { byId, fill, save } from "../dom.js";
import { counted, whole } from "../format.js";
import { onFiles } from "./drop.js";
import { startList } from "./list.js";

const EMPTY = "Drop a table with one row for each recording and one column for each measure.";

export function startTable({ present, prevalence }) {
  const [status, error, speaker] = ["table-status", "table-error", "speaker-column"].map(byId);
  const showList = startList((entry) => present(JSON.parse(entry.subject)));
  const nextRequest = newestOnly();
  let model;
  let file;

  async function screen() {
    const signal = nextRequest();
    const formats = `CSV, TSV, xlsx, Parquet or JSON, up to ${whole(model.max_batch_rows)} rows`;
    byId("study").hidden = true;
    fill(error);
    fill(byId("download-error"));
    fill(status, file ? "Screening…" : formats);
    present({ hint: file ? "Screening the table…" : EMPTY });
    if (!file) return;
    try {
      // SHAP carries each row's measures, from which its full explanation is asked when opened.
      const query = { explain: "shap", speaker: speaker.value.trim() };
      const study = await readStudy(await screenTable(model, file, query, { signal }));
      if (!signal.aborted) show(study);
    } catch (refusal) {
      if (signal.aborted) return;
      fill(status, formats);
      fill(error, refusal.message);
      present({
        hint: "The table could not be screened. See the message beside it.",
        retry: !refusal.isAboutInput && screen,
      });
    }
  }

  function show(study) {
    const referred = study.recordings.filter(({ call }) => call === "refer").length;
    const screened = `${counted(study.recordings.length, "recording")} screened`;
    const calls = model.makes_calls ? `${whole(referred)} referred` : "all inconclusive";
    fill(status, `${screened}, ${calls}; ${whole(study.rejected.length)} rejected`);
    byId("download-speakers").hidden = !study.speakers.length;
    byId("study").hidden = false;
    present({
      hint: study.recordings.length
        ? "Choose a row."
        : "Every row was rejected. The list says why.",
    });
    showList(study);
  }

  async function download(level, button) {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    fill(byId("download-error"));
    const name = `${file.name.replace(/\.\w+$/, "")}-${level}.csv`;
    const query = { level, speaker: speaker.value.trim(), prevalence: prevalence() };
    try {
      save(await screenTable(model, file, query, { accept: "text/csv" }), name);
    } catch (refusal) {
      fill(byId("download-error"), refusal.message);
    }
    button.ariaBusy = null;
  }

  onFiles(byId("table-file"), (files) => {
    if (files.length > 1) return fill(error, "Drop one table at a time.");
    [file] = files;
    fill(byId("table-name"), file.name);
    screen();
  });
  speaker.addEventListener("change", screen);
  for (const level of ["recordings", "speakers"]) {
    const button = byId(`download-${level}`);
    button.addEventListener("click", () => download(level, button));
  }

  function use(chosen) {
    model = chosen;
    screen();
  }
  return { use };
}

function readStudy(answer) {
  const worker = new Worker(new URL("study-worker.js", import.meta.url), { type: "module" });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => reject(new Error("The answer could not be read. Try again."));
    worker.postMessage(answer);
  }).finally(() => worker.terminate());
}
