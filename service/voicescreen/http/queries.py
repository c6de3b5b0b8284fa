"""The options in a screening route's query. Any other is refused."""

from functools import lru_cache
from urllib.parse import parse_qsl

from pydantic import ConfigDict, Field

from voicescreen.results import Level, Options, TableChoices


class SingleQuery(Options):
    model_config = ConfigDict(extra="forbid")

    version: str | None = Field(None, description="Answer only if the model has this version.")


class AudioQuery(SingleQuery):
    level: Level = Field("recordings", description="Which table `Accept: text/csv` returns.")


class BatchQuery(TableChoices, AudioQuery):
    pass


@lru_cache(maxsize=64)
def read_single_query(query_string: bytes) -> SingleQuery:
    given = parse_qsl(query_string.decode(errors="replace"), keep_blank_values=True)
    return SingleQuery.checked({name: value for name, value in given if value or name == "version"})
