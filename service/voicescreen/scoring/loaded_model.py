"""A loaded model: it checks, scores and answers, and knows nothing of files or HTTP."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from voicescreen.audio.task import Task
from voicescreen.audio.tasks import TASKS, task_of
from voicescreen.errors import InputError
from voicescreen.model_file import ModelFile
from voicescreen.results import Options
from voicescreen.scoring.answers import Answer, AnswerWriter
from voicescreen.scoring.scorer import Scorer
from voicescreen.scoring.tally import Tally

Recording = tuple[str | None, list[float], int]
"""Its id, its measures and the doubts about it."""


class LoadedModel(Scorer):
    def __init__(self, name: str, spec: ModelFile, version: str) -> None:
        super().__init__(name, spec, version)
        self.writer = AnswerWriter(self)
        self.task = task_of(spec.extractor)

    @property
    def why_not_audio(self) -> str | None:
        """Why this model cannot screen what this release measures from audio, if it cannot."""
        remedy = "Choose an audio model, or fit one on the output of `voicescreen measure`."
        if self.spec.extractor is None:
            return f"The model {self.name} was not fitted on voicescreen's audio measures. {remedy}"
        if self.task is None or self.task.extractor != self.spec.extractor:
            ours = " and ".join(task.extractor for task in TASKS.values())
            return (
                f"The model {self.name} takes measures from {self.spec.extractor}, and this "
                f"release measures with {ours}. {remedy}"
            )
        if absent := sorted({*self.features} - {measure.name for measure in self.task.measures}):
            needs = ", ".join(absent)
            return f"The model {self.name} needs {needs}, which audio cannot give. {remedy}"
        return None

    def audio_task(self) -> Task:
        """The task whose audio it takes. Raises `InputError` if it takes none."""
        if refusal := self.why_not_audio:
            raise InputError(refusal)
        assert self.task
        return self.task

    def read(self, measures: Mapping[str, object], options: Options) -> Recording:
        identifier, numbers, language, voices = self.inputs.read(measures)
        return identifier, numbers, self.doubts(options, language, voices)

    def answer_each(
        self, recordings: Sequence[Recording], options: Options, tally: Tally | None
    ) -> list[Answer | InputError]:
        """Answer recordings from `read`. A faulty one gets its error, and costs no other."""
        values = np.array([each[1] for each in recordings])
        problems = self.inputs.check(values)
        if problems:
            values = np.delete(values, list(problems), axis=0)
        usable = [each for row, each in enumerate(recordings) if row not in problems]
        identities = [{"id": each[0]} for each in usable]
        doubts = np.array([each[2] for each in usable], np.intp) if self.can_doubt else None
        scores = self.score(values, options, doubts=doubts)
        if tally:
            tally.add_scores(self, scores, problems)
        answers = iter(self.writer.write(scores, options, identities))
        return [
            InputError.of(problems[row]) if row in problems else next(answers)
            for row in range(len(recordings))
        ]

    def answer_one(self, recording: Recording, options: Options, tally: Tally | None) -> Answer:
        """Answer one recording, or raise its `InputError`."""
        [outcome] = self.answer_each([recording], options, tally)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    @cached_property
    def _serialised(self) -> str:
        return self.spec.model_dump_json()

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to worker processes as plain data, and build the tables once in each."""
        return _restore, (type(self), self.name, self._serialised, self.version)


@lru_cache(maxsize=32)
def _restore(kind: type[LoadedModel], name: str, serialised: str, version: str) -> LoadedModel:
    return kind(name, ModelFile.model_validate_json(serialised), version)
