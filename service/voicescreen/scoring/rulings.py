"""Which call the evidence has earned. This is the one rule, for every model and interface.

`refer` needs a false-alarm rate that was measured in the speaker's language, and `clear` needs
patients tested in it too.
"""

from typing import NamedTuple

from voicescreen.model_file import ModelFile
from voicescreen.results import Call, NoCallReason

# The doubts about a recording, which add up. With 1 for a risk that reaches the threshold, their
# sum is the place of its ruling.
OTHER_LANGUAGE, UNCHECKED_VOICES = 2, 4
RULINGS = 8


class Ruling(NamedTuple):
    call: Call
    reason: NoCallReason | None


def rulings_of(spec: ModelFile) -> list[Ruling]:
    def ruling(place: int) -> Ruling:
        reaches_threshold = place % 2
        reasons: dict[NoCallReason, object] = {
            "chance": not spec.evidence.beats_chance,
            "language": place & OTHER_LANGUAGE,
            "voices_unchecked": place & UNCHECKED_VOICES,
            "no_patients_tested": not (reaches_threshold or spec.has_met_patients),
        }
        if reason := next((name for name, holds in reasons.items() if holds), None):
            return Ruling("inconclusive", reason)
        return Ruling("refer" if reaches_threshold else "clear", None)

    return [*map(ruling, range(RULINGS))]
