"""Languages, as the user states them. Nothing here detects one."""

import re

from voicescreen.common.text import quoted
from voicescreen.errors import InputError, Problem

LANGUAGE = "language"
"""The name of the option, and of a table's column."""

_CODE = re.compile(r"([a-z]{2})([-_][a-z0-9]{2,4})?")  # a region, as in en-GB, makes no difference
_NAMES = {"en": "English", "it": "Italian"}


def language_code(stated: object) -> str | None:
    """The ISO 639-1 code in lower case, or None where nothing is stated."""
    text = "" if stated is None else str(stated).strip().lower()
    if not text:
        return None
    if not (found := _CODE.fullmatch(text)):
        message = (
            f"The language is given as {quoted(stated)}. Give its two-letter ISO 639-1 code, such "
            "as it for Italian or en for English."
        )
        raise InputError.of([Problem("invalid_language", message, LANGUAGE)])
    return found[1]


def agreed_language(in_row: object, for_all: str | None) -> str | None:
    """What a row's own cell and the option for every row say together."""
    code = language_code(in_row)
    if code and for_all and code != for_all:
        message = (
            f"The recording's own language is {code}, but {for_all} was given for all. Correct "
            "it, or leave the option out."
        )
        raise InputError.of([Problem("conflicting_language", message, LANGUAGE)])
    return code or for_all


def language_name(code: str) -> str:
    return _NAMES.get(code, f"the language {code}")
