"""The audio of `voicescreen screen`: files and folders, and whose they are."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from voicescreen.collection import Naming, hear_files, list_recordings
from voicescreen.collection.sheets import PATH, column_called
from voicescreen.common.files import protect_inputs
from voicescreen.common.languages import LANGUAGE
from voicescreen.common.text import quoted
from voicescreen.errors import InputError
from voicescreen.model import load, shipped_audio_models
from voicescreen.results import Options, TableChoices
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.study.audio import audio_rows, task_wanted
from voicescreen.study.columns import apart_from_ours
from voicescreen.study.rows import Rows
from voicescreen.tables.people import SPEAKER, speakers_in
from voicescreen.tables.table import list_columns


@dataclass(frozen=True)
class AudioChoices:
    person: str | None
    names: str | None
    people: Path | None
    timeline: bool
    jobs: int

    def refuse_for_tables(self) -> None:
        if self.person is not None or self.names or self.people or self.timeline:
            raise InputError(
                "--person, --names, --people and --timeline are for audio. For a table, name the "
                "column that says who spoke with --speaker."
            )


def rows_of_audio(
    sources: list[Path],
    model_name: str | None,
    choices: TableChoices,
    audio: AudioChoices,
    options: Options,
    outputs: list[Path],
) -> tuple[LoadedModel, Rows]:
    """A file is a person of its own, unless the user has said whose it is."""
    models = [load(model_name)] if model_name else shipped_audio_models()
    task = task_wanted(models)
    naming = Naming(audio.names, audio.people, choices.sheet, options.language)
    listing = list_recordings(sources, naming)
    protect_inputs([*listing.files, *filter(None, [audio.people])], outputs)
    columns, paths = listing.columns, listing.columns[PATH]
    named = column_called(columns, choices.speaker or SPEAKER)
    if choices.speaker and not named:
        raise InputError(
            f"There is no column {quoted(choices.speaker)}. {list_columns(columns.columns)} To say "
            "that all the audio is one person's, use --person."
        )
    if audio.person is not None and (named or not audio.person.strip()):
        raise InputError("--person takes one id, and then nothing else may say who spoke.")
    speakers = speakers_in(columns[named]).fill_null(paths) if named else paths
    if audio.person:
        speakers = pl.Series([audio.person] * len(paths))
    whose = pl.DataFrame({"id": paths, SPEAKER: speakers, LANGUAGE: listing.column(LANGUAGE)})
    outcomes = hear_files(listing.files, task, audio.jobs)
    model, rows = audio_rows(models, whose, outcomes, options, audio.timeline)
    own = [each for each in columns if each.name not in (PATH, named)]
    return model, replace(rows, own=[each.alias(apart_from_ours(each.name)) for each in own])
