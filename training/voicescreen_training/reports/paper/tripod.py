"""Which items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378) each report covers."""

from typing import Literal

Report = Literal["fit", "adapt", "validate"]

_ALL: tuple[Report, ...] = ("fit", "adapt", "validate")
_ITEMS: list[tuple[str, str, str, tuple[Report, ...]]] = [
    ("3b", "Intended use", "Intended use", ("fit", "adapt")),
    ("9a, 12a to 12c", "Choice of measures, and how the model was made", "Procedure", ("fit",)),
    ("11", "Missing data", "Data", _ALL),
    ("12e", "Measures of performance", "Results; paper/decision-curve.csv", _ALL),
    ("12f, 24", "Updating the model", "Procedure; What was moved", ("adapt",)),
    ("12g", "How predictions were made", "Results; predictions.csv", ("validate",)),
    ("13", "Class imbalance", "Procedure", ("fit",)),
    ("15", "Output and threshold", "Results; paper/operating-points.csv", _ALL),
    ("20a", "Flow of participants", "Data; paper/flow.csv", _ALL),
    ("20b, 21", "Participants and outcomes", "Data; paper/cohort.csv", _ALL),
    ("20c", "Comparison with the training data", "paper/shifts.pdf", ("adapt", "validate")),
    ("22", "The whole model", "paper/coefficients.csv", _ALL),
    ("23a", "Performance, with intervals and by subgroup", "Results", _ALL),
]

LEFT_TO_AUTHORS = (
    "The other items are for the study's authors. Among them are the source of the data and the "
    "setting (5, 6), how the diagnosis was made (8), the sample size (10), the approach to "
    "fairness (14), ethics, openness and patient involvement (17 to 19), and the interpretation "
    "(25 to 27)."
)


def covered(report: Report) -> list[tuple[str, str, str]]:
    """Each item's number, its topic, and where it is found."""
    return [(number, topic, where) for number, topic, where, reports in _ITEMS if report in reports]
