"""What comes of listening to a recording."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voicescreen.audio.equipment import Equipment
from voicescreen.audio.quality import OTHER_VOICES, UNCHECKED, Gate, Quality
from voicescreen.common.arrays import Floats
from voicescreen.errors import InputError


@dataclass(frozen=True, slots=True)
class Timeline:
    """What was measured, in seconds from the start of the file."""

    start: float
    end: float
    pauses: list[tuple[float, float]]
    """Each one's start and end."""
    pitch: list[tuple[float, float]]
    """A time and a pitch in Hz, for each frame whose pitch was measured."""

    @classmethod
    def of(cls, start: float, end: float, pauses: ArrayLike, times: Floats, hertz: Floats) -> Self:
        return cls(
            round(float(start), 3),
            round(float(end), 3),
            [*map(tuple, np.round(np.asarray(pauses), 3).tolist())],
            [*zip(times.round(3).tolist(), hertz.round(1).tolist(), strict=True)],
        )


@dataclass(frozen=True, slots=True)
class Heard:
    """A task's `hear(sound)` returns this if the sound may hold the task, and None if not."""

    weight: float
    """Where several tasks are heard, the heaviest wins. A second of speech weighs 1."""
    measure: Callable[[Gate], tuple[dict[str, float], Timeline]]
    """Passes the sound through the task's gate, and measures it."""


@dataclass(frozen=True, slots=True)
class Measured:
    task: str
    measures: dict[str, float]
    equipment: Equipment
    quality: Quality
    timeline: Timeline = field(repr=False)
    excerpt: NDArray[np.int8] = field(repr=False, compare=False)
    """A few seconds of the wave, by which to know the same take in another file."""

    @property
    def voices(self) -> str | None:
        """How a table says what was found of other voices. None where a task does not ask."""
        if self.quality.why_voices_unchecked:
            return UNCHECKED
        return "one" if any(each.name == OTHER_VOICES for each in self.quality.checks) else None


Outcome = Measured | InputError
