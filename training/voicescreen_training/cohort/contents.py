"""What a cohort holds, and the roles that the user gives to columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicescreen.common.arrays import Floats, Indices
from voicescreen_training.statistics.speakers import speaker_means


@dataclass(frozen=True)
class Columns:
    """The roles that the user gave to columns, by name."""

    speaker: str
    label: str | None
    """Without one, every speaker is taken as healthy."""
    positive: str | None = None
    features: Sequence[str] = ()
    exclude: Sequence[str] = ()
    covariates: Sequence[str] = ()
    time: str | None = None
    site: str | None = None
    allow: Sequence[str] = ()
    """Measures, or the speaker column, that the user vouches for, whatever they look like."""
    drop_incomplete: bool = False


@dataclass(frozen=True)
class Identities:
    """For messages and predictions alone. They never reach a model or its card."""

    speakers: Sequence[str] = ()
    """By code."""
    rows: Sequence[int] = ()
    recordings: Sequence[str | None] = ()


@dataclass(frozen=True)
class Cohort:
    features: list[str]
    values: Floats
    speakers: Indices
    target: Floats
    label: str | None
    covariates: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Numbers or text, with NaN or "" where a value is missing."""
    time: Floats | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    sha256: str = ""
    source: str = ""
    identities: Identities = Identities()
    speaker_column: str | None = None
    column_to_remember: str | None = None
    """The speaker column, unless it names recordings, as the Oxford table's does."""
    positive: str | None = None
    """The label's value that means disease, where that is known."""
    is_binary: bool = True
    site: str | None = None
    extractor: str | None = None
    vouched_for: frozenset[str] = frozenset()
    """The columns that the user allowed, whatever they look like."""
    omissions: Sequence[str] = ()
    """Sentences that count the rows and recordings which are not in the cohort."""

    @property
    def speaker_labels(self) -> Floats:
        return speaker_means(self.target, self.speakers)

    @property
    def patients(self) -> int:
        return int(np.sum(self.speaker_labels == 1))

    @property
    def healthy(self) -> int:
        return int(np.sum(self.speaker_labels == 0))
