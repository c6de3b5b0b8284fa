"""Every folder here is a task. Their analyses need Praat, so they are imported only on use."""

from importlib import import_module
from pkgutil import iter_modules

from voicescreen.audio.task import Task

_DECLARED: list[Task] = [
    import_module(f"{__name__}.{folder.name}").TASK for folder in iter_modules(__path__)
]

TASKS = {task.name: task for task in sorted(_DECLARED, key=lambda task: task.rank)}


def task_of(extractor: str | None) -> Task | None:
    """The task that an extractor measures, in this release or in another."""
    family = (extractor or "").partition("/")[0]
    return next((t for t in TASKS.values() if t.extractor.partition("/")[0] == family), None)
