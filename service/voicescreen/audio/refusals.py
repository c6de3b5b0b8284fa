"""Why any recording can be refused, and what to do about it. A task's gate may add its own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from voicescreen.audio.formats import FORMAT_NAMES
from voicescreen.audio.task import Task
from voicescreen.errors import InputError, Problem


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    cause: str
    remedy: str = "Record again"

    def because(self, finding: str) -> Self:
        return replace(self, cause=f"{self.cause} {finding}")


UNREADABLE = Reason(
    "unreadable_audio",
    "The file is damaged, or holds no audio.",
    f"Record again, and save as {FORMAT_NAMES}",
)
NOT_AUDIO = replace(UNREADABLE, cause="The file is not audio in any format that is read.")
LOW_SAMPLE_RATE = Reason(
    "low_sample_rate",
    "The sample rate is too low to hold a voice.",
    "Record again at 8,000 Hz or more",
)
TOO_SHORT = Reason("too_short", "The recording is too short.")
SILENCE = Reason(
    "silence",
    "The recording is silent.",
    "Check that the right microphone is on, and record again about 10 cm from it",
)
NO_VOICE = Reason(
    "no_voice",
    "The recording holds noise or a whisper, but no clear voice.",
    "Record again in a quiet room, closer to the microphone",
)
TOO_LITTLE_VOICING = Reason("too_little_voicing", "The voice does not sound for long enough.")
NO_TASK = Reason(
    "not_a_held_vowel",
    "The sound is neither speech nor a held vowel. It may be music, or a voice lost in echo.",
    "Record again in a quiet room, close to the microphone",
)
NOISY = Reason(
    "too_noisy",
    "The background is too loud to tell the voice from it.",
    "Switch off fans and other machines, and record again closer to the microphone",
)
VOICES_APART = Reason(
    "several_voices",
    "The file's channels or tracks hold different voices, and nothing says whose to screen.",
    "Save the channel of the person to be screened as a file of its own, or record again",
)
CLIPPED = Reason(
    "clipped",
    "The recording is too loud for the microphone, which distorts it.",
    "Record again further from the microphone, or with a lower input level",
)


def unsupported(name: str) -> Reason:
    return Reason(
        "unsupported_format",
        f"The file's format is {name}, which is not read.",
        f"Convert the recording to {FORMAT_NAMES}",
    )


def wrong_task(heard: Task, wanted: Task) -> Reason:
    return Reason(
        "wrong_task",
        f"The recording holds {heard.holds}, where {wanted.holds} was asked for.",
        f"Choose the model or task {heard.name!r} for it, or record again",
    )


def two_tasks(heard: Task, wanted: Task) -> Reason:
    return Reason(
        "mixed_tasks",
        f"The recording holds {heard.holds} as well as {wanted.holds}, which may be an examiner's.",
        "Cut it so that it holds one task, or record again",
    )


def refusal(reason: Reason, *tasks: Task, facts: Mapping[str, object] | None = None) -> InputError:
    """The error to raise, with how to perform each of `tasks`."""
    how = ": " + ", or ".join(task.advice for task in tasks) if tasks else ""
    message = f"{reason.cause} {reason.remedy}{how}."
    return InputError.of([Problem(reason.code, message, context=facts)])
