"""Measures from an audio file. Importing this needs no optional library."""

from collections.abc import Mapping
from dataclasses import dataclass

from voicescreen.audio.equipment import Equipment
from voicescreen.audio.installation import load_libraries, why_not_installed
from voicescreen.audio.limits import MAX_BYTES, MAX_SECONDS
from voicescreen.audio.task import Task
from voicescreen.audio.tasks import TASKS
from voicescreen.common.text import listed
from voicescreen.errors import InputError, Problem

__all__ = [
    "MAX_BYTES",
    "MAX_SECONDS",
    "TASKS",
    "Measured",
    "Task",
    "hear",
    "load_libraries",
    "measure",
    "one_task",
    "why_not_installed",
]


@dataclass(frozen=True, slots=True)
class Measured:
    task: str
    measures: dict[str, float]
    equipment: Equipment


def measure(data: bytes, task: str | None = None) -> dict[str, float]:
    """Measure the reading or the held vowel in an audio file, or only the `task` that is named.

    The keys are the names of that task's measures, in order. A recording that cannot be used
    raises `InputError` with advice on recording again, or `TooLargeError` past a limit.
    """
    return hear(data, task).measures


def hear(data: bytes, task: str | None = None) -> Measured:
    """As `measure`, and also say which task the file holds, and how it was recorded."""
    if task is not None and task not in TASKS:
        raise InputError(f"There is no task {task!r}. Choose one of {', '.join(TASKS)}.")
    load_libraries()
    from voicescreen.audio.hearing import analyse

    return Measured(*analyse(data, TASKS[task] if task else None))


def one_task(names_by_task: Mapping[str, list[str]], remedy: str) -> Task:
    """The task that all the named recordings hold. Their measures differ, so a mix is refused."""
    if len(names_by_task) > 1:
        kinds = "; ".join(
            f"{TASKS[task].holds} in {listed(names, 3)}" for task, names in names_by_task.items()
        )
        message = f"The recordings are a mix of tasks: {kinds}. {remedy}"
        raise InputError.of([Problem("mixed_tasks", message)])
    return TASKS[next(iter(names_by_task))]
