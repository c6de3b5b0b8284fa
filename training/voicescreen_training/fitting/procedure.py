"""The whole fitting procedure: selection, penalty, model, threshold and the spread of retakes.

It sees training rows only. Cross-validation runs it inside each fold, and the shipped model is one
more run on every row.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from voicescreen.common.arrays import Floats, Indices, logit
from voicescreen_training.fitting.penalties import INVERSE_PENALTIES, log_loss, log_odds_by_penalty
from voicescreen_training.fitting.retakes import retake_spread
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.selection import select
from voicescreen_training.fitting.threshold import choose_threshold
from voicescreen_training.statistics.splits import speaker_folds

INNER_FOLDS, INNER_REPEATS = 5, 2


@dataclass(frozen=True)
class Recipe:
    sensitivity: float = 0.9
    keep: int | None = None
    seed: int = 0
    folds: int = 4
    repeats: int = 10
    specificity: float = 0.9
    """What sets the threshold where there are no patients."""


@dataclass(frozen=True)
class Fitted:
    columns: Indices
    pipeline: Pipeline
    threshold: float = math.nan
    retake_spread: float | None = None
    healthy_log_odds: float | None = None
    healthy_centiles: list[float] | None = None

    def log_odds(self, values: Floats) -> Floats:
        result: Floats = self.pipeline.decision_function(values[:, self.columns])
        return result

    def standardised(self, values: Floats) -> Floats:
        result: Floats = self.pipeline[:-1].transform(values[:, self.columns])
        return result


def fit_procedure(train: Sample, recipe: Recipe) -> Fitted:
    by_penalty = out_of_fold_log_odds(train, recipe)
    choice = int((log_loss(by_penalty, train.labels).mean(axis=1) @ train.weights).argmin())
    log_odds, patients = by_penalty[choice], train.labels == 1
    threshold = choose_threshold(
        log_odds[:, patients].ravel(),
        np.tile(train.speakers[patients], INNER_REPEATS),
        recipe.sensitivity,
    )
    takes = train.distinct_takes
    return replace(
        fit_model(train, select(train, recipe.keep), INVERSE_PENALTIES[choice]),
        threshold=threshold,
        retake_spread=retake_spread(log_odds.T[takes], train.speakers[takes]),
        healthy_log_odds=train.healthy_mean(log_odds.mean(axis=0)),
        healthy_centiles=train.healthy_centiles(log_odds.mean(axis=0)),
    )


def logistic(inverse_penalty: float) -> LogisticRegression:
    # No class weights: they would make the risk under-confident.
    return LogisticRegression(C=inverse_penalty, tol=1e-6, max_iter=2000)


def fit_model(train: Sample, columns: Indices, inverse_penalty: float) -> Fitted:
    pipeline = Pipeline([*_scaling().steps, ("logistic", logistic(inverse_penalty))])
    pipeline.fit(train.values[:, columns], train.labels, logistic__sample_weight=train.weights)
    return Fitted(columns, pipeline)


def _scaling() -> Pipeline:
    return Pipeline([("clip", MinMaxScaler(clip=True)), ("standardise", StandardScaler())])


def out_of_fold_log_odds(train: Sample, recipe: Recipe) -> Floats:
    """Each row's log-odds from models that never heard its speaker: penalty × repeat × row."""
    folds = min(INNER_FOLDS, int(np.bincount(train.speaker_labels.astype(int)).min()))
    splits = speaker_folds(train.speakers, train.labels, folds, INNER_REPEATS, recipe.seed)
    log_odds = np.empty((len(INVERSE_PENALTIES), INNER_REPEATS, len(train.labels)))
    for number, (inner_rows, held_out) in enumerate(splits):
        inner = train.take(inner_rows)
        values = train.values[:, select(inner, recipe.keep)]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            scaled = _scaling().fit(values[inner_rows]).transform(values)
        # The same total weight as in the final fit. With less, these smaller fits would shrink
        # more, and a threshold from their narrower scores would sit too high.
        weights = inner.weights * len(train.labels) / len(inner_rows)
        found = log_odds_by_penalty(scaled[inner_rows], inner.labels, weights, scaled[held_out])
        # And the same prevalence, or the luck of the deal would pass for spread between patients.
        shift = logit(train.speaker_labels.mean()) - logit(inner.speaker_labels.mean())
        log_odds[:, number // folds, held_out] = found + shift
    return log_odds
