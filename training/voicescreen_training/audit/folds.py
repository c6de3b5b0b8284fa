"""Nested splits for a yes/no label, under the leaky protocol and the honest one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold, RepeatedStratifiedKFold

from voicescreen.common.arrays import Floats, Indices
from voicescreen.errors import InputError
from voicescreen_training.audit.learners import MOST_NEIGHBOURS
from voicescreen_training.statistics.speakers import speaker_means
from voicescreen_training.statistics.splits import Split, speaker_folds

OUTER_FOLDS = 4
INNER_FOLDS = 3

Protocol = Callable[[Indices, Indices, int, int, int], Sequence[Split]]


@dataclass(frozen=True, slots=True)
class NestedFold:
    """Row numbers in the whole table. The `inner` splits divide `train`."""

    train: Indices
    test: Indices
    inner: list[Split]


def record_wise(
    speakers: Indices, labels: Indices, folds: int, repeats: int, seed: int
) -> list[Split]:
    """Stratified splits of rows that ignore who spoke: the practice under audit."""
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return list(splitter.split(labels, labels))


def speaker_wise(
    speakers: Indices, labels: Indices, folds: int, repeats: int, seed: int
) -> list[Split]:
    """Splits that keep each speaker on one side."""
    positive_share = speaker_means(labels.astype(float), speakers)
    if min(np.sum(positive_share > 0.5), np.sum(positive_share < 0.5)) >= folds:
        return list(speaker_folds(speakers, labels.astype(float), folds, repeats, seed))
    # The label varies within speakers (on and off medication, say): there are no strata to deal.
    return shuffled_subjects(speakers, folds, repeats, seed)


def shuffled_subjects(speakers: Indices, folds: int, repeats: int, seed: int) -> list[Split]:
    splitter = GroupKFold(folds, shuffle=True, random_state=np.random.RandomState(seed))
    return [split for _ in range(repeats) for split in splitter.split(speakers, groups=speakers)]


def nested_folds(
    protocol: Protocol, speakers: Indices, labels: Indices, repeats: int, seed: int, *, tuned: bool
) -> list[NestedFold]:
    """Outer folds, each with inner splits by the same protocol if it is to be tuned."""
    fewest = min(len(np.unique(speakers[labels == label])) for label in (0, 1))
    if fewest < OUTER_FOLDS:
        raise InputError(
            f"The audit needs at least {OUTER_FOLDS} speakers with each label, so that every fold "
            f"tests both, but the rarer label has {fewest}. Add speakers with that label."
        )
    folds = []
    for train, test in protocol(speakers, labels, OUTER_FOLDS, repeats, seed):
        inner = protocol(speakers[train], labels[train], INNER_FOLDS, 1, seed) if tuned else []
        folds.append(NestedFold(train, test, [(train[fit], train[held]) for fit, held in inner]))
    return folds


def require_fittable(values: Floats, labels: Indices, folds: Sequence[NestedFold]) -> None:
    """Stop, before any fit, on a split that some learner or metric could not use."""
    for fold in folds:
        for train, test in [(fold.train, fold.test), *fold.inner]:
            if len(train) < MOST_NEIGHBOURS:
                raise InputError(
                    f"The table is too small: one fold would train on {len(train)} rows, and the "
                    f"models need {MOST_NEIGHBOURS}. Add recordings or speakers."
                )
            if np.ptp(labels[train]) == 0 or np.ptp(labels[test]) == 0:
                raise InputError(
                    "Too few speakers have the rarer label: one fold would hold a single label. "
                    "Add speakers with the rarer label."
                )
            if not np.ptp(values[train], axis=0).any():
                raise InputError(
                    "The features are constant for nearly all speakers, so one fold has nothing "
                    "to learn from. Add a feature that varies."
                )
