"""What a cohort holds, and the roles that the user gives to columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from voicescreen.common.arrays import Floats, Indices
from voicescreen.common.languages import LANGUAGE, agreed_language
from voicescreen.common.text import listed
from voicescreen.errors import InputError
from voicescreen_training.statistics.speakers import speaker_means


@dataclass(frozen=True)
class Columns:
    """The roles that the user gave to columns, by name."""

    speaker: str
    label: str | None
    """None where the user has said that every speaker is healthy."""
    positive: str | None = None
    negative: str | None = None
    """The label of the healthy, which is needed where there are further groups."""
    features: Sequence[str] = ()
    exclude: Sequence[str] = ()
    covariates: Sequence[str] = ()
    time: str | None = None
    site: str | None = None
    allow: Sequence[str] = ()
    """Measures, or the speaker column, that the user vouches for, whatever they look like."""
    drop_incomplete: bool = False
    language: str | None = None
    """This and the rest are no columns: they say what all the rows hold, and how to measure it."""
    task: str | None = None
    jobs: int = -1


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
    ids: Sequence[str] = ()
    """The speakers, by code. Like `flow`, they never reach a model or its card."""
    speaker_column: str | None = None
    column_to_remember: str | None = None
    """The speaker column, unless it names recordings, as the Oxford table's does."""
    positive: str | None = None
    """The label's value that means disease, where that is known."""
    is_binary: bool = True
    site: str | None = None
    extractor: str | None = None
    languages: frozenset[str | None] = frozenset([None])
    """As the rows state them."""
    given_language: str | None = None
    vouched_for: frozenset[str] = frozenset()
    """The columns that the user allowed, whatever they look like."""
    flow: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=["row", "reason"]))
    """For every `row` of the table: `id`, `speaker`, `group`, and any `reason` to leave it."""
    others: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The `group`, `speaker` and `values` of those who are neither patients nor healthy."""
    notes: list[str] = field(default_factory=list)
    """What a reader of the results should know about the table."""

    @property
    def omissions(self) -> list[str]:
        """Sentences on the rows that are not in the cohort, and then the notes."""
        left = self.flow.drop_nulls("reason").group_by("reason", maintain_order=True)
        return [
            f"Left out, because {reason}: row{'s' * (len(rows) > 1)} {listed(rows['row'])}."
            for (reason,), rows in left
        ] + self.notes

    @property
    def language(self) -> str | None:
        """The one that all the speakers read in. A model is for one, so a mix is refused."""
        remedy = f"If the column is not meant for this, add --exclude {LANGUAGE}."
        try:
            found = {agreed_language(each, self.given_language) for each in self.languages}
        except InputError as error:
            raise InputError(f"In the column {LANGUAGE}: {error} {remedy}") from None
        if len(found) > 1:
            raise InputError(
                f"The column {LANGUAGE} holds {listed(sorted(e or 'gaps' for e in found))}, and a "
                f"model is for one language. Give each language its own table. {remedy}"
            )
        return found.pop()

    @property
    def speaker_labels(self) -> Floats:
        return speaker_means(self.target, self.speakers)

    @property
    def patients(self) -> int:
        return int(np.sum(self.speaker_labels == 1))

    @property
    def healthy(self) -> int:
        return int(np.sum(self.speaker_labels == 0))
