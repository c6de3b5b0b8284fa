"""A numeric label: baselines and models on random rows, later rows and unseen subjects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.parallel import run_parallel
from voicescreen.errors import InputError
from voicescreen_training.audit.columns import covariate_matrix
from voicescreen_training.audit.folds import shuffled_subjects
from voicescreen_training.audit.results import Design, Fit, Inputs, PredictorComparison, Regression
from voicescreen_training.cohort import Cohort
from voicescreen_training.statistics.bootstrap import bootstrap_weights, bootstrapped
from voicescreen_training.statistics.splits import Split

FOLDS = 5
EARLIER_SHARE = 0.7
TRAINING_MEAN = "Training mean"


@dataclass(frozen=True, slots=True)
class _Predictor:
    """`designs` are those in which a deployed model would have what this one uses."""

    name: str
    inputs: Inputs
    predict: Callable[[Indices, Indices], Floats]
    designs: tuple[Design, ...] = tuple(Design)


def compare_designs(
    cohort: Cohort, *, repeats: int, trees: int, seed: int, jobs: int
) -> Regression:
    splits = _splits(cohort, repeats, seed)
    predictors = _predictors(cohort, trees, seed)
    tasks = [(predictors, design, split) for design in splits for split in splits[design]]
    answers = iter(run_parallel(_predict_fold, tasks, "Fitting models", jobs))

    weights = bootstrap_weights(int(cohort.speakers.max()) + 1, np.random.default_rng(seed))
    fits: dict[str, dict[Design, Fit]] = {each.name: {} for each in predictors}
    weighted_error: dict[tuple[str, Design], Floats] = {}
    for design, folds in splits.items():
        by_fold = [next(answers) for _ in folds]
        rows = np.concatenate([test for _, test in folds])
        truth = cohort.target[rows]
        for name in by_fold[0]:
            predicted = np.concatenate([fold[name] for fold in by_fold])
            fits[name][design] = Fit(
                r2=r2_score(truth, predicted), mae=mean_absolute_error(truth, predicted)
            )
            errors = np.bincount(cohort.speakers[rows], (truth - predicted) ** 2, weights.shape[1])
            weighted_error[name, design] = weights @ errors

    def gain(name: str, design: Design) -> Floats:
        # Not R²: on unseen subjects even the training mean is below zero, with no leak at all.
        return 1 - weighted_error[name, design] / weighted_error[TRAINING_MEAN, design]

    models = []
    for each in predictors:
        optimism = None
        if each.inputs != Inputs.LABELS:
            lost = gain(each.name, Design.RANDOM_ROWS) - gain(each.name, Design.UNSEEN_SUBJECTS)
            optimism = bootstrapped(lost)
        models.append(
            PredictorComparison(
                model=each.name, inputs=each.inputs, designs=fits[each.name], optimism=optimism
            )
        )
    return Regression(designs=list(splits), trees=trees, models=models)


def _splits(cohort: Cohort, repeats: int, seed: int) -> dict[Design, list[Split]]:
    subjects = int(cohort.speakers.max()) + 1
    if subjects < FOLDS:
        raise InputError(
            f"The audit needs at least {FOLDS} subjects, one for each fold, but the table has "
            f"{subjects}. Add subjects, or check that --speaker names the right column."
        )
    rows = RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=seed)
    splits = {Design.RANDOM_ROWS: list(rows.split(cohort.target))}
    if cohort.time is not None:
        earlier, later = _split_in_time(cohort.speakers, cohort.time)
        if len(np.unique(cohort.target[later])) < 2:
            raise InputError(
                "Too few subjects have rows at different times to test on later rows. "
                "Check the column given as --time, or leave that option out."
            )
        splits[Design.LATER_ROWS] = [(earlier, later)]
    splits[Design.UNSEEN_SUBJECTS] = shuffled_subjects(cohort.speakers, FOLDS, repeats, seed)
    return splits


def _split_in_time(speakers: Indices, time: Floats) -> Split:
    """Each subject's earlier rows against the later ones. Rows of one moment stay together."""
    is_later = np.zeros(len(time), dtype=bool)
    for subject in np.unique(speakers):
        rows = speakers == subject
        times = time[rows]
        past_the_cut = (times > np.quantile(times, EARLIER_SHARE)) | (times == times.max())
        is_later[rows] = past_the_cut & (times > times.min())
    return np.flatnonzero(~is_later), np.flatnonzero(is_later)


def _predictors(cohort: Cohort, trees: int, seed: int) -> list[_Predictor]:
    target, speakers = cohort.target, cohort.speakers
    known_subjects = (Design.RANDOM_ROWS, Design.LATER_ROWS)
    own_mean = partial(_own_mean, target, speakers)
    predictors = [
        _Predictor(TRAINING_MEAN, Inputs.LABELS, partial(_training_mean, target)),
        _Predictor("Subject's own mean", Inputs.LABELS, own_mean, known_subjects),
    ]
    if cohort.time is not None:
        last = partial(_last_score, target, speakers, cohort.time)
        predictors.append(
            _Predictor("Subject's last score", Inputs.LABELS, last, (Design.LATER_ROWS,))
        )

    # A light penalty: least squares on a long table, and still defined on a wide one.
    linear = make_pipeline(StandardScaler(), Ridge(alpha=1.0))
    # Trees work in float32 and ignore tiny differences, so their inputs are standardised too.
    forest = make_pipeline(
        StandardScaler(), RandomForestRegressor(trees, min_samples_leaf=2, random_state=seed)
    )
    models = [
        ("Linear, features", Inputs.FEATURES, linear, cohort.values),
        ("Forest, features", Inputs.FEATURES, forest, cohort.values),
    ]
    if cohort.covariates:
        covariates = covariate_matrix(cohort)
        both = np.hstack([cohort.values, covariates])
        models.append(("Forest, features + covariates", Inputs.BOTH, forest, both))
        models.append(("Forest, covariates", Inputs.COVARIATES, forest, covariates))
    return predictors + [
        _Predictor(name, inputs, partial(_model, estimator, values, target))
        for name, inputs, estimator, values in models
    ]


def _predict_fold(
    predictors: Sequence[_Predictor], design: Design, split: Split
) -> dict[str, Floats]:
    return {each.name: each.predict(*split) for each in predictors if design in each.designs}


def _training_mean(target: Floats, train: Indices, test: Indices) -> Floats:
    return np.full(len(test), target[train].mean())


def _own_mean(target: Floats, speakers: Indices, train: Indices, test: Indices) -> Floats:
    """A subject with no training row gets the training mean."""
    subjects = int(speakers.max()) + 1
    rows = np.bincount(speakers[train], minlength=subjects)
    means = np.full(subjects, target[train].mean())
    np.divide(np.bincount(speakers[train], target[train], subjects), rows, means, where=rows > 0)
    return means[speakers[test]]


def _last_score(
    target: Floats, speakers: Indices, time: Floats, train: Indices, test: Indices
) -> Floats:
    latest = np.full(int(speakers.max()) + 1, -np.inf)
    np.maximum.at(latest, speakers[train], time[train])
    return _own_mean(target, speakers, train[time[train] == latest[speakers[train]]], test)


def _model(estimator: Any, values: Floats, target: Floats, train: Indices, test: Indices) -> Floats:
    return np.asarray(clone(estimator).fit(values[train], target[train]).predict(values[test]))
