"""The one catalogue of known measures."""

from voicescreen.audio.tasks import TASKS
from voicescreen.catalogue.oxford import OXFORD
from voicescreen.common.text import name_key
from voicescreen.measure_entry import Measure

__all__ = ["OXFORD", "Measure", "describe", "look_up"]

_BY_KEY = {
    name_key(spelling): measure
    for measures in (OXFORD, *(task.measures for task in TASKS.values()))
    for measure in measures
    for spelling in (measure.name, *measure.spellings)
}


def look_up(name: str) -> Measure | None:
    return _BY_KEY.get(name_key(name))


def describe(name: str, minimum: float, maximum: float) -> Measure | None:
    """Find the entry for a column that ranged from `minimum` to `maximum` in training.

    A column that leaves the entry's possible range is another measure, or another unit, under
    the same name. The entry does not apply to it.
    """
    measure = look_up(name)
    if measure and measure.lowest <= minimum and maximum <= measure.highest:
        return measure
    return None
