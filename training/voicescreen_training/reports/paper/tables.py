"""The tables for a paper."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from voicescreen.catalogue import describe
from voicescreen.common.arrays import Flags, Floats, sigmoid
from voicescreen.evidence import TAIL, Estimate
from voicescreen.model_file import ModelFile
from voicescreen.results import Options
from voicescreen.scoring.scorer import Scorer
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.covariates import covariates_of
from voicescreen_training.evidence.decisions import OPERATING_POINTS, at_threshold
from voicescreen_training.evidence.performance import sensitivity, shares
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.speakers import speaker_means
from voicescreen_training.trial import Trial


def predictions(trial: Trial) -> pl.DataFrame:
    """A row for each recording in each repeat. It is the one output that names speakers."""
    held_out, used = trial.held_out, trial.cohort.flow.filter(pl.col("reason").is_null())
    sittings = held_out.sittings
    speaker_risks = sigmoid(speaker_means(held_out.log_odds, sittings))[sittings]
    table = pl.DataFrame(
        {
            "row": used["row"].gather(trial.rows),
            "id": used["id"].gather(trial.rows),
            "speaker": pl.Series(trial.cohort.ids).gather(held_out.speakers),
            "label": held_out.labels.astype(int),
            "repeat": held_out.repeats + 1,
            "fold": held_out.folds + 1,
            "risk": held_out.risks,
            "speaker_risk": speaker_risks,
            "threshold": held_out.thresholds,
            "referred": held_out.referred.astype(int),
            "speaker_referred": (speaker_risks >= held_out.thresholds).astype(int),
            "weight": 1 / np.bincount(sittings)[sittings],
        }
    ).sort("repeat", "row")
    return table if np.ptp(held_out.folds) else table.drop("repeat", "fold")


def flow(cohort: Cohort) -> pl.DataFrame:
    """Who was in the table, left out and analysed. A speaker is left out with their last row."""
    if cohort.flow.is_empty():
        return pl.DataFrame(schema=["stage", "group", "recordings", "speakers"])
    reason, speaker = pl.col("reason"), pl.col("speaker")
    rows = cohort.flow.with_columns(
        pl.col("group").fill_null("not known"),
        stage=("Left out, because " + reason).fill_null("Analysed"),
        is_last=speaker.is_last_distinct() & reason.is_not_null().all().over(speaker),
    )
    stages = [
        rows.with_columns(stage=pl.lit("In the table"), is_last=True),
        rows.filter(reason.is_not_null()),
        rows.filter(reason.is_null()).with_columns(is_last=True),
    ]
    return (
        pl.concat(stages)
        .group_by("stage", "group", maintain_order=True)
        .agg(recordings=pl.len(), speakers=speaker.filter("is_last").drop_nulls().n_unique())
    )


def other_groups(trial: Trial) -> pl.DataFrame:
    """How many of each further group reach the threshold. No model was trained on them."""
    model, cohort, found = Scorer("", trial.spec, ""), trial.cohort, []
    for part in cohort.others.partition_by("group") if len(cohort.others) else ():
        values = part["values"].to_numpy()[:, [*map(cohort.features.index, model.features)]]
        pushes = model.score(values, Options(explain="none")).contributions.sum(axis=1)
        speakers = part["speaker"].rank("dense").to_numpy().astype(np.intp)
        scored = Predictions.of_model(
            speakers, np.ones(len(part)), pushes + trial.spec.intercept, trial.spec.threshold
        )
        row = {"group": part["group"][0], "speakers": scored.count(1)}
        found.append(row | _with_interval("referred", sensitivity(scored.per_speaker())))
    return pl.DataFrame(found)


def cohort_table(cohort: Cohort, with_measures: bool = True) -> pl.DataFrame:
    """Speakers by class: a mean (standard deviation), or a count (share)."""
    labels = cohort.speaker_labels
    groups = {"patients": labels == 1, "healthy": labels == 0, "all": labels >= 0}
    columns = {
        name: dict(_describe(cohort, members, with_measures))
        for name, members in groups.items()
        if members.any() and (name != "all" or np.ptp(labels))
    }
    names = list(next(iter(columns.values())))
    return pl.DataFrame({"characteristic": names} | {k: [*v.values()] for k, v in columns.items()})


def _describe(cohort: Cohort, members: Flags, with_measures: bool) -> Iterator[tuple[str, str]]:
    def count(among: Flags) -> str:
        return f"{np.sum(among & members)} ({np.mean(among[members]):.0%})"

    yield "Speakers", str(members.sum())
    yield "Recordings", str(members[cohort.speakers].sum())
    for each in covariates_of(cohort):
        if each.numbers is not None:
            yield f"{each.name}, mean (sd)", _mean_and_sd(each.numbers[members & each.known])
        else:
            for code, level in enumerate(each.subgroup_names):
                yield f"{each.name}: {level}", count(each.known & (each.subgroups == code))
        if not each.known.all():
            yield f"{each.name} not known", count(~each.known)
    if with_measures:
        means = speaker_means(cohort.values, cohort.speakers)[members]
        for name, column in zip(cohort.features, means.T, strict=True):
            yield f"{name}, mean (sd)", _mean_and_sd(column)


def _mean_and_sd(values: Floats) -> str:
    if len(values) < 2:
        return "too few"
    # With a true minus sign, so that no spreadsheet takes it for a formula.
    return f"{values.mean():.3g} ({values.std(ddof=1):.3g})".replace("-", "−")


def coefficients(spec: ModelFile) -> pl.DataFrame:
    """The whole model: log-odds = intercept + Σ coefficient × (clipped value − mean) / sd."""
    refits = [[refit.intercept, *refit.coefficients] for refit in spec.refits]
    low, high = np.quantile(refits, [TAIL, 1 - TAIL], axis=0, method="weibull")
    features = spec.features
    values = np.array([spec.intercept, *(each.coefficient for each in features)])
    entries = [describe(each.name, *each.observed) for each in features]
    return pl.DataFrame(
        {
            "term": ["(intercept)", *(each.name for each in features)],
            "unit": pl.Series([None, *(each and each.unit for each in entries)], dtype=pl.String),
            "coefficient": values,
            "coefficient_low": low,
            "coefficient_high": high,
            "odds_ratio_per_sd": [None, *np.exp(values[1:])],
            "mean": [None, *(each.mean for each in features)],
            "sd": [None, *(each.std for each in features)],
            "clipped_below": [None, *(each.minimum for each in features)],
            "clipped_above": [None, *(each.maximum for each in features)],
        }
    )


def operating_points(recordings: Predictions, threshold: float) -> pl.DataFrame:
    """The model's own threshold, which in cross-validation is each fold's, and then fixed ones."""
    rows = []
    for level, held_out in (("recording", recordings), ("speaker", recordings.per_speaker())):
        points = [
            (threshold, held_out),
            *((t, at_threshold(held_out, t)) for t in OPERATING_POINTS),
        ]
        for number, (cut, judged) in enumerate(points):
            row = {"level": level, "rule": "fixed" if number else "model", "threshold": cut}
            for name, estimate in shares(judged).items():
                row |= _with_interval(name, estimate)
            rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None)


def _with_interval(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    parts = (estimate.value, estimate.low, estimate.high) if estimate else (None,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), parts, strict=True))
