"""Users' text: quoting it, and matching names."""

import re
import reprlib

_PUNCTUATION = re.compile(r"[\W_]+")


def quoted(value: object) -> str:
    """Quote users' text in a message, cut short."""
    return repr(value[:60]) if isinstance(value, str) else reprlib.repr(value)


def name_key(name: str) -> str:
    """Reduce a column name to what must match: its letters and digits, in lower case."""
    return _PUNCTUATION.sub("", name).casefold()
