"""Age, sex, site and the like, as they describe each speaker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Floats, Indices
from voicescreen.errors import InputError
from voicescreen_training.statistics.speakers import speaker_means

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
