"""Filling the templates. Users' text stays text, in a page and in Markdown."""

import re
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from voicescreen.common.text import counted, listed
from voicescreen_training.reports.figures import data_uri

_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$!]|(?<![^\W_])_|_(?![^\W_])")

UNHEARD = (
    "Only you can know that the model had not heard these people before. If it had, the figures "
    "flatter it: its file holds no id, so most such overlaps leave no proof."
)
FIGURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV in this cohort",
    "npv": "NPV in this cohort",
    "auc": "AUC, mean over folds",
    "pooled_auc": "AUC, pooled",
    "brier": "Brier score",
    "mean_risk": "Mean risk",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
}


def render(template: str, **content: object) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: "not defined" if value is None else value,
    )
    environment.filters.update(
        counted=counted,
        data_uri=data_uri,
        names=_names,
        number=_number,
        percent="{:.0%}".format,
        text=_as_markdown_text,
    )
    return environment.get_template(template).render(content, unheard=UNHEARD).encode()


def _number(value: float | None, form: str = "z.3f") -> str:
    return "–" if value is None else format(value, form).replace("-", "−")


def _names(names: Iterable[str]) -> str:
    return listed(map(_as_markdown_text, names), 20)


def _as_markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
