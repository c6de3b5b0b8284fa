"""Users' text: quoting it, and matching names."""

import re
import reprlib
from collections.abc import Iterable

_PUNCTUATION = re.compile(r"[\W_]+")


def quoted(value: object) -> str:
    """Quote users' text in a message, cut short."""
    return repr(value[:60]) if isinstance(value, str) else reprlib.repr(value)


def listed(items: Iterable[object], most: int = 10) -> str:
    """The first few, and how many more there are."""
    texts = [*map(str, items)]
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def name_key(name: str) -> str:
    """Reduce a column name to what must match: its letters and digits, in lower case."""
    return _PUNCTUATION.sub("", name).casefold()
