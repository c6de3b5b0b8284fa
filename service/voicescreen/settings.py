"""Settings, from VOICESCREEN_* variables. Flags override them."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from voicescreen.errors import InputError, Problem
from voicescreen.model_folders import DEFAULT_MODEL
from voicescreen.results import DEFAULT_PREVALENCE

PREFIX = "VOICESCREEN_"
MIB = 2**20

_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[^/?#*]+")
_USUAL_PORT = re.compile(r"^(http://.+):80$|^(https://.+):443$")


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, frozen=True)

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            faults = (
                (PREFIX + str(each["loc"][0]).upper(), each["msg"].removeprefix("Value error, "))
                for each in error.errors()
            )
            raise InputError.of(
                [Problem("invalid_setting", f"{name}: {why}.", name) for name, why in faults]
            ) from None


class Settings(Environment):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(1, ge=1)
    models: Path | None = None
    default_model: str = DEFAULT_MODEL
    audio_model: Annotated[list[str], NoDecode] = []

    api_key: SecretStr | None = None
    cors_origins: Annotated[list[str], NoDecode] = []
    access_log: bool = True
    patient_share: float = Field(DEFAULT_PREVALENCE, ge=0, le=1)

    heavy_workers: int = Field(2, ge=1)
    heavy_queue: int = Field(6, ge=0)
    heavy_seconds: float = Field(60, gt=0, allow_inf_nan=False)
    heavy_memory_mib: int = Field(2048, ge=512)
    warm_worker: bool = True
    idle_seconds: int = Field(75, ge=1)
    stall_seconds: float = Field(15, gt=0)
    upload_seconds: float = Field(120, gt=0)
    max_upload_mib: int = Field(64, ge=1)
    max_batch_rows: int = Field(20_000, ge=1)
    max_library_rows: int = Field(200, ge=1)
    max_audio_files: int = Field(10, ge=1)

    @property
    def unread_seconds(self) -> float:
        """A slow reader is seen to move only when megabytes of the system's buffer have drained."""
        return 2 * self.stall_seconds

    @field_validator("port", mode="before")
    @classmethod
    def _unless_a_services_address(cls, port: object) -> object:
        """Kubernetes sets this to tcp://… in every pod, if a Service is called voicescreen."""
        return cls.model_fields["port"].default if str(port).startswith("tcp://") else port

    @field_validator("audio_model", "cors_origins", mode="before")
    @classmethod
    def _split(cls, items: object) -> object:
        return items.replace(",", " ").split() if isinstance(items, str) else items

    @field_validator("api_key", mode="before")
    @classmethod
    def _as_a_header_holds_it(cls, key: object) -> object:
        """A key that is read from a file often ends in a line break."""
        if isinstance(key, str) and not (key := key.strip()).isprintable():
            raise ValueError("it holds a line break or another character that cannot be sent")
        if key == "":  # a variable that failed to expand must not switch the check off
            raise ValueError("it is empty. Give a key, or unset the variable")
        return key

    @field_validator("cors_origins")
    @classmethod
    def _as_a_browser_sends_them(cls, origins: list[str]) -> list[str]:
        origins = [_USUAL_PORT.sub(r"\1\2", each.lower().rstrip("/")) for each in origins]
        if odd := next((each for each in origins if not _ORIGIN.fullmatch(each)), None):
            raise ValueError(f"{odd!r} is no origin. Give one such as https://example.org")
        return origins
