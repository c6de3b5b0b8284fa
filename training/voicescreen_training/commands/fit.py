"""`voicescreen-train fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from voicescreen.common.terminal import reporting_errors, tell
from voicescreen.errors import InputError
from voicescreen.model_folders import name_of
from voicescreen_training.commands import options


@reporting_errors
def fit(
    out: options.Out,
    table: Annotated[Path | None, Argument(help="Your cohort. Default: the Oxford table.")] = None,
    speaker: options.Speaker = None,
    label: options.Label = None,
    positive: options.Positive = None,
    features: options.Features = None,
    exclude: options.Exclude = None,
    covariates: options.Covariates = None,
    site: Annotated[
        str | None, Option(metavar="COL", help="Also test on each site, fitted without it.")
    ] = None,
    allow: Annotated[
        list[str] | None, Option(metavar="COL", help="Keep a measure that looks like a mistake.")
    ] = None,
    keep: Annotated[
        int | None, Option(min=1, metavar="K", help="Keep the K strongest, chosen in each fold.")
    ] = None,
    sensitivity: Annotated[
        float, Option(help="The share of new patients' recordings to refer, on average.")
    ] = 0.9,
    repeats: Annotated[
        int, Option(min=1, max=100, help="How often to repeat the 4-fold test.")
    ] = 10,
    credit: Annotated[str | None, Option(help="Whose data this is, for the card.")] = None,
    caveat: Annotated[str | None, Option(help="A sentence for the notice in every answer.")] = None,
    notes: Annotated[
        Path | None, Option(metavar="FILE", help="Markdown in UTF-8 to add to the card.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Fit a model, test it on unseen speakers, and write model.json and its card."""
    from voicescreen_training.cohort import Columns, datasets, read_cohort
    from voicescreen_training.fitting.procedure import Recipe
    from voicescreen_training.reports.folder import write_folder
    from voicescreen_training.reports.terminal import print_report
    from voicescreen_training.training import train

    if not 0 < sensitivity < 1:
        raise InputError(f"--sensitivity is {sensitivity:g}. Give a fraction, such as 0.9.")
    if table is None:
        table, credit = datasets.oxford_table(), credit or datasets.OXFORD_CREDIT
        speaker, label = speaker or datasets.OXFORD_SPEAKER, label or datasets.OXFORD_LABEL
    if not speaker or not label:
        raise InputError(
            "Say which columns hold the speaker and the label: --speaker COL --label COL."
        )
    added = notes.read_text("utf-8-sig", errors="replace") if notes else None
    columns = Columns(
        speaker,
        label,
        positive,
        features or (),
        exclude or (),
        covariates or (),
        site=site,
        allow=allow or (),
    )
    recipe = Recipe(sensitivity, keep, seed, repeats=repeats)
    training = train(
        read_cohort(table, columns),
        recipe,
        credit=credit,
        caveat=caveat,
        jobs=jobs,
    )

    # Slow to import, so only after the checks.
    from voicescreen_training.reports.card import build_card

    write_folder(training, build_card(training, name_of(out), added), out)
    print_report(training)
    tell(f"Wrote {out}. Read its card.md, then run: voicescreen serve --models {out}")
