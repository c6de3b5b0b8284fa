"""What the call means among 1,000 people."""

from dataclasses import dataclass

from voicescreen.evidence import ExternalEvidence


@dataclass(frozen=True)
class Thousand:
    prevalence: float
    found: int
    missed: int
    false_alarms: int
    cleared: int

    @classmethod
    def of(cls, performance: ExternalEvidence, prevalence: float) -> "Thousand":
        ill = round(1000 * prevalence)
        found = round(ill * performance.sensitivity.value)
        cleared = round((1000 - ill) * performance.specificity.value)
        return cls(prevalence, found, ill - found, 1000 - ill - cleared, cleared)
