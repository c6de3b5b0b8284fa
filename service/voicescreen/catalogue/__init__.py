"""The one catalogue of known measures, and the rule by which names match."""

import re

from voicescreen.audio.tasks import TASKS
from voicescreen.catalogue.oxford import OXFORD
from voicescreen.measure_entry import Measure

__all__ = ["OXFORD", "Measure", "describe", "name_key"]

_PUNCTUATION = re.compile(r"[\W_]+")


def name_key(name: str) -> str:
    """Reduce a column name to what must match: its letters and digits, in lower case."""
    return _PUNCTUATION.sub("", name).casefold()


_BY_KEY = {
    name_key(spelling): measure
    for measures in (OXFORD, *(task.measures for task in TASKS.values()))
    for measure in measures
    for spelling in (measure.name, *measure.spellings)
}


def describe(name: str, minimum: float, maximum: float) -> Measure | None:
    """Find the entry for a column that ranged from `minimum` to `maximum` in training.

    A column that leaves the entry's possible range is another measure, or another unit, under
    the same name. The entry does not apply to it.
    """
    measure = _BY_KEY.get(name_key(name))
    if measure and measure.lowest <= minimum and maximum <= measure.highest:
        return measure
    return None
