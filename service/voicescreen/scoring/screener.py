"""A loaded model: it checks, scores and answers, and knows nothing of files or HTTP."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from voicescreen.errors import InputError
from voicescreen.model_file import ModelFile
from voicescreen.results import Options
from voicescreen.scoring.answers import Answer, AnswerWriter
from voicescreen.scoring.scorer import Scorer

Recording = tuple[str | None, list[float]]


class Screener(Scorer):
    def __init__(self, name: str, spec: ModelFile, version: str) -> None:
        super().__init__(name, spec, version)
        self.writer = AnswerWriter(self)
        self._serialised = spec.model_dump_json()

    def answer_each(
        self, recordings: Sequence[Recording], options: Options
    ) -> list[Answer | InputError]:
        """Answer recordings from `inputs.read`. A faulty one gets its error, and costs no other."""
        values = np.array([numbers for _, numbers in recordings])
        problems = self.inputs.check(values)
        if problems:
            values = np.delete(values, list(problems), axis=0)
        heads = [{"id": each[0]} for row, each in enumerate(recordings) if row not in problems]
        answers = iter(self.writer.write(self.score(values, options), options, heads))
        return [
            InputError.of(problems[row]) if row in problems else next(answers)
            for row in range(len(recordings))
        ]

    def answer(self, recording: Recording, options: Options) -> Answer:
        [outcome] = self.answer_each([recording], options)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to worker processes as plain data, and build the tables once in each."""
        return _restore, (type(self), self.name, self._serialised, self.version)


@lru_cache(maxsize=32)
def _restore(kind: type[Screener], name: str, serialised: str, version: str) -> Screener:
    return kind(name, ModelFile.model_validate_json(serialised), version)
