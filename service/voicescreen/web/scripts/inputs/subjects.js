// From a study's verdicts to subjects that the result can screen again at any prevalence.

const measuresOf = (verdict) =>
  Object.fromEntries(verdict.shap.contributions.map(({ feature, value }) => [feature, value]));

export function recordingSubject(verdict) {
  const { id, row, speaker } = verdict;
  const title = [id, speaker && `Speaker ${speaker}`, `Row ${row}`].filter(Boolean).join(" · ");
  return { title, level: "recording", recordings: [measuresOf(verdict)] };
}

export function speakerSubject({ speaker, rejected }, own) {
  const used = own.length > 1 ? `${own.length} recordings together` : "1 recording";
  const title = `Speaker ${speaker} · ${used}${rejected ? `, ${rejected} rejected` : ""}`;
  return { title, level: "speaker", recordings: own.map(measuresOf) };
}
