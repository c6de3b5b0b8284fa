"""Command-line options that `fit` and `audit` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Speaker = Annotated[str | None, Option(metavar="COL", help="Column that says who spoke.")]
Label = Annotated[str | None, Option(metavar="COL", help="Column to predict.")]
Positive = Annotated[
    str | None, Option(metavar="VALUE", help="The label that means disease, where it is not plain.")
]
Features = Annotated[
    list[str] | None,
    Option("--feature", metavar="COL", help="Use only these measures. Repeat for each."),
]
Exclude = Annotated[
    list[str] | None, Option(metavar="COL", help="Leave this column out. Repeat for each.")
]
Covariates = Annotated[
    list[str] | None,
    Option(
        "--covariate",
        metavar="COL",
        help="Report on this column instead of training on it. Age, sex and site always are.",
    ),
]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="Seed for splits and resampling.")]
Jobs = Annotated[int, Option(min=-1, help="Worker processes; -1 uses every core.")]
Out = Annotated[Path, Option(metavar="DIR", file_okay=False, help="Folder to write to.")]
