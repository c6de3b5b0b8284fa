"""What a speaker can be asked to do, such as to read aloud."""

from dataclasses import dataclass, field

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
    """The English one of `passages`."""
    passages: dict[str, str] = field(default_factory=dict)
    """A text to read, by language."""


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
