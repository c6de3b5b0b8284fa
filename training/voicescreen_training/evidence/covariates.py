"""How age, sex, site and the like bear on the results. Predictions are per speaker."""

import numpy as np

from voicescreen.evidence import Adjusted, CovariateEvidence, Subgroup
from voicescreen_training.cohort.covariates import Covariate
from voicescreen_training.evidence.performance import auc_within, sensitivity, specificity
from voicescreen_training.statistics.predictions import Predictions


def covariate_evidence(
    covariate: Covariate, held_out: Predictions, from_covariate_alone: Predictions
) -> CovariateEvidence:
    auc_alone = auc_within(from_covariate_alone, from_covariate_alone.folds)
    assert auc_alone, "every fold holds both kinds of speaker"
    return CovariateEvidence(
        name=covariate.name,
        auc_alone=auc_alone,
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
            for part in held_out.split(covariate.subgroups[held_out.speakers])
        ],
    )


def adjusted_auc(covariate: Covariate, held_out: Predictions) -> Adjusted:
    bands = covariate.bands[held_out.speakers]
    return Adjusted(
        covariate=covariate.name,
        within=round(covariate.band_width, 6),
        pairs=sum(band.count(1) * band.count(0) for band in held_out.split(bands)),
        auc=auc_within(held_out, held_out.repeats * (np.max(bands) + 1) + bands),
    )
