"""Tune and test classifiers on one outer fold.

The answers are those of `GridSearchCV(scoring="roc_auc")` over a pipeline that drops collinear
features and standardises. Two kinds of work are shared: each split is prepared once for all
learners, and one boosted ensemble answers for all its shorter versions.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import clone, config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid
from sklearn.preprocessing import StandardScaler

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.audit.folds import NestedFold
from voicescreen_training.audit.learners import Learner
from voicescreen_training.fitting.selection import drop_collinear
from voicescreen_training.statistics.splits import Split

Setting = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class HeldOut:
    """One learner's answers for the test rows of a fold."""

    scores: Floats
    calls: Indices


@dataclass(frozen=True, slots=True)
class _Prepared:
    train: Floats
    train_labels: Indices
    test: Floats
    test_labels: Indices


def fit_fold(
    values: Floats, labels: Indices, fold: NestedFold, learners: Sequence[Learner]
) -> list[HeldOut]:
    """Each learner's held-out answers. A fold without inner splits is fitted untuned."""
    outer = _prepare(values, labels, (fold.train, fold.test))
    inner = [_prepare(values, labels, split) for split in fold.inner]
    answers = []
    with (
        config_context(skip_parameter_validation=True),
        warnings.catch_warnings(),
    ):
        # The iteration limit is part of each learner's definition; a user cannot act on these.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Only one sample available")
        for learner in learners:
            setting = _best_setting(learner, inner) if inner and learner.grid else {}
            model = _fit(learner, setting, outer)
            answers.append(HeldOut(_scores(model, outer.test), model.predict(outer.test)))
    return answers


def _prepare(values: Floats, labels: Indices, split: Split) -> _Prepared:
    train, test = split
    kept = values[:, drop_collinear(values[train])]
    scaler = StandardScaler().fit(kept[train])
    return _Prepared(
        scaler.transform(kept[train]), labels[train], scaler.transform(kept[test]), labels[test]
    )


def _best_setting(learner: Learner, inner: Sequence[_Prepared]) -> Setting:
    settings: list[Setting] = list(ParameterGrid(dict(learner.grid)))
    # scikit-learn's own AUC, so that ties between settings fall as they do in its search.
    aucs = [
        [roc_auc_score(split.test_labels, scores) for scores in _try(learner, settings, split)]
        for split in inner
    ]
    return settings[int(np.argmax(np.mean(aucs, axis=0)))]


def _try(learner: Learner, settings: Sequence[Setting], split: _Prepared) -> Iterator[Floats]:
    """The test scores under each setting, in order."""
    by_round: dict[tuple[Any, ...], list[Floats]] = {}
    for setting in settings:
        if learner.stages is None:
            yield _scores(_fit(learner, setting, split), split.test)
            continue
        longest = {**setting, learner.stages: max(learner.grid[learner.stages])}
        ensemble = tuple(longest.values())
        if ensemble not in by_round:
            staged = _fit(learner, longest, split).staged_decision_function(split.test)
            by_round[ensemble] = [scores.ravel() for scores in staged]
        yield by_round[ensemble][setting[learner.stages] - 1]


def _fit(learner: Learner, setting: Setting, split: _Prepared) -> Any:
    return clone(learner.estimator).set_params(**setting).fit(split.train, split.train_labels)


def _scores(model: Any, values: Floats) -> Floats:
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(values))
    return np.asarray(model.predict_proba(values)[:, 1])
