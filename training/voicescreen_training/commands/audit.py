"""`voicescreen-train audit`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from voicescreen.common.files import protect_inputs
from voicescreen.common.terminal import printable, reporting_errors
from voicescreen_training.commands.options import (
    Covariates,
    Exclude,
    Features,
    Jobs,
    Out,
    Positive,
    Seed,
)


@reporting_errors
def audit(
    table: Annotated[Path, Argument(help="A table with several rows for each subject.")],
    speaker: Annotated[str, Option(metavar="COL", help="Column that says who spoke.")],
    label: Annotated[str, Option(metavar="COL", help="Column to predict: yes/no or a number.")],
    out: Out,
    time: Annotated[
        str | None,
        Option(metavar="COL", help="Time of each row. Tests a numeric label on later rows."),
    ] = None,
    positive: Positive = None,
    features: Features = None,
    exclude: Exclude = None,
    covariates: Covariates = None,
    allow: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Keep this measure although it nearly copies the label."),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="A first look: no tuning, fewer repeats, smaller forests.")
    ] = False,
    repeats: Annotated[
        int | None,
        Option(min=1, help="Repeats of each cross-validation. 10 for yes/no, 1 for a number."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
) -> None:
    """Measure how much of a score comes from recognising the subject."""
    from voicescreen_training.audit.run import audit_cohort
    from voicescreen_training.cohort import Columns, read_cohort
    from voicescreen_training.reports.audit import report_paths, write_report

    columns = Columns(
        speaker,
        label,
        positive,
        features or (),
        exclude or (),
        covariates or (),
        time,
        allow=allow or (),
    )
    cohort = read_cohort(table, columns)
    paths = report_paths(out)
    protect_inputs([table], paths)
    out.mkdir(parents=True, exist_ok=True)  # fail now, not after minutes of fitting
    result = audit_cohort(
        cohort, allowed=features or (), quick=quick, repeats=repeats, seed=seed, jobs=jobs
    )
    write_report(result, out)

    _say(result.verdict.headline)
    for finding in result.verdict.findings:
        _say(f"- {finding}")
    _say(result.verdict.advice)
    if result.table.left_out and not features:
        _say(f"Not used as features: {', '.join(result.table.left_out)}.")
    print(printable(f"Wrote {' and '.join(map(str, paths))}"))


def _say(text: str) -> None:
    print(textwrap.fill(printable(text), 100, subsequent_indent="  ", break_on_hyphens=False))
