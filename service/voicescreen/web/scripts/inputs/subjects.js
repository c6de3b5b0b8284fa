// From a verdict in a study to a subject that the result can screen again at any prevalence.

export const measuresOf = (verdict) =>
  Object.fromEntries(verdict.shap.contributions.map(({ feature, value }) => [feature, value]));

/** A speaker's measures are means after clipping, so only the study knows what was clipped. */
export const subjectOf = (verdict, title) => ({
  title,
  level: "recordings" in verdict ? "speaker" : "recording",
  measures: measuresOf(verdict),
  warnings: verdict.warnings,
});
