"""How well the features name the subject."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.common.parallel import run_parallel
from voicescreen_training.audit.results import Identification
from voicescreen_training.cohort import Cohort

FOLDS = 5
# Every node of the forest stores a count for each subject, so memory grows as rows x subjects.
MOST_SUBJECTS = 100
MOST_ROWS_EACH = 200


def identify_subjects(cohort: Cohort, *, trees: int, seed: int, jobs: int) -> Identification:
    """Cross-validate a forest over rows, among the subjects who have more than one."""
    random = np.random.default_rng(seed)
    repeated = np.flatnonzero(np.bincount(cohort.speakers) > 1)
    rows_by_subject = [
        random.permutation(np.flatnonzero(cohort.speakers == subject))[:MOST_ROWS_EACH]
        for subject in random.permutation(repeated)[:MOST_SUBJECTS]
    ]
    rows = np.concatenate(rows_by_subject)
    # Dealt in turn, so that every held-out row has a row of its subject in training.
    folds = np.arange(len(rows)) % FOLDS
    values, speakers = cohort.values[rows], cohort.speakers[rows]
    tasks = [(values, speakers, folds == fold, trees, seed) for fold in np.unique(folds)]
    named = run_parallel(_count_named, tasks, "Identifying subjects", jobs)
    return Identification(
        accuracy=sum(named) / len(rows),
        chance=1 / len(rows_by_subject),
        largest_subject_share=max(map(len, rows_by_subject)) / len(rows),
        subjects=len(rows_by_subject),
    )


def _count_named(values: Floats, speakers: Indices, held_out: Flags, trees: int, seed: int) -> int:
    forest = make_pipeline(
        StandardScaler(), RandomForestClassifier(trees, min_samples_leaf=2, random_state=seed)
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # few rows a subject
        forest.fit(values[~held_out], speakers[~held_out])
    return int(np.sum(forest.predict(values[held_out]) == speakers[held_out]))
