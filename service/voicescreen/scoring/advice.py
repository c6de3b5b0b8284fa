"""What to say to someone who has sent the wrong kind of thing."""

import re

from voicescreen.errors import InputError, Problem

BARE_NUMBERS = (
    "Numbers without names cannot be matched to measures. Put each measure's name above its "
    'value or, in JSON, give an object such as {"spread1": -4.8, "PPE": 0.28}.'
)

_PRAAT = re.compile(r"(?im)^\s*(jitter \(local\)|shimmer \(local\)|median pitch):")


def refuse_praat_report(text: str) -> None:
    if _PRAAT.search(text):
        message = (
            "This is a voice report from Praat. No model takes its measures, because measures that "
            "share a name differ between programs. Screen the recording itself, as an audio file."
        )
        raise InputError.of([Problem("praat_report", message)])


def refuse_bare_numbers(content: object) -> None:
    """For parsed JSON: a list of numbers, or a list of such lists."""
    first = content
    while isinstance(first, list) and first:
        first = first[0]
    is_records = isinstance(content, list) and any(isinstance(each, dict) for each in content)
    if isinstance(first, int | float) and not is_records:
        raise InputError.of([Problem("unnamed_numbers", BARE_NUMBERS)])
