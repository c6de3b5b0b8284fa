"""What a model measured on speakers that it had never heard."""

import math
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

TAIL = 0.025
"""What a 95% interval leaves out on each side."""

CROSS_VALIDATION_INFLATION = 1.75
"""Where each speaker also trains the models that score the others, an AUC's variance grows: by up
to as much again, if luck is all there is to learn. It widens intervals, and decides nothing."""


class Record(BaseModel):
    """Plain, finite, immutable data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Estimate(Record):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def combined(cls, parts: Sequence[Self], sizes: Sequence[int], inflation: float = 1) -> Self:
        """The mean of several shares, each counted by its size (Zou and Donner, 2008).

        Its variance is `inflation` times what it would be if they were independent.
        """
        shared = [(size / sum(sizes), part) for size, part in zip(sizes, parts, strict=True)]
        value = sum(share * part.value for share, part in shared)
        below = math.hypot(*(share * (part.value - part.low) for share, part in shared))
        above = math.hypot(*(share * (part.high - part.value) for share, part in shared))
        low, high = value - below * inflation**0.5, value + above * inflation**0.5
        return cls(value=value, low=max(low, 0), high=min(high, 1))

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"


class Performance(Record):
    """Pooled over held-out predictions, except `auc`. A figure with no cases is null."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate | None
    npv: Estimate | None
    auc: Estimate = Field(description="Mean over folds.")
    pooled_auc: Estimate = Field(description="Pooled over the folds of each repeat.")
    brier: Estimate
    mean_risk: Estimate
    calibration_slope: Estimate | None = Field(
        None, description="1 is ideal; above it, risks are too timid. Null in format 1."
    )
    calibration_intercept: Estimate | None = Field(
        None, description="0 is ideal; above it, risks are too low. Null in format 1."
    )


TestedOn = Literal["held-out sites", "unseen speakers"]


class ExternalEvidence(Record):
    """The figures to quote: from the test that was furthest from the training data."""

    tested_on: TestedOn
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate


class QuotedEvidence(Record):
    """What answers quote. Healthy volunteers alone give neither a sensitivity nor an AUC."""

    tested_on: TestedOn
    sensitivity: Estimate | None
    specificity: Estimate
    auc: Estimate | None


class Subgroup(Record):
    """Speaker-level results in one part of the cohort, pooled."""

    name: str
    patients: int
    healthy: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    auc: Estimate | None


class Adjusted(Record):
    """Speaker AUC among only those patient-healthy pairs that a covariate cannot tell apart."""

    covariate: str
    within: float = Field(description="The most that a pair may differ by; 0 for a category.")
    pairs: int
    auc: Estimate | None


class CovariateEvidence(Record):
    name: str
    auc_alone: Estimate | None = Field(
        description="Speaker AUC of this covariate, mean over folds. Null with too few speakers."
    )
    predicts_label: bool | None = Field(
        None, description="It differs between the classes by more than luck. Null in format 1."
    )
    adjusted: Adjusted
    subgroups: list[Subgroup]

    @property
    def speakers(self) -> int:
        """For how many it is known."""
        return sum(group.patients + group.healthy for group in self.subgroups)

    @property
    def confounds(self) -> bool:
        """It predicts the label, and the model may be at chance among speakers alike in it."""
        auc = self.adjusted.auc
        return bool(self.predicts_label) and (auc is None or auc.low <= 0.5)


class SiteEvidence(Record):
    """Results at one site, for the procedure fitted on the other sites alone."""

    site: str
    patients: int
    healthy: int
    features: list[str]
    recording: Performance | None = Field(None, description="Null in format 1.")
    speaker: Performance
    adjusted: list[Adjusted]


class Evidence(Record):
    """Nested cross-validation, grouped by speaker, of the whole fitting procedure."""

    folds: int
    repeats: int
    recordings: int
    patients: int
    healthy: int
    prevalence: float = Field(gt=0, lt=1, description="The share of patients in the fit.")
    recording: Performance
    speaker: Performance = Field(description="From the mean log-odds of a speaker's recordings.")
    retake_coverage: Estimate | None = Field(
        None, description="Share of unseen speakers' other takes within `retake_interval`."
    )
    threshold_mean: float
    threshold_sd: float
    covariates: list[CovariateEvidence]
    held_out_sites: list[SiteEvidence]
    chance_p: float | None = Field(
        None, description="Of the permutation test. Null before format 3, and after adapting."
    )

    def most_external(self, level: Literal["recording", "speaker"]) -> ExternalEvidence:
        """At the held-out sites taken together, or else on unseen speakers."""
        sites = self.held_out_sites
        tested: Sequence[SiteEvidence | Evidence] = sites or [self]
        results: list[Performance] = [getattr(each, level) or each.speaker for each in tested]
        patients, healthy = [each.patients for each in tested], [each.healthy for each in tested]
        return ExternalEvidence(
            tested_on="held-out sites" if sites else "unseen speakers",
            sensitivity=Estimate.combined([each.sensitivity for each in results], patients),
            specificity=Estimate.combined([each.specificity for each in results], healthy),
            auc=Estimate.combined(
                [each.auc for each in results],
                [each.patients + each.healthy for each in tested],
                CROSS_VALIDATION_INFLATION if sites else 1,
            ),
        )

    @property
    def beats_chance(self) -> bool:
        """A model that has not shown this makes no call."""
        auc = self.most_external("speaker").auc
        if self.chance_p is None:
            return round(auc.low, 9) > 0.5
        return self.chance_p <= TAIL and auc.value > 0.5
