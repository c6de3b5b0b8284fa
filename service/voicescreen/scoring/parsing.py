"""JSON, read in one way for one recording and for many."""

from typing import Any

from jiter import from_json

from voicescreen.errors import InputError, Problem
from voicescreen.scoring.advice import refuse_bare_numbers, refuse_praat_report


def parse_json(data: bytes) -> Any:
    try:
        # NaN and Infinity are parsed, so that the refusal can name their field.
        content = from_json(data, allow_inf_nan=True, catch_duplicate_keys=True)
    except ValueError as error:
        cause = str(error)
        if cause.startswith("Detected duplicate key"):
            message = f"The JSON is ambiguous: it has a {cause[9:160]}. Give each name once."
            raise InputError.of([Problem("ambiguous", message)]) from None
        refuse_praat_report(data[:4096].decode(errors="replace"))
        message = f"This is not valid JSON: {cause}. Give an object of measures by name."
        raise InputError.of([Problem("json_invalid", message)]) from None
    if not isinstance(content, dict):
        refuse_bare_numbers(content)
    return content
