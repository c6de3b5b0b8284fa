"""What any test on speakers needs of a cohort."""

import numpy as np

from voicescreen.common.arrays import significant_digits
from voicescreen.common.text import listed, quoted
from voicescreen.errors import InputError
from voicescreen_training.cohort.contents import Cohort

_PAST_CHANCE = 15  # significant digits in a whole row


def check_speakers(cohort: Cohort) -> None:
    """Each speaker has one yes/no label, and recordings of their own."""
    if not cohort.is_binary:
        raise InputError(
            f"{cohort.label} holds {len(np.unique(cohort.target))} different numbers, but this "
            "needs a yes/no label. Correct it, name two groups with --positive and --negative, or "
            "use `voicescreen-train audit` for a number."
        )
    ids = cohort.ids
    if mixed := np.flatnonzero(cohort.speaker_labels % 1).tolist():
        raise InputError(
            f"Speaker {listed(quoted(ids[code]) for code in mixed)} has recordings with both "
            f"labels. Correct {cohort.label}, or give different people different ids."
        )
    if cohort.speaker_column in cohort.vouched_for:
        return
    _, firsts, alike = np.unique(cohort.values, axis=0, return_index=True, return_inverse=True)
    copies = [
        " and ".join(quoted(ids[cohort.speakers[each]]) for each in (firsts[alike[row]], row))
        for row in np.flatnonzero(cohort.speakers != cohort.speakers[firsts[alike]])
        if sum(map(significant_digits, cohort.values[row])) >= _PAST_CHANCE
    ]
    if copies:
        raise InputError(
            f"The same recording stands under two speakers: {listed(dict.fromkeys(copies))}. "
            "Give one person one id, or remove the copy."
        )
