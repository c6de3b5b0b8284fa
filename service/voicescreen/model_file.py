"""`model.json`: plain data, validated on load, and named by a hash of its content."""

import hashlib
import json
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import from_json

from voicescreen.errors import ModelError
from voicescreen.evidence import Estimate, Evidence, QuotedEvidence, Record

FILE_NAME = "model.json"
FORMAT_VERSION = 3
"""Each format only adds fields, which are null in an older file."""


class Bin(Record):
    """The training values in one of LIME's quartile bins."""

    count: int = Field(ge=0)
    mean: float
    std: float = Field(ge=0)


class Column(Record):
    """A measure in the training table, and its range there."""

    name: str
    minimum: float
    maximum: float
    observed_range: tuple[float, float] | None = Field(
        None, description="In an adapted model, the range before it was moved to the site."
    )

    @property
    def observed(self) -> tuple[float, float]:
        """A range that real voices gave. A moved one may reach past what a voice can give."""
        return self.observed_range or (self.minimum, self.maximum)


class Moments(Record):
    """Of one class's recordings, with each speaker counting equally."""

    mean: float
    std: float = Field(ge=0)


class Feature(Column):
    """A measure that the model uses."""

    family: str
    coefficient: float = Field(description="Log-odds per standard deviation.")
    mean: float
    std: float = Field(gt=0)
    usual: tuple[float, float] = Field(description="5th and 95th training percentiles.")
    importance: float = Field(description="Mean absolute SHAP value over the training table.")
    quartiles: list[float] = Field(min_length=1, max_length=3, description="Without ties.")
    bins: list[Bin]
    healthy: Moments | None = None
    patients: Moments | None = None

    @property
    def edges(self) -> list[float]:
        return [self.minimum, *self.quartiles, self.maximum]

    @property
    def healthy_range(self) -> tuple[float, float] | None:
        """Two standard deviations about the healthy speakers' mean, within the training range."""
        if self.healthy is None:
            return None
        mean, reach = self.healthy.mean, 2 * self.healthy.std
        return max(mean - reach, self.minimum), min(mean + reach, self.maximum)

    @property
    def slope(self) -> float:
        """Log-odds per unit of the measure."""
        return self.coefficient / self.std

    @model_validator(mode="after")
    def _check_bins(self) -> Self:
        ordered = all(low <= high for low, high in pairwise(self.edges))
        if not ordered or len(self.bins) != len(self.quartiles) + 1:
            raise ValueError("its bins do not follow its range and quartiles")
        if not any(each.count for each in self.bins):
            raise ValueError("its bins are all empty")
        return self


class Refit(Record):
    """The model fitted again on reweighted speakers, on the main model's scale."""

    intercept: float
    coefficients: list[float]


class Provenance(Record):
    data_sha256: str
    credit: str | None
    seed: int
    inverse_penalty: float = Field(gt=0, description="scikit-learn's C.")
    libraries: dict[str, str]


class Adaptation(Record):
    """How a model was moved to a site."""

    parent: str
    parent_version: str
    patients: int = Field(description="With none, `evidence` is the parent's.")
    healthy: int
    slope: float = Field(gt=0, description="What the parent's coefficients were multiplied by.")
    specificity: Estimate = Field(description="Per recording, on the site's unseen speakers.")
    earlier_sha256: list[str] = Field(description="Of the tables behind the parent.")
    ranges: list[Column] = Field(description="Of each site's measures, to know its table again.")
    credit: str | None = Field(None, description="Whose speakers these were.")


class ModelFile(Record):
    """Aggregates only: never a training row or a speaker id."""

    extractor: str | None = Field(description="What measured the audio, for an audio model.")
    language: str | None = Field(None, description="The only one in which it makes calls.")
    intercept: float
    threshold: float = Field(gt=0, lt=1)
    retake_spread: float | None = Field(
        None, ge=0, description="95% of takes lie within this many log-odds of a speaker's mean."
    )
    healthy_log_odds: float | None = Field(
        None, description="The mean score of healthy speakers whom the model has not heard."
    )
    healthy_centiles: list[float] | None = Field(
        None, min_length=2, description="Of those speakers' scores, evenly from 0 to 100."
    )
    target_sensitivity: float
    features: list[Feature] = Field(min_length=1)
    unused: list[Column]
    examples: dict[str, dict[str, float]]
    caveat: str | None = Field(description="How weak the model is, where it is weak.")
    evidence: Evidence
    provenance: Provenance
    adaptation: Adaptation | None = None
    speaker_column: str | None = Field(None, description="Its name in the training table.")
    refits: list[Refit] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_refits(self) -> Self:
        if any(len(refit.coefficients) != len(self.features) for refit in self.refits):
            raise ValueError("each refit needs one coefficient for each feature")
        return self

    @property
    def has_met_patients(self) -> bool:
        """At the site that it is for. If not, nothing is known of its sensitivity there."""
        return not self.adaptation or self.adaptation.patients > 0

    def quoted(self, level: Literal["recording", "speaker"]) -> QuotedEvidence:
        if self.adaptation and not self.has_met_patients:
            here = self.adaptation.specificity
            return QuotedEvidence(
                tested_on="unseen speakers", sensitivity=None, specificity=here, auc=None
            )
        return QuotedEvidence(**dict(self.evidence.most_external(level)))

    def version(self) -> str:
        """Of the file that `to_json` writes."""
        return _fingerprint(self.model_dump(mode="json"))

    def to_json(self) -> str:
        content = self.model_dump(mode="json")
        header = {"format_version": FORMAT_VERSION, "version": self.version()}
        # One line for each part keeps the file small and its changes readable.
        parts = (f" {json.dumps(key)}: {_lines(part)}" for key, part in (header | content).items())
        return "{\n" + ",\n".join(parts) + "\n}\n"


def _lines(part: Any) -> str:
    if isinstance(part, list) and part:
        return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in part) + "\n ]"
    return json.dumps(part)


def _fingerprint(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def read_model_file(folder: Path) -> tuple[ModelFile, str]:
    """Return the validated content of a folder's `model.json`, and its version."""
    path = folder / FILE_NAME

    def damaged(cause: str) -> ModelError:
        return ModelError(
            f"{path} is damaged: {cause}. Restore it, or fit it again with voicescreen-train."
        )

    try:
        content = from_json(path.read_bytes())
    except OSError as error:
        raise ModelError(
            f"Cannot read {path}: {error.strerror}. Name a folder that voicescreen-train wrote."
        ) from None
    except ValueError as error:
        raise damaged(f"it is not JSON ({error})") from None

    found = content.pop("format_version", None) if isinstance(content, dict) else None
    if not isinstance(found, int) or found < 1:
        raise damaged("it has no format_version")
    if found > FORMAT_VERSION:
        raise ModelError(
            f"{path} has format_version {found}, newer than the {FORMAT_VERSION} that this "
            "release reads. Upgrade voicescreen."
        )
    version = content.pop("version", None)
    try:
        model_file = ModelFile.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if version != _fingerprint(content):
        raise damaged("its content does not match its version hash")
    return model_file, version
