"""The options in a screening route's query. Any other is refused."""

from functools import lru_cache
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, model_validator

from voicescreen.results import Level, Options, TableChoices
from voicescreen.scoring.inputs import MAX_ID_LENGTH


class VersionQuery(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: str | None = Field(None, description="Answer only if the model has this version.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        """An empty option has its default. An empty `version` must not switch the pin off."""
        optional = cls.model_fields.keys() - {"version"}
        return {name: value for name, value in given.items() if value != "" or name not in optional}


class SingleQuery(VersionQuery, Options):
    count: bool = Field(
        True, description="False keeps a what-if, or a repeat, out of the metrics of screenings."
    )


class StudyQuery(SingleQuery):
    level: Level = Field("recordings", description="Which table `Accept: text/csv` returns.")


class AudioQuery(StudyQuery):
    person: str = Field(
        "speaker", max_length=MAX_ID_LENGTH, description="Whose recordings these all are."
    )
    timeline: bool = Field(False, description="Also give the pauses and the pitch contour.")


class BatchQuery(TableChoices, StudyQuery):
    pass


@lru_cache(maxsize=64)
def read_single_query(query_string: bytes) -> SingleQuery:
    given = parse_qsl(query_string.decode(errors="replace"), keep_blank_values=True)
    return SingleQuery.checked(dict(given))
