"""The 22 measures of the Oxford table (Little et al., 2009).

Each ratio's upper bound lies above every value in the Oxford, telemonitoring and Sakar tables,
and below the smallest Oxford value written as a percentage, so the two cannot be confused.
The spellings that end in .1 are those of the publisher's own package, ucimlrepo.
"""

from functools import partial

from voicescreen.measure_entry import Measure

_measure = partial(Measure, zero_is_missing=True)
_pitch = partial(_measure, unit="Hz", family="pitch", lowest=25, highest=2000)
_ratio = partial(
    _measure, unit="fraction (0.01 is 1%)", lowest=0, wrong_units=(("a percentage", 0.01),)
)
_jitter = partial(_ratio, family="jitter")
_shimmer = partial(_ratio, family="shimmer")
_index = partial(_measure, unit="no unit")

OXFORD: tuple[Measure, ...] = (
    _pitch("MDVP:Fo(Hz)", "average pitch", "Mean rate at which the vocal folds vibrate.",
           spellings=("MDVP:Fo", "MDVP:F0(Hz)")),
    _pitch("MDVP:Fhi(Hz)", "highest pitch", "Highest pitch reached during the vowel.",
           spellings=("MDVP:Fhi",)),
    _pitch("MDVP:Flo(Hz)", "lowest pitch", "Lowest pitch reached during the vowel.",
           spellings=("MDVP:Flo",), not_above="MDVP:Fhi(Hz)"),
    _jitter("MDVP:Jitter(%)", "jitter",
            "Change in length from one voice cycle to the next. A fraction, despite its name.",
            highest=0.15, spellings=("Jitter(%)", "MDVP Jitter percent", "MDVP Jitter pct")),
    _measure("MDVP:Jitter(Abs)", "absolute jitter",
             "Change in length from one voice cycle to the next, as a time.",
             "seconds", "jitter", 0, 0.002, spellings=("Jitter(Abs)", "MDVP:Jitter.1"),
             wrong_units=(("milliseconds", 1e-3), ("microseconds", 1e-6))),
    _jitter("MDVP:RAP", "3-cycle jitter",
            "How far a cycle's length lies from the mean of three neighbouring cycles.",
            highest=0.065, spellings=("Jitter:RAP",)),
    _jitter("MDVP:PPQ", "5-cycle jitter",
            "How far a cycle's length lies from the mean of five neighbouring cycles.",
            highest=0.09, spellings=("Jitter:PPQ5",)),
    _jitter("Jitter:DDP", "change in jitter",
            "Difference between successive changes in cycle length; three times MDVP:RAP.",
            highest=0.195),
    _shimmer("MDVP:Shimmer", "shimmer", "Change in strength from one voice cycle to the next.",
             highest=0.6, spellings=("Shimmer",)),
    _measure("MDVP:Shimmer(dB)", "shimmer in decibels",
             "Change in strength from one voice cycle to the next, as a level.",
             "dB", "shimmer", 0, 6, spellings=("Shimmer(dB)", "MDVP:Shimmer.1")),
    _shimmer("Shimmer:APQ3", "3-cycle shimmer",
             "How far a cycle's strength lies from the mean of three neighbouring cycles.",
             highest=0.4),
    _shimmer("Shimmer:APQ5", "5-cycle shimmer",
             "How far a cycle's strength lies from the mean of five neighbouring cycles.",
             highest=0.5),
    _shimmer("MDVP:APQ", "11-cycle shimmer",
             "How far a cycle's strength lies from the mean of eleven neighbouring cycles.",
             highest=0.65, spellings=("Shimmer:APQ11",)),
    _shimmer("Shimmer:DDA", "change in shimmer",
             "Difference between successive changes in cycle strength; three times Shimmer:APQ3.",
             highest=1.2),
    _measure("NHR", "noise share", "Noise relative to the tone of the voice. Higher is hoarser.",
             "ratio", "noise", 0, 5),
    _measure("HNR", "voice clarity", "The tone of the voice relative to noise. Lower is hoarser.",
             "dB", "noise", -10, 60),
    _index("RPDE", "irregularity of vibration",
           "Recurrence period density entropy: 0 for exact repetition, 1 for none.",
           family="signal complexity", lowest=0, highest=1),
    _index("DFA", "breath noise pattern",
           "Detrended fluctuation analysis: how alike turbulent noise is across time scales.",
           family="signal complexity", lowest=0, highest=1.5),
    _index("spread1", "pitch spread",
           "A nonlinear measure of how much pitch varies. Always negative; nearer 0 varies more.",
           family="pitch variation", lowest=-15, highest=0),
    _index("spread2", "secondary pitch spread",
           "A second nonlinear measure of how much pitch varies.",
           family="pitch variation", lowest=0, highest=1.5),
    _index("D2", "vibration complexity",
           "Correlation dimension: how complex the pattern of vibration is.",
           family="signal complexity", lowest=0, highest=10),
    _index("PPE", "pitch unsteadiness",
           "Pitch period entropy: how poorly a steady pitch is held.",
           family="pitch variation", lowest=0, highest=1),
)  # fmt: skip
