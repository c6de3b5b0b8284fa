"""What an audit finds, as stored in `audit.json`. Aggregates only: no subject id and no row."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from voicescreen.evidence import Estimate


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class GiveAway(Result):
    """A column that is nearly a copy of the label."""

    column: str
    measure: Literal["auc", "correlation"]
    strength: float
    kept: bool


class Table(Result):
    source: str
    sha256: str
    label: str | None
    kind: Literal["binary", "numeric"]
    features: list[str]
    covariates: list[str]
    left_out: dict[str, str]
    omissions: list[str] = []
    give_aways: list[GiveAway]


class RowsPerSubject(Result):
    fewest: int
    median: float
    most: int
    subjects_by_rows: dict[int, int]


class Duplicates(Result):
    """Rows whose features all equal those of an earlier row."""

    rows: int
    across_subjects: int
    with_another_label: int


class Variance(Result):
    """The label's variance over rows. `between` and `within` add up to `total`."""

    total: float
    between: float
    within: float
    between_share: float
    between_share_by_chance: float
    subjects_whose_label_varies: int


class Identification(Result):
    """How often a forest names the subject of a held-out row from its features."""

    accuracy: float
    chance: float
    largest_subject_share: float
    subjects: int


class Association(Result):
    """One feature against the label. None where one of the two does not vary."""

    feature: str
    spearman_between: float | None
    spearman_within: float | None
    cohens_d: float | None
    auc: float | None


class Structure(Result):
    rows: int
    subjects: int
    rows_per_subject: RowsPerSubject
    duplicates: Duplicates
    variance: Variance
    identification: Identification
    covariate_combinations: int | None
    associations: list[Association]


class Scores(Result):
    auc: float
    balanced_accuracy: float
    accuracy: float


class ModelComparison(Result):
    """Means over the outer folds. Optimism is record-wise less speaker-wise."""

    model: str
    record_wise: Scores
    speaker_wise: Scores
    optimism: Scores


class Rankings(Result):
    """The models ordered by AUC under each protocol. The majority baseline takes no part."""

    spearman: float | None
    agree: bool | None
    best_record_wise: str
    best_speaker_wise: str


class Classification(Result):
    outer_folds: int
    tuned: bool
    left_out: list[str] = []
    """The slow models, in a quick audit of a wide table."""
    models: list[ModelComparison]
    mean_optimism: Scores
    auc_optimism: Estimate
    rankings: Rankings


class Design(StrEnum):
    RANDOM_ROWS = "random_rows"
    LATER_ROWS = "later_rows"
    UNSEEN_SUBJECTS = "unseen_subjects"


class Inputs(StrEnum):
    """What a predictor knows."""

    LABELS = "labels"
    FEATURES = "features"
    COVARIATES = "covariates"
    BOTH = "features_and_covariates"


class Fit(Result):
    """Pooled over all held-out rows."""

    r2: float
    mae: float


class PredictorComparison(Result):
    """`optimism` is the gain over the training mean: on random rows less on unseen subjects."""

    model: str
    inputs: Inputs
    designs: dict[Design, Fit]
    optimism: Estimate | None


class Regression(Result):
    designs: list[Design]
    trees: int
    models: list[PredictorComparison]


class Leak(StrEnum):
    FOUND = "found"
    UNCLEAR = "unclear"
    NONE = "none"


class Verdict(Result):
    leak: Leak
    through: list[Inputs]
    headline: str
    findings: list[str]
    advice: str


class Provenance(Result):
    seed: int
    repeats: int
    quick: bool
    versions: dict[str, str]


class Audit(Result):
    """A yes/no label fills `classification`; a numeric one fills `regression`."""

    format_version: Literal[1] = 1
    verdict: Verdict
    table: Table
    structure: Structure
    classification: Classification | None
    regression: Regression | None
    provenance: Provenance
