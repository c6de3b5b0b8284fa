"""The options that the commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from voicescreen.cli.options import Jobs, Language, Names, People, Sheet, Task

__all__ = ["Jobs", "Language", "Names", "People", "Sheet", "Task"]


def _fraction(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter("Give a fraction between 0 and 1, such as 0.9 for 90%.")
    return value


Model = Annotated[str, Argument(help="A shipped model's name, or a model's folder.")]
SiteCohort = Annotated[
    Path, Argument(help="A table of measures, a manifest of recordings, or a folder of them.")
]
Speaker = Annotated[str, Option(metavar="COL", help="Column that says who spoke.")]
SiteLabel = Annotated[str | None, Option(metavar="COL", help="Column that says who is ill.")]
AllHealthy = Annotated[
    bool, Option("--all-healthy", help="In place of --label: every speaker is a healthy volunteer.")
]
Positive = Annotated[
    str | None, Option(metavar="VALUE", help="The label that means disease, where it is not plain.")
]
Negative = Annotated[
    str | None,
    Option(metavar="VALUE", help="The label of the healthy, where there are more groups."),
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
        help="Report results by this column. Age, sex, site and equipment always are.",
    ),
]
Allow = Annotated[
    list[str] | None,
    Option(
        metavar="COL", help="Trust this measure, or these speaker ids, whatever they look like."
    ),
]
DropIncomplete = Annotated[
    bool,
    Option("--drop-incomplete", help="Leave out rows that have a missing or impossible value."),
]
Sensitivity = Annotated[
    float | None,
    Option(
        help="The share of new patients' recordings to refer, on average.",
        show_default="0.9, or the parent model's",
        callback=_fraction,
    ),
]
Specificity = Annotated[
    float | None,
    Option(
        help="Without patients: the share of healthy volunteers' recordings not to refer.",
        show_default="0.9",
        callback=_fraction,
    ),
]
Minimum = Annotated[
    float, Option(help="The least that you would accept. Choose it in advance.", callback=_fraction)
]
Credit = Annotated[str | None, Option(help="Whose data this is, for the card.")]
Caveat = Annotated[str | None, Option(help="A sentence for the notice in every answer.")]
Notes = Annotated[Path | None, Option(metavar="FILE", help="Markdown in UTF-8 to add to the card.")]
Prevalence = Annotated[
    float, Option(help="In the population to be screened, for the reports.", callback=_fraction)
]
Repeats = Annotated[int, Option(min=1, max=100, help="How often to repeat the 4-fold test.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="Seed for splits and resampling.")]
Out = Annotated[Path, Option(metavar="DIR", file_okay=False, help="Folder to write to.")]
