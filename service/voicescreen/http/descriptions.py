"""What the service says about a model, to programs and in its OpenAPI document."""

from copy import deepcopy
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, Field

from voicescreen.audio.task import Prompt
from voicescreen.evidence import Evidence, QuotedEvidence
from voicescreen.model_file import Feature, Provenance
from voicescreen.scoring.inputs import MAX_ID_LENGTH, Input
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.wording import NOTICE, STABLE_FROM, Limit, conditions, limits_of
from voicescreen.settings import MIB, Settings

TEXT, FILE = {"type": "string"}, {"type": "string", "format": "binary"}
ANY_FILE = {"application/octet-stream": {"schema": FILE}}


class Band(BaseModel):
    """One of LIME's bands of a measure: above `lower`, and up to `upper`. Null is no bound."""

    condition: str = Field(description="As an answer's LIME weight names it.")
    lower: float | None
    upper: float | None


class InputDescription(BaseModel):
    name: str
    label: str
    meaning: str | None
    unit: str | None
    family: str | None
    required: bool = Field(description="Whether the model uses it. Others are only checked.")
    usual: tuple[float, float] | None = Field(description="5th and 95th training percentiles.")
    healthy: tuple[float, float] | None = Field(
        description="The healthy training speakers' mean, less and plus two standard deviations."
    )
    plain_unit: str | None = Field(description="For a logarithm: the unit of 2 to its power.")
    training_range: tuple[float, float]
    possible_range: tuple[float, float] | None
    bands: list[Band]


class Importance(BaseModel):
    feature: str
    importance: float = Field(description="Mean absolute SHAP value in training, in log-odds.")


class MeasureDescription(BaseModel):
    name: str
    label: str
    meaning: str
    unit: str
    plain_unit: str | None


class TaskDescription(BaseModel):
    """What to record for an audio model, and what is measured in it."""

    name: str
    holds: str = Field(description='Completes "The recording holds".')
    rank: int = Field(description="The lowest is the one to offer first.")
    prompt: Prompt
    measures: list[MeasureDescription]


class NoticeParts(BaseModel):
    general: str
    limits: list[Limit] = Field(description="The gravest first.")


class AdaptationDescription(BaseModel):
    parent: str
    patients: int
    healthy: int


class ModelDescription(BaseModel):
    name: str
    version: str
    notice: str
    notice_parts: NoticeParts
    is_default: bool = Field(description="It answers /v1/screen and /v1/screen/batch.")
    is_default_audio: bool = Field(
        description="It answers /v1/screen/audio for its task and language."
    )
    takes_audio: bool
    task: TaskDescription | None
    makes_calls: bool = Field(description="If not, every call is `inconclusive`.")
    can_clear: bool = Field(description="Not if it was adapted on healthy volunteers alone.")
    language: str | None = Field(description="It makes calls only where this one is stated.")
    most_external: dict[str, QuotedEvidence] = Field(
        description="For `recording` and `speaker`, the figures that answers quote."
    )
    stable_from: float = Field(description="The `stability` from which a measure is relied on.")
    extractor: str | None
    threshold: float
    target_sensitivity: float | None
    max_batch_rows: int
    max_upload_bytes: int
    max_audio_files: int
    inputs: list[InputDescription]
    examples: dict[str, dict[str, float]] = Field(description="Made up from class averages.")
    importance: list[Importance]
    evidence: Evidence | None = Field(description="Null if it was adapted without patients.")
    adaptation: AdaptationDescription | None
    provenance: Provenance


def describe_model(
    model: LoadedModel, settings: Settings, *, is_default_audio: bool, max_batch_rows: int
) -> ModelDescription:
    spec = model.spec
    features = {feature.name: feature for feature in spec.features}
    return ModelDescription(
        name=model.name,
        version=model.version,
        notice=model.writer.notice,
        notice_parts=NoticeParts(general=NOTICE, limits=limits_of(spec)),
        is_default=model.name == settings.default_model,
        is_default_audio=is_default_audio,
        takes_audio=model.why_not_audio is None,
        task=TaskDescription.model_validate(model.task, from_attributes=True)
        if model.task
        else None,
        makes_calls=model.makes_calls,
        can_clear=model.makes_calls and spec.has_met_patients,
        language=spec.language,
        most_external={level: spec.quoted(level) for level in ("recording", "speaker")},
        stable_from=STABLE_FROM,
        extractor=spec.extractor,
        threshold=spec.threshold,
        target_sensitivity=spec.target_sensitivity if spec.has_met_patients else None,
        max_batch_rows=max_batch_rows,
        max_upload_bytes=settings.max_upload_mib * MIB,
        max_audio_files=settings.max_audio_files,
        inputs=[
            InputDescription(
                name=each.name,
                label=each.label,
                meaning=each.entry.meaning if each.entry else None,
                unit=each.entry.unit if each.entry else None,
                family=getattr(features.get(each.name, each.entry), "family", None),
                required=each.required,
                usual=features[each.name].usual if each.required else None,
                healthy=features[each.name].healthy_range if each.required else None,
                plain_unit=each.entry.plain_unit if each.entry else None,
                training_range=(each.column.minimum, each.column.maximum),
                possible_range=each.possible if each.entry else None,
                bands=_bands(features[each.name]) if each.required else [],
            )
            for each in model.inputs.all
        ],
        examples=spec.examples,
        importance=[
            Importance(feature=feature.name, importance=feature.importance)
            for feature in sorted(spec.features, key=lambda feature: -feature.importance)
        ],
        evidence=spec.evidence if spec.has_met_patients else None,
        adaptation=AdaptationDescription(**dict(spec.adaptation)) if spec.adaptation else None,
        provenance=spec.provenance,
    )


def _bands(feature: Feature) -> list[Band]:
    bounds = pairwise([None, *feature.quartiles, None])
    return [
        Band(condition=condition, lower=lower, upper=upper)
        for condition, (lower, upper) in zip(conditions(feature), bounds, strict=True)
    ]


def measures_schema(model: LoadedModel) -> dict[str, Any]:
    identifier = {"type": "string", "maxLength": MAX_ID_LENGTH, "description": "Returned as given."}
    return {
        "title": f"Measures for {model.name}",
        "type": "object",
        "required": model.features,
        "properties": {"id": identifier} | {e.name: _measure_schema(e) for e in model.inputs.all},
    }


def _measure_schema(each: Input) -> dict[str, Any]:
    use = "" if each.required else " Checked, but not used by this model."
    trained = f"Training range: {each.column.minimum:g} to {each.column.maximum:g}.{use}"
    if not each.entry:
        return {"type": "number", "description": trained}
    return {
        "type": "number",
        "title": each.entry.label,
        "description": f"{each.entry.meaning} Unit: {each.entry.unit}. {trained}",
        "minimum": each.entry.lowest,
        "maximum": each.entry.highest,
    }


def schema_name(model: str) -> str:
    return f"Measures-{model}"


def _reference(model: LoadedModel) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{schema_name(model.name)}"}


def single_content(model: LoadedModel) -> dict[str, Any]:
    examples = {
        name: {"summary": f"A made-up {name} voice", "value": {"id": name, **measures}}
        for name, measures in model.spec.examples.items()
    }
    return {"application/json": {"schema": _reference(model), "examples": examples}}


def batch_content(model: LoadedModel) -> dict[str, Any]:
    example = [
        {"id": name, "speaker": f"speaker-{number}", **measures}
        for number, (name, measures) in enumerate(model.spec.examples.items(), 1)
    ]
    schema = {"type": "array", "items": _reference(model)}
    return {"application/json": {"schema": schema, "example": example}}


def with_table_uploads(document: dict[str, Any]) -> dict[str, Any]:
    """For Swagger UI. A generated Python client breaks on a body that is a list or a file."""
    document = deepcopy(document)
    for path, methods in document["paths"].items():
        if path.endswith("/screen/batch"):
            methods["post"]["requestBody"]["content"] |= ANY_FILE
    return document


def audio_form() -> dict[str, Any]:
    files = {"file": {"type": "array", "items": FILE}}
    schema = {"type": "object", "required": ["file"], "properties": files}
    return {"multipart/form-data": {"schema": schema}}
