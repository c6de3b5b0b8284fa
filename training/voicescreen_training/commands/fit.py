"""`voicescreen-train fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from voicescreen.common.terminal import reporting_errors, tell
from voicescreen.errors import InputError
from voicescreen.model_folders import name_of
from voicescreen.results import DEFAULT_PREVALENCE
from voicescreen_training.commands import options, steps


@reporting_errors
def fit(
    context: Context,
    out: options.Out,
    table: Annotated[
        Path | None,
        Argument(help="A table, or a folder of recordings.", show_default="the Oxford table"),
    ] = None,
    speaker: options.Speaker = "",
    label: Annotated[str, Option(metavar="COL", help="Column that says who is ill.")] = "",
    positive: options.Positive = None,
    negative: options.Negative = None,
    features: options.Features = None,
    exclude: options.Exclude = None,
    covariates: options.Covariates = None,
    site: Annotated[
        str | None, Option(metavar="COL", help="Also test on each site, fitted without it.")
    ] = None,
    allow: options.Allow = None,
    drop_incomplete: options.DropIncomplete = False,
    keep: Annotated[
        int | None, Option(min=1, metavar="K", help="Keep the K strongest, chosen in each fold.")
    ] = None,
    sensitivity: options.Sensitivity = None,
    prevalence: options.Prevalence = DEFAULT_PREVALENCE,
    repeats: options.Repeats = 10,
    language: options.Language = None,
    credit: options.Credit = None,
    caveat: options.Caveat = None,
    notes: options.Notes = None,
    task: options.Task = None,
    sheet: options.Sheet = None,
    names: options.Names = None,
    people: options.People = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Fit a model, test it on unseen speakers, and write model.json and its card."""
    from voicescreen_training.cohort import datasets
    from voicescreen_training.fitting.procedure import Recipe
    from voicescreen_training.training import train

    if table is None:
        table, credit = datasets.oxford_table(), credit or datasets.OXFORD_CREDIT
        speaker, label = speaker or datasets.OXFORD_SPEAKER, label or datasets.OXFORD_LABEL
    if not speaker or not label:
        raise InputError(
            "Say which columns hold the speaker and the label: --speaker COL --label COL."
        )
    added = steps.read_notes(notes)
    cohort = steps.read(table, context.params | {"speaker": speaker, "label": label})
    recipe = Recipe(sensitivity or Recipe.sensitivity, keep, seed, repeats=repeats)
    training = train(cohort, recipe, credit=credit, caveat=caveat, jobs=jobs)

    # Slow to import, so only after the checks.
    from voicescreen_training.reports.folder import fitted_files
    from voicescreen_training.reports.terminal import print_fit

    steps.write(out, fitted_files(training, name_of(out), added, prevalence), table, people, notes)
    print_fit(training)
    tell(f"Wrote {out}. Open its card.html, then run: voicescreen serve --models {out}")
