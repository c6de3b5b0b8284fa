"""The steps from a file's bytes to its task and its measures."""

from importlib import import_module

import numpy as np
import parselmouth

from voicescreen.audio import refusals, tasks
from voicescreen.audio.equipment import Equipment
from voicescreen.audio.refusals import refusal
from voicescreen.audio.sound.band import strongest_channel
from voicescreen.audio.sound.clipping import is_clipped
from voicescreen.audio.sound.decode import RATE, Decoded, decode
from voicescreen.audio.sound.frames import Sound, frames_in
from voicescreen.audio.sound.noise import noise_floor_db
from voicescreen.audio.task import Heard, Task

_SHORTEST_SECONDS = 1.4
_LEAST_VOICED_SECONDS = 0.2
_SILENT_PEAK = 2e-4  # Six steps of a 16-bit sample.

_ANALYSES = {name: import_module(f"{tasks.__name__}.{name}.analysis") for name in tasks.TASKS}


def analyse(data: bytes, wanted: Task | None) -> tuple[str, dict[str, float], Equipment]:
    """What is heard never depends on what is wanted, so talk is not measured as a stand-in."""
    expected = [wanted] if wanted else list(tasks.TASKS.values())
    decoded = decode(data)
    try:
        sound = _sound_in(decoded, expected)
        heard = _hear(sound, expected)
        task = tasks.TASKS[max(heard, key=lambda name: heard[name].weight)]
        if wanted and task is not wanted:
            why = refusals.two_tasks if wanted.name in heard else refusals.wrong_task
            raise refusal(why(task, wanted), wanted)
        measures = heard[task.name].measure()
    except parselmouth.PraatError as error:
        raise refusal(refusals.NO_VOICE, *expected) from error
    # NaN, which is Praat's answer when it finds too few cycles, fails this comparison too.
    if not all(entry.lowest <= measures[entry.name] <= entry.highest for entry in task.measures):
        raise refusal(refusals.NO_VOICE, task)
    return (
        task.name,
        {entry.name: float(measures[entry.name]) for entry in task.measures},
        Equipment(decoded.recorded_hz, decoded.codec, round(noise_floor_db(sound.recorded), 1)),
    )


def _sound_in(decoded: Decoded, expected: list[Task]) -> Sound:
    if decoded.samples.shape[1] < _SHORTEST_SECONDS * RATE:
        raise refusal(refusals.TOO_SHORT, *expected)
    recorded, limited = strongest_channel(decoded.samples)
    if np.abs(limited).max() < _SILENT_PEAK:
        raise refusal(refusals.SILENCE)
    sound = Sound.of(recorded, limited)
    if sound.voiced.sum() < frames_in(_LEAST_VOICED_SECONDS):
        raise refusal(refusals.NO_VOICE, *expected)
    return sound


def _hear(sound: Sound, expected: list[Task]) -> dict[str, Heard]:
    found = {name: heard for name, each in _ANALYSES.items() if (heard := each.hear(sound))}
    if found:
        return found
    if is_clipped(sound.loudest_voice()):  # which can disguise any task
        raise refusal(refusals.CLIPPED)
    is_brief = sound.voiced.sum() < frames_in(_SHORTEST_SECONDS)
    raise refusal(refusals.TOO_LITTLE_VOICING if is_brief else refusals.NO_TASK, *expected)
