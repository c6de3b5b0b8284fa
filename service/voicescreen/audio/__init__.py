"""Measures from an audio file. Importing this needs no optional library."""

from collections import defaultdict
from collections.abc import Sequence

from voicescreen.audio.heard import Measured, Outcome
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
    "Outcome",
    "Task",
    "hear",
    "load_libraries",
    "measure",
    "one_task",
    "outcome_of",
    "why_not_installed",
]


def measure(data: bytes, task: str | None = None) -> dict[str, float]:
    """Measure the reading or the held vowel in an audio file, or only the `task` that is named.

    The keys are the names of that task's measures, in order. A recording that cannot be used
    raises `InputError` with advice on recording again, or `TooLargeError` past a limit.
    """
    return hear(data, task).measures


def hear(data: bytes, task: str | None = None) -> Measured:
    """As `measure`, with the task, the equipment, the quality and the timeline."""
    if task is not None and task not in TASKS:
        raise InputError(f"There is no task {task!r}. Choose one of {', '.join(TASKS)}.")
    load_libraries()
    from voicescreen.audio.hearing import analyse

    return analyse(data, TASKS[task] if task else None)


def outcome_of(data: bytes, task: str | None) -> Outcome:
    """As `hear`, for one of many files: a refusal is returned, and costs no other file."""
    try:
        return hear(data, task)
    except InputError as error:
        return type(error)(str(error), error.problems)  # its traceback holds the whole recording


def one_task(outcomes: Sequence[Outcome], names: Sequence[str], remedy: str) -> Task:
    """The task that all the usable recordings hold. Their measures differ, so a mix is refused."""
    names_by_task = defaultdict(list)
    for outcome, name in zip(outcomes, names, strict=True):
        if isinstance(outcome, Measured):
            names_by_task[outcome.task].append(name)
    if len(names_by_task) > 1:
        kinds = "; ".join(
            f"{TASKS[task].holds} in {listed(names, 3)}" for task, names in names_by_task.items()
        )
        message = f"The recordings are a mix of tasks: {kinds}. {remedy}"
        raise InputError.of([Problem("mixed_tasks", message)])
    return TASKS[next(iter(names_by_task))]
