"""The content of `validation.json`. It names no speaker."""

from typing import Literal

from pydantic import Field

from voicescreen.evidence import CovariateEvidence, Estimate, QuotedEvidence, Record
from voicescreen_training.evidence.shifts import Shift

Outcome = Literal[
    "holds", "needs_adapting", "does_not_work", "confounded", "too_small", "proves_nothing"
]


class Minimums(Record):
    """The least that is acceptable, stated before the cohort is scored."""

    sensitivity: float = 0.8
    specificity: float = 0.4


class Speakers(Record):
    patients: int
    healthy: int


class Verdict(Record):
    outcome: Outcome
    headline: str
    findings: list[str]
    advice: str
    speakers_needed: Speakers | None = Field(
        description="In all, to settle `too_small` with 80% power. Null if no study could."
    )


class Figures(Record):
    """Each speaker counts equally. A figure that the cohort cannot give is null."""

    sensitivity: Estimate | None
    specificity: Estimate | None
    auc: Estimate | None = None
    ppv: Estimate | None = None
    npv: Estimate | None = None
    brier: Estimate | None = None
    mean_risk: Estimate | None = None
    calibration_slope: Estimate | None = None
    calibration_intercept: Estimate | None = None


class ModelFacts(Record):
    name: str
    version: str
    parent: str | None = Field(description="The model that it was adapted from.")
    has_met_patients: bool = Field(description="Not if it was adapted on volunteers alone.")
    language: str | None
    makes_calls: bool = Field(description="On this cohort.")
    threshold: float
    target_sensitivity: float
    prevalence: float = Field(description="In the cohort for which its risks are calibrated.")
    recording: QuotedEvidence
    speaker: QuotedEvidence


class CohortFacts(Record):
    source: str
    sha256: str
    label: str | None
    positive: str | None
    language: str | None = Field(description="Read only for a model that has one.")
    recordings: int
    patients: int
    healthy: int
    omissions: list[str]
    made_the_model: bool = Field(description="The model was fitted or adapted on some of it.")


class Measured(Record):
    minimums: Minimums
    recording: Figures
    speaker: Figures
    model: ModelFacts
    cohort: CohortFacts
    covariates: list[CovariateEvidence]
    shifts: list[Shift]


class Validation(Measured):
    verdict: Verdict
