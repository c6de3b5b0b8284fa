"""The whole fitting procedure: selection, penalty, model and threshold.

It sees training rows only. Evaluation runs it inside each fold, and the shipped model is one more
run on every row.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from voicescreen.errors import InputError
from voicescreen.scoring.arrays import Floats, Indices, sigmoid
from voicescreen_training.selection import (
    cohens_d,
    drop_collinear,
    reverses_between_sites,
    speaker_means,
)
from voicescreen_training.splits import speaker_folds

INNER_FOLDS, INNER_REPEATS = 5, 2
INVERSE_PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
DEFAULT_INVERSE_PENALTY = 0.01


@dataclass(frozen=True)
class Recipe:
    sensitivity: float = 0.9
    keep: int | None = None
    seed: int = 0
    folds: int = 4
    repeats: int = 10


@dataclass(frozen=True)
class Sample:
    values: Floats
    labels: Floats
    speakers: Indices
    sites: Indices

    def take(self, rows: Indices) -> "Sample":
        return Sample(self.values[rows], self.labels[rows], self.speakers[rows], self.sites[rows])

    @property
    def speaker_labels(self) -> Floats:
        return speaker_means(self.labels, self.speakers)


@dataclass(frozen=True)
class Fitted:
    columns: Indices
    pipeline: Pipeline
    threshold: float = math.nan

    def log_odds(self, values: Floats) -> Floats:
        result: Floats = self.pipeline.decision_function(values[:, self.columns])
        return result

    def standardised(self, values: Floats) -> Floats:
        result: Floats = self.pipeline[:-1].transform(values[:, self.columns])
        return result


def fit_procedure(train: Sample, recipe: Recipe) -> Fitted:
    log_odds = _out_of_fold_log_odds(train, recipe)
    choice = _choose_penalty(log_odds, train)
    patients = train.labels == 1
    threshold = choose_threshold(
        sigmoid(log_odds[choice][:, patients]).ravel(),
        np.tile(train.speakers[patients], INNER_REPEATS),
        recipe.sensitivity,
    )
    fitted = fit_model(train, select(train, recipe.keep), INVERSE_PENALTIES[choice])
    return replace(fitted, threshold=threshold)


def select(train: Sample, keep: int | None) -> Indices:
    columns = drop_collinear(train.values)
    if not len(columns):
        raise InputError(
            "No measure varies among some training speakers. Add speakers or measures."
        )
    reverses = reverses_between_sites(
        train.values[:, columns], train.labels, train.speakers, train.sites
    )
    # Where every measure reverses there is nothing better to prefer; the evidence will show it.
    columns = columns if reverses.all() else columns[~reverses]
    if keep is None:
        return columns
    strength = np.abs(cohens_d(train.values[:, columns], train.labels, train.speakers))
    return np.sort(columns[np.argsort(-strength, kind="stable")[:keep]])


def logistic(inverse_penalty: float) -> LogisticRegression:
    # No class weights: they would make the risk under-confident.
    return LogisticRegression(C=inverse_penalty, tol=1e-6, max_iter=2000, warm_start=True)


def fit_model(train: Sample, columns: Indices, inverse_penalty: float) -> Fitted:
    pipeline = Pipeline(
        [
            ("clip", MinMaxScaler(clip=True)),
            ("standardise", StandardScaler()),
            ("logistic", logistic(inverse_penalty)),
        ]
    )
    return Fitted(columns, pipeline.fit(train.values[:, columns], train.labels))


def _out_of_fold_log_odds(train: Sample, recipe: Recipe) -> Floats:
    """Each row's log-odds from models that never heard its speaker: penalty × repeat × row."""
    folds = min(INNER_FOLDS, int(np.bincount(train.speaker_labels.astype(int)).min()))
    splits = speaker_folds(train.speakers, train.labels, folds, INNER_REPEATS, recipe.seed)
    log_odds = np.empty((len(INVERSE_PENALTIES), INNER_REPEATS, len(train.labels)))
    for number, (inner_rows, held_out) in enumerate(splits):
        inner = train.take(inner_rows)
        # The same penalty for each row as in the final fit. With equal C, these smaller fits would
        # shrink more, and a threshold from their narrower risks would sit too high.
        scale = len(train.labels) / len(inner_rows)
        fitted = fit_model(inner, select(inner, recipe.keep), INVERSE_PENALTIES[0] * scale)
        known, unseen = map(fitted.standardised, (inner.values, train.values[held_out]))
        model = fitted.pipeline[-1]
        for place, inverse_penalty in enumerate(INVERSE_PENALTIES):
            if place:
                model.C = inverse_penalty * scale
                model.fit(known, inner.labels)
            log_odds[place, number // folds, held_out] = unseen @ model.coef_[0] + model.intercept_
    return log_odds


def _choose_penalty(log_odds: Floats, train: Sample) -> int:
    """The penalty nearest the default whose log-loss is within one standard error of the best.

    With a handful of healthy speakers, picking the very best would mostly follow noise.
    """
    row_losses = np.logaddexp(0, log_odds * (1 - 2 * train.labels)).mean(axis=1)
    losses = speaker_means(row_losses.T, train.speakers)
    excess = losses - losses[:, [losses.mean(axis=0).argmin()]]
    error = excess.std(axis=0, ddof=1) / math.sqrt(len(excess))
    default = INVERSE_PENALTIES.index(DEFAULT_INVERSE_PENALTY)
    tied = np.flatnonzero(excess.mean(axis=0) <= error)
    return int(tied[np.abs(tied - default).argmin()])


def patients_needed(sensitivity: float) -> int:
    """With fewer, even missing none of them would not vouch for the next patient."""
    return max(math.ceil(1 / (1 - sensitivity) - 1 - 1e-9), 3)


def choose_threshold(risks: Floats, speakers: Indices, sensitivity: float) -> float:
    """The highest threshold whose miss rate among patients, plus a margin, keeps the promise.

    Speakers, not recordings, are the independent units. The margin is the larger of conformal risk
    control's (Angelopoulos et al., 2022), which allows for one more patient who is missed, and one
    standard error of the miss rate, without which a large cohort would fall short half the time.
    """
    _, codes, recordings = np.unique(speakers, return_inverse=True, return_counts=True)
    count = len(recordings)
    missed = np.zeros(count)
    for row in np.argsort(risks, kind="stable"):
        missed[codes[row]] += 1 / recordings[codes[row]]
        rate = missed.mean()
        margin = max((1 - rate) / (count + 1), missed.std(ddof=1) / math.sqrt(count))
        if rate + margin > 1 - sensitivity + 1e-12:
            break
    # Just under that patient's risk, so that a tie is referred whatever the rounding.
    return float(risks[row] * (1 - 1e-9))
