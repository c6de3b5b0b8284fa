"""Whether recent recordings still sound like those that a model was fitted on."""

from statistics import NormalDist

import numpy as np

from voicescreen.common.arrays import Flags, Floats
from voicescreen.model_file import ModelFile, Moments

FEWEST_RECORDINGS = 100
_NOTABLE_SHIFT = 0.5  # standard deviations
_FALSE_ALARMS = 0.01  # for all the measures together
_TAKES = 3  # recordings that are taken to share a speaker, since the service knows no speakers


def drift(spec: ModelFile, means: Floats, recordings: int) -> tuple[Floats, Flags]:
    """Each measure's shift in training standard deviations, and whether it is past luck.

    `means` are of the clipped measures. A clinic sees another share of patients than training did,
    which is no drift, so they are compared with the nearest mix of the two classes.
    """
    features, evidence = spec.features, spec.evidence
    scale = np.array([each.std for each in features])
    kinds = [[f.healthy or Moments(mean=f.mean, std=f.std) for f in features]]
    kinds += [[f.patients or Moments(mean=f.mean, std=f.std) for f in features]]
    (well, ill), (well_std, ill_std) = (
        np.array([[getattr(each, part) for each in kind] for kind in kinds]) / scale
        for part in ("mean", "std")
    )
    gap, found = ill - well, means / scale - well
    share = np.clip(found @ gap / (gap @ gap), 0, 1) if gap.any() else evidence.prevalence
    shifts = found - share * gap
    variance = ((1 - share) * well_std) ** 2 / evidence.healthy + _TAKES / recordings
    variance += (share * ill_std) ** 2 / evidence.patients
    luck = NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / len(features)) * np.sqrt(variance)
    return shifts, np.abs(shifts) > np.maximum(luck, _NOTABLE_SHIFT)
