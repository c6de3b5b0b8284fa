"""Which of several models answers: the first that takes these measures in this language."""

from collections.abc import Iterable, Sequence

from voicescreen.audio.tasks import task_of
from voicescreen.errors import InputError, Problem
from voicescreen.scoring.loaded_model import LoadedModel


def choose_model(
    models: Sequence[LoadedModel], extractor: object, languages: Iterable[str | None]
) -> LoadedModel:
    """Where none fits, the nearest is returned, and it then says why it makes no call."""
    able = [model for model in models if model.spec.extractor == extractor]
    fitting = (
        next((model for model in able if model.spec.language in (None, language)), None)
        for language in dict.fromkeys(languages)
    )
    chosen = [*dict.fromkeys(filter(None, fitting))]
    if len(chosen) > 1:
        names = " and ".join(f"{each.name} for {each.spec.language or 'others'}" for each in chosen)
        message = (
            f"The recordings are in several languages, and each has its own model: {names}. "
            "Screen each language apart, or name one model, which makes calls in its own alone."
        )
        raise InputError.of([Problem("mixed_languages", message, "language")])
    same_task = [model for model in models if model.task is task_of(str(extractor))]
    return (chosen or able or same_task or models)[0]
