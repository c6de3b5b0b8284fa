"""`voicescreen-train audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from voicescreen.common.terminal import reporting_errors
from voicescreen_training.commands import options, steps


@reporting_errors
def audit(
    context: Context,
    table: Annotated[
        Path,
        Argument(help="A table with several rows for each subject, or a folder of recordings."),
    ],
    speaker: options.Speaker,
    label: Annotated[str, Option(metavar="COL", help="Column to predict: yes/no or a number.")],
    out: options.Out,
    time: Annotated[
        str | None,
        Option(metavar="COL", help="Time of each row. Tests a numeric label on later rows."),
    ] = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    features: options.Features = None,
    exclude: options.Exclude = None,
    covariates: options.Covariates = None,
    allow: options.Allow = None,
    drop_incomplete: options.DropIncomplete = False,
    quick: Annotated[
        bool, Option("--quick", help="A first look: no tuning, fewer repeats, less slow work.")
    ] = False,
    repeats: Annotated[
        int | None,
        Option(min=1, help="Repeats of each cross-validation. 10 for yes/no, 1 for a number."),
    ] = None,
    task: options.Task = None,
    sheet: options.Sheet = None,
    names: options.Names = None,
    people: options.People = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Measure how much of a score comes from recognising the subject."""
    from voicescreen_training.audit.run import audit_cohort
    from voicescreen_training.reports.audit import FILES, audit_files
    from voicescreen_training.reports.terminal import print_verdict, say

    cohort = steps.read(table, context.params)
    out.mkdir(parents=True, exist_ok=True)  # fail now, not after minutes of fitting
    result = audit_cohort(
        cohort, allowed=features or (), quick=quick, repeats=repeats, seed=seed, jobs=jobs
    )
    steps.write(out, audit_files(result), table, people)

    print_verdict(result.verdict.headline, result.verdict.findings, result.verdict.advice)
    say(*cohort.omissions)
    if result.table.left_out and not features:
        say(f"Not used as features: {', '.join(result.table.left_out)}.")
    say(f"Wrote {' and '.join(str(out / name) for name in FILES)}")
