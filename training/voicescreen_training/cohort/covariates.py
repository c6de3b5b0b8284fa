"""Age, sex, site, equipment and the like, as they describe each speaker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.errors import InputError
from voicescreen_training.cohort.contents import Cohort

_MAX_LEVELS = 30
_MAX_CODED_LEVELS = 5  # a column of so few numbers is a category, such as sex as 0 and 1
_BAND = 0.5  # standard deviations


@dataclass(frozen=True)
class Covariate:
    """Each array has one entry for each speaker. It means nothing where `known` is false."""

    name: str
    known: Flags
    numbers: Floats | None
    """None for a category."""
    subgroup_names: list[str]
    subgroups: Indices
    bands: Indices
    band_width: float

    @property
    def varies(self) -> bool:
        return len(self.subgroup_names) > 1

    @property
    def design(self) -> Floats:
        if self.numbers is None:
            return np.eye(len(self.subgroup_names))[self.subgroups]
        centred = self.numbers - np.median(self.numbers[self.known])
        return (centred * _BAND / self.band_width)[:, None]


def levels_of(column: NDArray[Any]) -> tuple[list[str], Indices]:
    levels, codes = np.unique(column, return_inverse=True)
    return [str(level).removesuffix(".0") for level in levels], codes


def covariates_of(cohort: Cohort) -> list[Covariate]:
    """Those that are known for anybody."""
    return [each for name in cohort.covariates if (each := _describe(cohort, name))]


def _describe(cohort: Cohort, name: str) -> Covariate | None:
    column = cohort.covariates[name]
    is_numeric = column.dtype.kind == "f"
    given = ~np.isnan(column) if is_numeric else column != ""
    if not given.any():
        return None
    column, speakers = column[given], cohort.speakers[given]
    counts = np.bincount(speakers, minlength=cohort.speakers.max() + 1)
    known, (kinds, codes) = counts > 0, levels_of(column)
    if is_numeric and len(kinds) > _MAX_CODED_LEVELS and name != cohort.site:
        means = np.bincount(speakers, column, len(counts)) / np.maximum(counts, 1)
        median, width = np.median(means[known]), _BAND * (float(means[known].std()) or 1.0)
        names = [f"up to {median:.4g}", f"over {median:.4g}"]
        bands = ((means - means[known].min()) // width).astype(np.intp)
        return Covariate(name, known, means, names, (means > median).astype(np.intp), bands, width)
    if len(kinds) > np.clip(known.sum() / 2, _MAX_CODED_LEVELS, _MAX_LEVELS):
        raise InputError(
            f"{name} has {len(kinds)} different values, too many to report as subgroups. "
            "Group them, or leave the column out with --exclude."
        )
    # A speaker with recordings of several kinds belongs to none of them alone.
    held = np.zeros((len(known), len(kinds)), bool)
    held[speakers, codes] = True
    codes = np.where(held.sum(axis=1) > 1, len(kinds), held.argmax(axis=1))
    codes = (used := np.unique(codes[known])).searchsorted(codes)
    return Covariate(name, known, None, [[*kinds, "mixed"][each] for each in used], codes, codes, 0)
