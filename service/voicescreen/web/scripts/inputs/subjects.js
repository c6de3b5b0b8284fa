// From a verdict in a study to a subject that the result can screen again at any prevalence.

export const measuresOf = (verdict) =>
  Object.fromEntries(verdict.shap.contributions.map(({ feature, value }) => [feature, value]));

/** A speaker's measures are means, so only the study knows their takes and what was clipped. */
export const subjectOf = (verdict, title) => ({
  title,
  level: "recordings" in verdict ? "speaker" : "recording",
  measures: measuresOf(verdict),
  fromStudy: {
    warnings: verdict.warnings,
    retake_interval: verdict.retake_interval,
    borderline: verdict.borderline,
    summary: verdict.summary,
  },
});
