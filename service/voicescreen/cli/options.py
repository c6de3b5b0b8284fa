"""Options that `voicescreen` and `voicescreen-train` share."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from voicescreen.audio import TASKS
from voicescreen.common.languages import language_code
from voicescreen.errors import InputError


def _known_task(name: str | None) -> str | None:
    if name is not None and name not in TASKS:
        raise BadParameter(f"Choose one of {', '.join(TASKS)}.")
    return name


def _as_a_code(language: str | None) -> str | None:
    try:
        return language_code(language)
    except InputError as error:
        raise BadParameter(str(error)) from None


_AUDIO = "Recordings"

Task = Annotated[
    str | None,
    Option(
        metavar="|".join(TASKS),
        help="Measure only this task, and refuse files that hold another.",
        show_default="the task that the files hold",
        callback=_known_task,
        rich_help_panel=_AUDIO,
    ),
]
Names = Annotated[
    str | None,
    Option(
        metavar="PATTERN",
        help="Take columns from the files' names, as in '{speaker}_*'.",
        rich_help_panel=_AUDIO,
    ),
]
People = Annotated[
    Path | None,
    Option(
        metavar="SHEET",
        help="Add the columns of this table, which has a row for each person.",
        rich_help_panel=_AUDIO,
    ),
]
Person = Annotated[
    str | None,
    Option(
        metavar="ID",
        help="All the audio is this one person's.",
        show_default="each file is another person's",
        rich_help_panel=_AUDIO,
    ),
]
Timeline = Annotated[
    bool,
    Option("--timeline", help="Add the pauses and the pitch to --json.", rich_help_panel=_AUDIO),
]
Language = Annotated[
    str | None,
    Option(
        metavar="CODE",
        help="The language that everyone read, which is their first language, such as it or en.",
        callback=_as_a_code,
    ),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The sheet to read, in a workbook with several.")
]
Jobs = Annotated[int, Option(min=-1, help="Worker processes; -1 uses every core.")]
