// Reads a study's answer, which can run to tens of megabytes, away from the page's own thread.

import { recordingSubject, speakerSubject } from "./subjects.js";

/** The subject travels as text: the page then pays only for the ones that it opens. */
function entry(verdict, subject) {
  const { row, id, speaker, recordings, rejected, risk, threshold, call, borderline } = verdict;
  const result = { risk, threshold, call, borderline, isWarned: verdict.warnings.length > 0 };
  return { row, id, speaker, recordings, rejected, ...result, subject: JSON.stringify(subject) };
}

onmessage = ({ data: answer }) => {
  const study = JSON.parse(new FileReaderSync().readAsText(answer));
  const bySpeaker = Map.groupBy(study.recordings, ({ speaker }) => speaker);
  postMessage({
    speakers: [
      ...study.speakers.map((each) => entry(each, speakerSubject(each, bySpeaker.get(each.speaker)))),
      ...study.unscreened_speakers.map((speaker) => ({ speaker, recordings: 0 })),
    ],
    recordings: study.recordings.map((each) => entry(each, recordingSubject(each))),
    rejected: study.errors,
    source: study.sources[0],
    warnings: study.warnings,
  });
};
