"""How a table's rows depend on each other, whatever the kind of label."""

from collections import Counter

import numpy as np

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.audit.columns import covariate_matrix
from voicescreen_training.audit.identification import identify_subjects
from voicescreen_training.audit.results import (
    Association,
    Duplicates,
    RowsPerSubject,
    Structure,
    Variance,
)
from voicescreen_training.cohort import Cohort
from voicescreen_training.statistics.effects import effect_sizes, spearman
from voicescreen_training.statistics.speakers import deviations, speaker_means


def describe(cohort: Cohort, *, trees: int, seed: int, jobs: int) -> Structure:
    rows = np.bincount(cohort.speakers)
    variance = _variance(cohort.target, cohort.speakers)
    return Structure(
        rows=len(cohort.speakers),
        subjects=len(rows),
        rows_per_subject=RowsPerSubject(
            fewest=rows.min(),
            median=np.median(rows),
            most=rows.max(),
            subjects_by_rows=Counter(sorted(rows.tolist())),
        ),
        duplicates=_duplicates(cohort),
        variance=variance,
        identification=identify_subjects(cohort, trees=trees, seed=seed, jobs=jobs),
        covariate_combinations=_distinct(covariate_matrix(cohort)) if cohort.covariates else None,
        associations=_associations(
            cohort, two_groups=cohort.is_binary and not variance.subjects_whose_label_varies
        ),
    )


def _distinct(*columns: Floats | Indices) -> int:
    return len(np.unique(np.column_stack(columns), axis=0))


def _duplicates(cohort: Cohort) -> Duplicates:
    distinct = _distinct(cohort.values)
    return Duplicates(
        rows=len(cohort.values) - distinct,
        across_subjects=_distinct(cohort.values, cohort.speakers) - distinct,
        with_another_label=_distinct(cohort.values, cohort.target) - distinct,
    )


def _variance(target: Floats, speakers: Indices) -> Variance:
    within_subjects = deviations(target[:, None], speakers)[:, 0]
    total, within = target.var(), np.mean(within_subjects**2)
    return Variance(
        total=total,
        between=total - within,
        within=within,
        between_share=1 - within / total,
        between_share_by_chance=(len(np.unique(speakers)) - 1) / (len(target) - 1),
        subjects_whose_label_varies=len(np.unique(speakers[within_subjects != 0])),
    )


def _associations(cohort: Cohort, *, two_groups: bool) -> list[Association]:
    """Strongest between subjects first. Effect sizes need each subject to be in one group."""
    table = np.column_stack([cohort.values, cohort.target])
    means = speaker_means(table, cohort.speakers)
    within_subjects = deviations(table, cohort.speakers)
    cohens_d = auc = np.full(len(cohort.features), np.nan)
    if two_groups:
        cohens_d, auc = effect_sizes(cohort.values, cohort.target, cohort.speakers)
    associations = [
        Association(
            feature=name,
            spearman_between=spearman(means[:, index], means[:, -1]),
            spearman_within=spearman(within_subjects[:, index], within_subjects[:, -1]),
            cohens_d=cohens_d[index] if np.isfinite(cohens_d[index]) else None,
            auc=auc[index] if np.isfinite(auc[index]) else None,
        )
        for index, name in enumerate(cohort.features)
    ]
    return sorted(
        associations,
        key=lambda each: (-abs(each.spearman_between or 0), -abs(each.spearman_within or 0)),
    )
