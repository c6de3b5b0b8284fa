"""The `voicescreen` command. Each subcommand imports what it needs, to start quickly."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from voicescreen.cli import options
from voicescreen.common.terminal import SOME_REJECTED, reporting_errors
from voicescreen.results import DEFAULT_PREVALENCE, Engine, Explain, Options, TableChoices

app = typer.Typer(
    help="Explained screening for Parkinson's disease. A research aid, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
@reporting_errors
def serve(
    host: Annotated[str | None, Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(show_default="8000")] = None,
    workers: Annotated[int | None, Option(help="Server processes.", show_default="1")] = None,
    models: Annotated[
        Path | None, Option(metavar="DIR", help="Also serve this model, or each one in it.")
    ] = None,
    default_model: Annotated[
        str | None, Option(metavar="NAME", help="Answers /v1/screen.", show_default="oxford")
    ] = None,
    audio_model: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Answers /v1/screen/audio for its own task and language. Repeat for each.",
            show_default="the shipped ones",
        ),
    ] = None,
) -> None:
    """Serve the web page, the API and Swagger UI."""
    from voicescreen.http.server import run

    run(
        {
            "host": host,
            "port": port,
            "workers": workers,
            "models": models,
            "default_model": default_model,
            "audio_model": ",".join(audio_model) if audio_model else None,
        }
    )


@app.command()
@reporting_errors
def screen(
    files: Annotated[
        list[Path], Argument(help="Tables (- for standard input), or audio files and folders.")
    ],
    model: Annotated[
        str | None,
        Option(metavar="NAME_OR_DIR", show_default="oxford, or the one for the task and language"),
    ] = None,
    language: options.Language = None,
    speaker: Annotated[
        str | None, Option(metavar="COL", help="Column that says who spoke.")
    ] = None,
    id_column: Annotated[
        str | None, Option("--id", metavar="COL", help="Column that names each recording.")
    ] = None,
    sheet: options.Sheet = None,
    as_json: Annotated[bool, Option("--json", help="Print what HTTP would answer.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write .csv, .tsv, .xlsx or .parquet.")
    ] = None,
    explain: Explain = "all",
    engine: Engine = "exact",
    prevalence: Annotated[float, Option(help="In the screened population.")] = DEFAULT_PREVALENCE,
    person: options.Person = None,
    names: options.Names = None,
    people: options.People = None,
    timeline: options.Timeline = False,
    jobs: options.Jobs = -1,
) -> None:
    """Screen recordings and speakers. Exits with 3 if some rows were rejected, 1 on failure."""
    from voicescreen.cli.screen import screen_files
    from voicescreen.cli.screen_audio import AudioChoices

    chosen = Options.of(explain, engine, prevalence, language)
    audio = AudioChoices(person, names, people, timeline, jobs)
    choices = TableChoices(speaker=speaker, id=id_column, sheet=sheet)
    if screen_files(files, model, choices, audio, chosen, as_json, output).rejected:
        raise typer.Exit(SOME_REJECTED)


@app.command()
@reporting_errors
def measure(
    sources: Annotated[
        list[Path], Argument(help="Audio files, folders, or a manifest with a `path` column.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write .csv, .tsv, .xlsx or .parquet, not standard output."),
    ] = None,
    language: options.Language = None,
    textgrid: Annotated[
        Path | None,
        Option(metavar="DIR", file_okay=False, help="Write what was measured here, for Praat."),
    ] = None,
    task: options.Task = None,
    sheet: options.Sheet = None,
    names: options.Names = None,
    people: options.People = None,
    jobs: options.Jobs = -1,
) -> None:
    """Turn audio into a table of measures. Exits with 3 if some files were refused."""
    from voicescreen.cli.measure import measure_sources
    from voicescreen.collection import Naming

    if measure_sources(
        sources, Naming(names, people, sheet, language), output, textgrid, task, jobs
    ):
        raise typer.Exit(SOME_REJECTED)
