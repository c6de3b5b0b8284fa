"""The steps from a file's bytes to its task and its measures."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np
import parselmouth

from voicescreen.audio import refusals, tasks
from voicescreen.audio.equipment import Equipment
from voicescreen.audio.heard import Heard, Measured
from voicescreen.audio.quality import Figure, Gate, Quality
from voicescreen.audio.refusals import refusal
from voicescreen.audio.sound.channels import Signal, distinct_signals
from voicescreen.audio.sound.clipping import check_clipping
from voicescreen.audio.sound.decode import RATE, decode
from voicescreen.audio.sound.frames import STEP_SECONDS, Sound
from voicescreen.audio.sound.noise import noise_floor_db
from voicescreen.audio.sound.speakers import Speakers
from voicescreen.audio.takes import excerpt_of
from voicescreen.audio.task import Task
from voicescreen.errors import InputError

_SHORTEST_SECONDS = 1.4

_DURATION = Figure("duration_s", "file's length", "s", refusals.TOO_SHORT)
_PEAK = Figure("peak_db", "peak", "dB of full scale", refusals.SILENCE)
_ANY_VOICE = Figure("voiced_s", "voiced time", "s", refusals.NO_VOICE)
_ENOUGH_VOICE = Figure("voiced_s", "voiced time", "s", refusals.TOO_LITTLE_VOICING)
_OVER_NOISE = Figure("over_noise_db", "sound's lead over steady noise", "dB", refusals.NOISY)

_ANALYSES = {name: import_module(f"{tasks.__name__}.{name}.analysis") for name in tasks.TASKS}


@dataclass(frozen=True, slots=True)
class _Voice:
    """A signal in which some task is heard."""

    signal: Signal
    heard: dict[str, Heard]
    gate: Gate


def analyse(data: bytes, wanted: Task | None) -> Measured:
    """What is heard never depends on what is wanted, so talk is not measured as a stand-in."""
    expected = [wanted] if wanted else list(tasks.TASKS.values())
    try:
        voice = _only_voice(distinct_signals(decode(data)), expected)
        heard, gate, signal = voice.heard, voice.gate, voice.signal
        task = tasks.TASKS[max(heard, key=lambda name: heard[name].weight)]
        if wanted and task is not wanted:
            why = refusals.two_tasks if wanted.name in heard else refusals.wrong_task
            raise refusal(why(task, wanted), wanted)
        measures, timeline = heard[task.name].measure(gate)
    except parselmouth.PraatError as error:
        raise refusal(refusals.NO_VOICE, *expected) from error
    # NaN, which is Praat's answer when it finds too few cycles, fails this comparison too.
    if not all(entry.lowest <= measures[entry.name] <= entry.highest for entry in task.measures):
        raise refusal(refusals.NO_VOICE, task)
    floor = round(noise_floor_db(signal.recorded), 1)
    return Measured(
        task.name,
        {entry.name: float(measures[entry.name]) for entry in task.measures},
        Equipment(signal.channel.recorded_hz, signal.channel.codec, floor),
        Quality(round(len(signal.recorded) / RATE, 3), gate.checks, gate.why_voices_unchecked),
        timeline,
        excerpt_of(signal.limited),
    )


def _only_voice(signals: list[Signal], expected: list[Task]) -> _Voice:
    """A voice counts even if the gate would refuse it, since it may be the one to screen."""
    voices, refused = [], []
    for signal in signals:
        try:
            voices.append(_listen(signal, expected))
        except InputError as error:
            refused.append(error.problems)
        if len(voices) > 1:
            raise refusal(refusals.VOICES_APART)
    if not voices:
        raise InputError.of(refused[0])
    return voices[0]


def _listen(signal: Signal, expected: list[Task]) -> _Voice:
    gate = Gate()
    gate.at_least(_DURATION, len(signal.recorded) / RATE, _SHORTEST_SECONDS, *expected)
    speakers = Speakers(signal.recorded)  # first, so that it works meanwhile
    # Six steps of a 16-bit sample.
    gate.at_least(_PEAK, 20 * np.log10(np.abs(signal.limited).max() + 1e-6), -74)
    sound = Sound.of(signal.recorded, signal.limited, speakers)
    voiced_seconds = sound.voiced.sum() * STEP_SECONDS
    gate.at_least(_ANY_VOICE, voiced_seconds, 0.2, *expected)
    if found := {name: heard for name, each in _ANALYSES.items() if (heard := each.hear(sound))}:
        return _Voice(signal, found, gate)
    # Each of these can disguise any task.
    check_clipping(gate, sound.loudest_voice())
    loud = np.quantile(sound.level_db[sound.voiced], 0.9)
    gate.at_least(_OVER_NOISE, loud - noise_floor_db(sound.recorded), 25)
    gate.at_least(_ENOUGH_VOICE, voiced_seconds, _SHORTEST_SECONDS, *expected)
    raise refusal(refusals.NO_TASK, *expected)
