"""What a model measured on speakers that it had never heard."""

import math

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """Plain, finite, immutable data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Estimate(Record):
    """A figure with its 95% interval from resampling speakers."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"


class Performance(Record):
    """Pooled over all held-out predictions, except `auc`. A figure with no cases is null."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate | None
    npv: Estimate | None
    auc: Estimate = Field(description="Mean over folds.")
    pooled_auc: Estimate = Field(description="Pooled over the folds of each repeat.")
    brier: Estimate
    mean_risk: Estimate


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
    auc_alone: Estimate = Field(description="Speaker AUC of this covariate, mean over folds.")
    adjusted: Adjusted
    subgroups: list[Subgroup]


class SiteEvidence(Record):
    """Results at one site, for the procedure fitted on the other sites alone."""

    site: str
    patients: int
    healthy: int
    features: list[str]
    speaker: Performance
    adjusted: list[Adjusted]


class Evidence(Record):
    """Nested cross-validation, grouped by speaker, of the whole fitting procedure."""

    folds: int
    repeats: int
    recordings: int
    patients: int
    healthy: int
    prevalence: float = Field(gt=0, lt=1, description="Share of recordings from patients.")
    recording: Performance
    speaker: Performance = Field(description="From the mean log-odds of a speaker's recordings.")
    threshold_mean: float
    threshold_sd: float
    covariates: list[CovariateEvidence]
    held_out_sites: list[SiteEvidence]

    @property
    def external_auc(self) -> Estimate:
        """Speaker AUC at the held-out sites taken together, or else on unseen speakers.

        Each site counts by its speakers. Sites share none, so their errors are independent.
        """
        if not self.held_out_sites:
            return self.speaker.auc
        everyone = sum(site.patients + site.healthy for site in self.held_out_sites)
        parts = [
            ((site.patients + site.healthy) / everyone, site.speaker.auc)
            for site in self.held_out_sites
        ]
        value = sum(share * auc.value for share, auc in parts)
        return Estimate(
            value=value,
            low=value - math.hypot(*(share * (auc.value - auc.low) for share, auc in parts)),
            high=value + math.hypot(*(share * (auc.high - auc.value) for share, auc in parts)),
        )

    @property
    def beats_chance(self) -> bool:
        """A model that has not shown this makes no call."""
        return self.external_auc.low > 0.5
