// From a study's verdicts to subjects that the result can screen again at any prevalence.

function measuresOf({ shap, no_call_reason: reason, model }) {
  const measures = Object.fromEntries(
    shap.contributions.map(({ feature, value }) => [feature, value]),
  );
  // What the row's own cells said must hold again, or it would get another call.
  if (model.language && reason !== "language") measures.language = model.language;
  if (reason === "voices_unchecked") measures.voices = "unchecked";
  return measures;
}

export function recordingSubject(verdict) {
  const { id, row, speaker } = verdict;
  const title = [id, speaker && `Speaker ${speaker}`, `Row ${row}`].filter(Boolean).join(" · ");
  return { title, level: "recording", language: "", recordings: [measuresOf(verdict)] };
}

export function speakerSubject({ speaker, rejected }, own) {
  const used = own.length > 1 ? `${own.length} recordings together` : "1 recording";
  const title = `Speaker ${speaker} · ${used}${rejected ? `, ${rejected} rejected` : ""}`;
  return { title, level: "speaker", language: "", recordings: own.map(measuresOf) };
}
