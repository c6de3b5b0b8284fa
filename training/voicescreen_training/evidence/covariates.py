"""How age, sex, site and the like bear on the results. Predictions are per speaker."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import chi2_contingency, mannwhitneyu
from scipy.stats.contingency import crosstab

from voicescreen.common.arrays import Floats
from voicescreen.evidence import TAIL, Adjusted, CovariateEvidence, Subgroup
from voicescreen_training.cohort.covariates import Covariate
from voicescreen_training.cohort.roles import is_equipment
from voicescreen_training.evidence.performance import auc_within, sensitivity, specificity
from voicescreen_training.statistics.predictions import Predictions

_NOTABLE_AUC = 0.6


def covariate_evidence(
    covariate: Covariate, held_out: Predictions, from_covariate_alone: Predictions | None
) -> CovariateEvidence:
    alone = None
    if from_covariate_alone:
        alone = auc_within(from_covariate_alone, from_covariate_alone.folds)
    known = held_out.where(covariate.known[held_out.speakers])
    firsts = np.unique(known.speakers, return_index=True)[1]
    return CovariateEvidence(
        name=covariate.name,
        auc_alone=alone,
        predicts_label=alone is not None
        and alone.value >= _NOTABLE_AUC
        and _differs(covariate, known.labels[firsts]),
        adjusted=adjusted_auc(covariate, held_out),
        subgroups=[
            Subgroup(
                name=covariate.subgroup_names[covariate.subgroups[part.speakers[0]]],
                patients=part.count(1),
                healthy=part.count(0),
                sensitivity=sensitivity(part),
                specificity=specificity(part),
                auc=auc_within(part, part.repeats),
            )
            for part in known.split(covariate.subgroups[known.speakers])
        ],
    )


def confounder_warnings(covariates: Sequence[CovariateEvidence]) -> Iterator[str]:
    for each in covariates:
        if each.predicts_label and each.auc_alone:
            alone, adjusted = each.auc_alone.value, each.adjusted.auc
            cause = "The equipment predicts the label: " * is_equipment(each.name)
            heard = "the equipment" if is_equipment(each.name) else "that"
            alike = (
                f" Among speakers alike in it, the model's AUC is {adjusted}." if adjusted else ""
            )
            yield (
                f"{cause or 'There is a confounder: '}{each.name} alone tells patients from "
                f"healthy speakers with AUC {alone:.2f}, so the model may be hearing {heard} and "
                f"not the disease.{alike}"
            )


def _differs(covariate: Covariate, labels: Floats) -> bool:
    """Between the classes, by more than luck. `labels` are of the speakers for whom it is known."""
    if covariate.numbers is None:
        test = chi2_contingency(crosstab(covariate.subgroups[covariate.known], labels).count)
    else:
        numbers = covariate.numbers[covariate.known]
        test = mannwhitneyu(numbers[labels == 1], numbers[labels == 0])
    return bool(test.pvalue < 2 * TAIL)


def adjusted_auc(covariate: Covariate, held_out: Predictions) -> Adjusted:
    known = held_out.where(covariate.known[held_out.speakers])
    bands = covariate.bands[known.speakers]
    return Adjusted(
        covariate=covariate.name,
        within=round(covariate.band_width, 6),
        pairs=sum(band.count(1) * band.count(0) for band in known.split(bands)),
        auc=auc_within(known, known.repeats * (np.max(bands, initial=0) + 1) + bands),
    )
