"""The figures that a recording is judged by, each beside its limit."""

from dataclasses import asdict, dataclass

from voicescreen.audio.refusals import Reason, refusal
from voicescreen.audio.task import Task

OTHER_VOICES = "other_voices_pct"
REFUSAL_FIELDS = ("refusal", "refusal_message")
"""The columns in which a table of measures says why a file has none."""
VOICES_FIELD, UNCHECKED = "voices", "unchecked"
"""How a table of measures says that nothing listened for a second voice."""


@dataclass(frozen=True, slots=True)
class Check:
    """One figure that the gate judged. It has one of the two limits."""

    name: str
    label: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True, slots=True)
class Quality:
    duration_s: float
    checks: list[Check]
    why_voices_unchecked: str | None = None


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    label: str
    """Completes "The … is 12 dB"."""
    unit: str
    reason: Reason
    """For refusing a recording that is past the limit."""


class Gate:
    """Keeps the checks that a recording passes, and refuses it at the first that it fails."""

    def __init__(self) -> None:
        self.checks: list[Check] = []
        self.why_voices_unchecked: str | None = None

    def at_least(self, figure: Figure, value: float, limit: float, *tasks: Task) -> None:
        """A refusal says how to perform each of `tasks`."""
        value, limit = _as_shown(value), _as_shown(limit)
        check = Check(figure.name, figure.label, value, figure.unit, at_least=limit)
        self._judge(check, value < limit, f"at least {limit:g}", figure.reason, tasks)

    def at_most(self, figure: Figure, value: float, limit: float, *tasks: Task) -> None:
        value, limit = _as_shown(value), _as_shown(limit)
        check = Check(figure.name, figure.label, value, figure.unit, at_most=limit)
        self._judge(check, value > limit, f"at most {limit:g}", figure.reason, tasks)

    def _judge(
        self, check: Check, fails: bool, limit: str, reason: Reason, tasks: tuple[Task, ...]
    ) -> None:
        if fails:
            unit = check.unit if check.unit in ("", "%") else f" {check.unit}"
            finding = f"The {check.label} is {check.value:g}{unit}, and must be {limit}{unit}."
            raise refusal(reason.because(finding), *tasks, facts=asdict(check))
        self.checks.append(check)


def _as_shown(value: float) -> float:
    """It is judged as it is shown, so that no refusal says that 22 is under 22."""
    return float(f"{value:.3g}")
