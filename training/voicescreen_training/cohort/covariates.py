"""Age, sex, site, equipment and the like, as they describe each speaker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Flags, Floats, Indices
from voicescreen.errors import InputError
from voicescreen_training.cohort.contents import Cohort
from voicescreen_training.statistics.speakers import speaker_means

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
    described = (_describe(cohort, name) for name in cohort.covariates)
    return [each for each in described if each]


def _describe(cohort: Cohort, name: str) -> Covariate | None:
    column = cohort.covariates[name]
    is_numeric = column.dtype.kind == "f"
    given = ~np.isnan(column) if is_numeric else column != ""
    if not given.any():
        return None
    column, speakers = column[given], cohort.speakers[given]
    present = np.unique(speakers)
    known = np.isin(np.arange(cohort.speakers.max() + 1), present)

    def for_all(values: NDArray[Any]) -> NDArray[Any]:
        result = np.zeros(len(known), values.dtype)
        result[known] = values
        return result

    distinct = len(np.unique(column))
    if is_numeric and distinct > _MAX_CODED_LEVELS and name != cohort.site:
        means = speaker_means(column, speakers)
        median, width = np.median(means), _BAND * (float(means.std()) or 1.0)
        return Covariate(
            name,
            known,
            for_all(means),
            subgroup_names=[f"up to {median:.4g}", f"over {median:.4g}"],
            subgroups=for_all((means > median).astype(np.intp)),
            bands=for_all(((means - means.min()) // width).astype(np.intp)),
            band_width=width,
        )
    if distinct > np.clip(len(present) / 2, _MAX_CODED_LEVELS, _MAX_LEVELS):
        raise InputError(
            f"{name} has {distinct} different values, too many to report as subgroups. "
            "Group them, or leave the column out with --exclude."
        )
    # A speaker with recordings of several kinds belongs to none of them alone.
    kinds, codes = levels_of(column)
    held = np.zeros((len(known), len(kinds)), bool)
    held[speakers, codes] = True
    codes = np.where(held.sum(axis=1) > 1, len(kinds), held.argmax(axis=1))[known]
    used, codes = np.unique(codes, return_inverse=True)
    levels = [[*kinds, "mixed"][each] for each in used]
    return Covariate(name, known, None, levels, for_all(codes), for_all(codes), 0)
