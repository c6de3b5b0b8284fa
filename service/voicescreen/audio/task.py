"""What a speaker can be asked to do, such as to read aloud."""

from collections.abc import Callable
from dataclasses import dataclass

from voicescreen.measure_entry import Measure


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the page shows to the person who records."""

    title: str
    instruction: str
    cue: str
    """Shown while recording."""
    seconds: int
    """When the recording stops by itself."""
    is_open_ended: bool = False
    """Whether the speaker stops it sooner."""
    passage: str | None = None


@dataclass(frozen=True, slots=True)
class Task:
    """Declared as `TASK` in a folder of `tasks/`, beside an `analysis.py` that defines `hear`."""

    name: str
    """Of the task, of its folder and of the shipped model that answers for it."""
    holds: str
    """Completes "The recording holds …"."""
    advice: str
    """Completes "Record again: …"."""
    rank: int
    """The lowest is offered first."""
    extractor: str
    """Changes whenever a measure is computed in another way."""
    measures: tuple[Measure, ...]
    candidates: tuple[str, ...]
    """What the shipped model may use. They are fixed before any fit."""
    prompt: Prompt


@dataclass(frozen=True, slots=True)
class Heard:
    """A task's `hear(sound)` returns this if the sound may hold the task, and None if not."""

    weight: float
    """Where several tasks are heard, the heaviest wins. A second of speech weighs 1."""
    measure: Callable[[], dict[str, float]]
    """Applies the task's gate, and measures."""
