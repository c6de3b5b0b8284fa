"""The first and last step of every command."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voicescreen.common.files import protect_inputs, write_folder
from voicescreen.errors import InputError

if TYPE_CHECKING:
    from voicescreen.scoring.loaded_model import LoadedModel
    from voicescreen_training.cohort import Cohort


def read(table: Path, given: Mapping[str, Any], model: "LoadedModel | None" = None) -> "Cohort":
    """`given` holds the command's options, under the names of the fields that they fill."""
    from voicescreen.collection import Naming
    from voicescreen_training.cohort import Columns, read_cohort

    if "all_healthy" in given and bool(given["label"]) == given["all_healthy"]:
        raise InputError(
            "Say who is ill, in one of two ways: name the column with --label COL or, if every "
            "speaker is a healthy volunteer, say --all-healthy."
        )
    roles: dict[str, Any] = {"speaker": "", "label": None}
    roles |= {each.name: given[each.name] for each in fields(Columns) if given.get(each.name)}
    people = given["people"] and Path(given["people"])
    naming = Naming(given["names"], people, given["sheet"], given.get("language"))
    return read_cohort(table, Columns(**roles), naming, model)


def write(out: Path, files: Mapping[str, bytes | None], *inputs: Path | None) -> None:
    protect_inputs(filter(None, inputs), [out / name for name in files])
    write_folder(out, files)


def read_notes(path: Path | None) -> str | None:
    return path.read_text("utf-8-sig", errors="replace") if path else None
