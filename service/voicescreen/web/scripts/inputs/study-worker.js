// Reads a study's answer, which can run to tens of megabytes, away from the page's own thread.

import { subjectOf } from "./subjects.js";

/** The subject travels as text: the page then pays only for the ones that it opens. */
function entry(verdict, title) {
  const { row, id, speaker, recordings, rejected, risk, threshold, call, borderline } = verdict;
  const subject = JSON.stringify(subjectOf(verdict, title));
  const isWarned = verdict.warnings.length > 0;
  const result = { risk, threshold, call, borderline, isWarned };
  return { row, id, speaker, recordings, rejected, ...result, subject };
}

function recordingEntry(verdict) {
  const { id, row, speaker } = verdict;
  const names = [id, speaker && `Speaker ${speaker}`, `Row ${row}`];
  return entry(verdict, names.filter(Boolean).join(" · "));
}

function speakerEntry(verdict) {
  const { speaker, recordings, rejected } = verdict;
  const used = recordings > 1 ? `mean of ${recordings} recordings` : "1 recording";
  return entry(verdict, `Speaker ${speaker} · ${used}${rejected ? `, ${rejected} rejected` : ""}`);
}

onmessage = ({ data: answer }) => {
  const study = JSON.parse(new FileReaderSync().readAsText(answer));
  postMessage({
    speakers: [
      ...study.speakers.map(speakerEntry),
      ...study.unscreened_speakers.map((speaker) => ({ speaker, recordings: 0 })),
    ],
    recordings: study.recordings.map(recordingEntry),
    rejected: study.errors,
  });
};
