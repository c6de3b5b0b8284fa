"""How age, sex, site and the like bear on the results."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicescreen.errors import InputError
from voicescreen.evidence import Adjusted, CovariateEvidence, Subgroup
from voicescreen.scoring.arrays import Floats, Indices
from voicescreen_training.metrics import Predictions, Resampler
from voicescreen_training.procedure import logistic
from voicescreen_training.selection import speaker_means

_MAX_LEVELS = 30
_MAX_CODED_LEVELS = 5  # a column of so few numbers is a category, such as sex as 0 and 1
_BAND = 0.5  # standard deviations


@dataclass(frozen=True)
class Covariate:
    """Each array has one entry, or row, for each speaker."""

    name: str
    design: Floats
    subgroup_names: list[str]
    subgroups: Indices
    bands: Indices
    band_width: float


def levels_of(column: NDArray[Any]) -> tuple[list[str], Indices]:
    levels, codes = np.unique(column, return_inverse=True)
    return [str(level).removesuffix(".0") for level in levels], codes


def describe_covariate(
    name: str, column: NDArray[Any], speakers: Indices, is_site: bool
) -> Covariate:
    levels, codes = levels_of(column)
    if column.dtype.kind == "f" and len(levels) > _MAX_CODED_LEVELS and not is_site:
        means = speaker_means(column, speakers)
        median, spread = np.median(means), float(means.std()) or 1.0
        return Covariate(
            name,
            design=((means - median) / spread)[:, None],
            subgroup_names=[f"up to {median:.4g}", f"over {median:.4g}"],
            subgroups=(means > median).astype(np.intp),
            bands=((means - means.min()) // (_BAND * spread)).astype(np.intp),
            band_width=_BAND * spread,
        )
    if len(levels) > min(_MAX_LEVELS, (speakers.max() + 1) / 2):
        raise InputError(
            f"{name} has {len(levels)} different values, too many to report as subgroups. "
            "Group them, or leave the column out with --exclude."
        )
    codes = codes[np.unique(speakers, return_index=True)[1]]
    return Covariate(name, np.eye(len(levels))[codes], levels, codes, codes, 0)


def covariate_evidence(
    covariate: Covariate, held_out: Predictions, speaker_labels: Floats, resampler: Resampler
) -> CovariateEvidence:
    """`held_out` has one entry for each speaker in each fold."""
    risks = np.empty_like(held_out.risks)
    for fold in np.unique(held_out.folds):
        rows = held_out.folds == fold
        unseen = held_out.speakers[rows]
        known = np.setdiff1d(held_out.speakers, unseen)
        model = logistic(1.0).fit(covariate.design[known], speaker_labels[known])
        risks[rows] = model.predict_proba(covariate.design[unseen])[:, 1]

    subgroups = []
    for code in np.unique(covariate.subgroups):
        labels = speaker_labels[covariate.subgroups == code]
        part = held_out.where(covariate.subgroups[held_out.speakers] == code)
        subgroups.append(
            Subgroup(
                name=covariate.subgroup_names[code],
                patients=int(labels.sum()),
                healthy=int((1 - labels).sum()),
                sensitivity=resampler.sensitivity(part),
                specificity=resampler.specificity(part),
                auc=resampler.pooled_auc(part, part.repeats),
            )
        )
    return CovariateEvidence(
        name=covariate.name,
        auc_alone=resampler.fold_auc(replace(held_out, risks=risks)),
        adjusted=adjusted_auc(covariate, held_out, resampler),
        subgroups=subgroups,
    )


def adjusted_auc(covariate: Covariate, held_out: Predictions, resampler: Resampler) -> Adjusted:
    bands = covariate.bands[held_out.speakers]
    first = held_out.repeats == held_out.repeats[0]
    patients, healthy = (
        np.bincount(bands[first & (held_out.labels == label)], minlength=bands.max() + 1)
        for label in (1, 0)
    )
    return Adjusted(
        covariate=covariate.name,
        within=round(covariate.band_width, 6),
        pairs=int(patients @ healthy),
        auc=resampler.pooled_auc(held_out, held_out.repeats * (bands.max() + 1) + bands),
    )
