"""The audit of the explanations: do other methods, and other folds, tell the same story?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from voicescreen.common.arrays import Floats
from voicescreen_training.statistics.effects import effect_sizes, spearman
from voicescreen_training.training import Training

STABLE_SHARE = 0.75


@dataclass(frozen=True)
class MeasureFindings:
    name: str
    column: int
    is_used: bool
    shap: float
    permutation: float
    share_in_top: float
    """The share of folds in which SHAP ranks it among the top measures."""
    survives: bool
    cohens_d: float
    auc_whole_table: float
    auc_grouped: float


@dataclass(frozen=True)
class ExplanationAudit:
    measures: list[MeasureFindings]
    """Every measure that some fold or the final model used, by falling SHAP importance."""
    top: int
    agreement: float | None
    mean_stability: float | None
    worst_stability: float | None
    stable_share: float = STABLE_SHARE


def audit_explanations(training: Training) -> ExplanationAudit:
    cohort, folds = training.cohort, training.folds
    columns = np.unique(np.concatenate([training.fitted.columns, *(f.columns for f in folds)]))
    by_fold = np.array([fold.shap_importance[columns] for fold in folds])
    shap = by_fold.mean(axis=0)
    permutation = np.mean([fold.permutation_importance[columns] for fold in folds], axis=0)
    auc_grouped = np.mean([fold.auc_alone[columns] for fold in folds], axis=0)
    effect, auc = effect_sizes(cohort.values[:, columns], cohort.target, cohort.speakers)

    top = min(max(len(training.fitted.columns) // 3, 2), len(columns))
    in_top = (rankdata(-by_fold, "max", axis=1) <= top).mean(axis=0)
    confirmed = (rankdata(-permutation, "max") <= top) & (permutation > 0)
    agreement, stability = (
        _rank_correlations(np.array([shap, permutation])),
        _rank_correlations(by_fold),
    )
    return ExplanationAudit(
        measures=[
            MeasureFindings(
                name=cohort.features[columns[i]],
                column=columns[i],
                is_used=columns[i] in training.fitted.columns,
                shap=shap[i],
                permutation=permutation[i],
                share_in_top=in_top[i],
                survives=confirmed[i] and in_top[i] >= STABLE_SHARE,
                cohens_d=effect[i],
                auc_whole_table=max(auc[i], 1 - auc[i]),
                auc_grouped=auc_grouped[i],
            )
            for i in np.argsort(-shap, kind="stable")
        ],
        top=top,
        agreement=agreement[0] if len(agreement) else None,
        mean_stability=stability.mean() if len(stability) else None,
        worst_stability=stability.min() if len(stability) else None,
    )


def _rank_correlations(rankings: Floats) -> Floats:
    """Spearman's correlation for each pair of rows that rank three or more things unequally."""
    pairs = combinations(rankings, 2) if rankings.shape[1] >= 3 else ()
    return np.array([found for pair in pairs if (found := spearman(*pair)) is not None])
