"""Scoring together the single requests that arrive together.

Nothing waits for company and nothing is kept: whatever came in during one turn of the event loop
is scored in the next, as one array. numpy's cost is mostly per call, so under load it is shared.
"""

import asyncio
from collections.abc import Callable

import orjson

from voicescreen.errors import InputError
from voicescreen.http.queries import SingleQuery
from voicescreen.scoring.loaded_model import LoadedModel, Recording
from voicescreen.scoring.tally import Tally

_Waiting = list[tuple[Recording, "asyncio.Future[bytes]"]]


class Coalescer:
    def __init__(self, model: LoadedModel, count: Callable[[Tally], None]) -> None:
        self._model, self._count = model, count
        self._waiting: dict[int, _Waiting] = {}

    def answer(self, recording: Recording, options: SingleQuery) -> "asyncio.Future[bytes]":
        loop = asyncio.get_running_loop()
        # By identity, since a query is parsed once and hashing it costs as much as reading a body.
        waiting = self._waiting.get(id(options))
        if waiting is None:
            waiting = self._waiting[id(options)] = []
            loop.call_soon(self._score, options)
        future: asyncio.Future[bytes] = loop.create_future()
        waiting.append((recording, future))
        return future

    def _score(self, options: SingleQuery) -> None:
        waiting = [each for each in self._waiting.pop(id(options)) if not each[1].cancelled()]
        if not waiting:
            return
        try:
            tally = Tally(self._model.name) if options.count else None
            outcomes = self._model.answer_each([each for each, _ in waiting], options, tally)
            if tally:
                self._count(tally)
            for (_, future), outcome in zip(waiting, outcomes, strict=True):
                if isinstance(outcome, InputError):
                    future.set_exception(outcome)
                else:
                    future.set_result(orjson.dumps(outcome))
        except Exception as error:  # a fault here must not leave requests waiting for ever
            for _, future in waiting:
                if not future.done():
                    future.set_exception(error)
