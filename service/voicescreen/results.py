"""The options and the answers that every interface shares."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.dataclasses import dataclass

from voicescreen.audio.heard import Timeline
from voicescreen.audio.quality import Quality
from voicescreen.common.languages import language_code
from voicescreen.errors import InputError, Problem
from voicescreen.evidence import TestedOn

Explain = Literal["all", "shap", "lime", "none"]
Engine = Literal["exact", "library"]
Call = Literal["refer", "clear", "inconclusive"]
NoCallReason = Literal["chance", "language", "no_patients_tested", "voices_unchecked"]
WarningCode = Literal["other_sheets", "near_twins", "identical_rows", "summary_words"]
Level = Literal["recordings", "speakers"]

DEFAULT_PREVALENCE = 0.01


def refusal_of_options(faults: Iterable[Mapping[str, Any]]) -> InputError:
    """From pydantic's account of them."""
    problems = []
    for fault in faults:
        name, why = str(fault["loc"][-1])[:40], fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            why = "this route has no such option. Remove it, or see /docs for those that it has"
        problems.append(Problem("invalid_option", f"{name}: {why.rstrip('.')}.", name))
    return InputError.of(problems)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    explain: Explain = Field("all", description="Which explanations to give.")
    engine: Engine = Field(
        "exact",
        description="`library` runs the shap and lime packages, to check the default engine.",
    )
    prevalence: float = Field(
        DEFAULT_PREVALENCE,
        gt=0,
        lt=1,
        description="Share of the screened population that has the disease: 0.01 is 1%.",
    )
    language: str | None = Field(
        None,
        description="The ISO 639-1 code of the language that was read, which must be the reader's "
        "first language. A model that has a language makes a call only in that one.",
        examples=["it"],
    )

    _as_a_code = field_validator("language")(language_code)

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise refusal_of_options(error.errors()) from None

    @classmethod
    def of(cls, explain: Explain, engine: Engine, prevalence: float, language: str | None) -> Self:
        return cls.checked(
            {"explain": explain, "engine": engine, "prevalence": prevalence, "language": language}
        )

    @property
    def with_shap(self) -> bool:
        return self.explain in ("all", "shap")

    @property
    def with_lime(self) -> bool:
        return self.explain in ("all", "lime")


class TableChoices(BaseModel):
    model_config = ConfigDict(frozen=True)

    speaker: str | None = Field(
        None, description="The column that says who spoke, where it is not called `speaker`."
    )
    id: str | None = Field(None, description="The column that names each recording.")
    sheet: str | None = Field(None, description="The sheet to read, in a workbook with several.")


class Thousand(BaseModel):
    """If 1,000 people were each screened as this one was: by one recording, or by several."""

    found: int = Field(description="Ill and referred.")
    missed: int = Field(description="Ill but cleared.")
    false_alarms: int = Field(description="Healthy but referred.")
    cleared: int = Field(description="Healthy and cleared.")


class Population(BaseModel):
    """What the result means where the disease is as common as `prevalence`."""

    prevalence: float
    risk: float = Field(description="The risk, moved from the training cohort to this population.")
    ppv: float | None = Field(
        description="Share of the people referred who have the disease. Null with no sensitivity."
    )
    npv: float | None = Field(description="Share of the people cleared who do not. Likewise.")
    ppv_interval: tuple[float, float] | None = Field(
        description="From the ends of the intervals for sensitivity and specificity."
    )
    npv_interval: tuple[float, float] | None
    thousand: Thousand | None = Field(description="Null unless the model could refer and clear.")


# A result has dozens of these two, and as models each would be three objects to collect.
@dataclass(slots=True, kw_only=True)
class Contribution:
    feature: str
    value: float = Field(description="As given, before any clipping.")
    contribution: float
    stability: float = Field(description="Share of the refits in which it pushes the same way.")


class Shap(BaseModel):
    """sigmoid(base_value + all contributions) is the risk."""

    unit: Literal["log-odds"]
    base_value: float
    contributions: list[Contribution]
    families: dict[str, float] = Field(description="Contributions of related measures, summed.")


@dataclass(slots=True, kw_only=True)
class LimeWeight:
    feature: str
    condition: str
    weight: float = Field(description="Mean change in risk when the condition holds.")


class Lime(BaseModel):
    """A linear stand-in for the model near this recording; `r2` is how well it fits."""

    unit: Literal["probability"]
    intercept: float
    local_prediction: float
    r2: float
    weights: list[LimeWeight]


class ScreeningWarning(BaseModel):
    code: str
    feature: str
    message: str


class ModelSummary(BaseModel):
    name: str
    version: str
    language: str | None = Field(description="Its calls and figures hold for this language alone.")
    prevalence: float = Field(description="In the training cohort, for which `risk` is calibrated.")
    calibration_slope: float | None = Field(
        description="On that cohort's unseen speakers. 1 is ideal; above it, risks are too timid."
    )
    calibration_intercept: float | None = Field(
        description="Likewise. 0 is ideal; above it, risks are too low on the whole."
    )
    sensitivity: float | None = Field(description="Null if it was adapted without patients.")
    specificity: float
    tested_on: TestedOn = Field(description="Where sensitivity and specificity were measured.")
    notice: str = Field(description="One standard sentence; any more give the model's limits.")


class Verdict(BaseModel):
    call: Call = Field(
        description="refer: offer a clinical assessment. clear: no follow-up is indicated. "
        "inconclusive: the evidence has not earned a call."
    )
    no_call_reason: NoCallReason | None = Field(
        description="chance: the model has not shown that it beats chance. language: the speaker's "
        "language is not given as the model's. no_patients_tested: nothing stands out, which does "
        "not rule the disease out. voices_unchecked: nothing listened for a second voice."
    )
    risk: float = Field(
        description="The score, from 0 to 1. It is scaled to the training cohort, and is not this "
        "person's chance of disease."
    )
    risk_interval: tuple[float, float] = Field(
        description="95%, from refits on reweighted speakers."
    )
    retake_interval: tuple[float, float] | None = Field(
        description="Where 95% of this person's other takes would score. Null if the training "
        "cohort had no repeats."
    )
    borderline: bool = Field(description="A retake has over a 20% chance of giving the other call.")
    threshold: float = Field(description="A risk of this or more is referred.")
    healthy_percentile: float | None = Field(
        description="The share of the model's healthy speakers who score lower, from 0 to 100. "
        "Not given where it has fewer than 20, or its file is older than format 3."
    )
    population: Population
    summary: str
    shap: Shap | None
    lime: Lime | None
    warnings: list[ScreeningWarning]
    model: ModelSummary


class Screening(Verdict):
    """The answer for one recording."""

    id: str | None


class RecordingResult(Screening):
    row: int = Field(description="Its row in the file, or its place in the list, counted from 1.")
    speaker: str | None


class AudioResult(RecordingResult):
    measures: dict[str, float]
    quality: Quality
    timeline: Timeline | None = Field(None, description="Given with `timeline=true`.")


class SpeakerResult(Verdict):
    """From the mean log-odds of a speaker's recordings. Values shown are means, after clipping."""

    speaker: str
    recordings: int
    rejected: int = Field(description="How many of the speaker's recordings could not be used.")


class RowError(BaseModel):
    row: int
    id: str | None
    speaker: str | None
    column: str | None = Field(description="The first column at fault.")
    code: str
    message: str


class Source(BaseModel):
    """How a table was read."""

    file: str | None = Field(None, description="Given where the command line reads several.")
    sheet: str | None
    other_sheets: list[str] = Field(description="Sheets that hold something, and were not read.")
    id_column: str | None
    speaker_column: str | None


class StudyWarning(BaseModel):
    code: WarningCode
    message: str


class Pasted(BaseModel):
    """One recording, as it was read from a header and a row. Its values are not checked."""

    id: str | None
    measures: dict[str, float | str] = Field(description="Text where a cell is not a number.")


class Sheet(BaseModel):
    """A sheet of people, as text."""

    columns: list[str]
    rows: list[list[str | None]]


class Study(BaseModel):
    """Every input row appears once, in `recordings` or in `errors`."""

    recordings: list[RecordingResult]
    speakers: list[SpeakerResult]
    errors: list[RowError]
    unscreened_speakers: list[str] = Field(description="Speakers with no usable recording.")
    sources: list[Source] = Field(description="One for each table. Audio has none.")
    warnings: list[StudyWarning]


class AudioStudy(Study):
    recordings: list[AudioResult]  # type: ignore[assignment]
