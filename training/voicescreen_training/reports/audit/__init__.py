"""Write an audit as `audit.json` and as one page that needs no other file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from voicescreen.common.files import replacing
from voicescreen_training.audit import verdict
from voicescreen_training.audit.results import Audit
from voicescreen_training.reports.audit import charts
from voicescreen_training.reports.figures import data_uri


def report_paths(folder: Path) -> tuple[Path, Path]:
    return folder / "audit.json", folder / "audit.html"


def write_report(audit: Audit, folder: Path) -> None:
    texts = audit.model_dump_json(indent=2) + "\n", _page(audit)
    for path, text in zip(report_paths(folder), texts, strict=True):
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")


def _page(audit: Audit) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(data_uri=data_uri, number=_number)
    return environment.get_template("audit.html.jinja").render(
        **dict(audit),
        charts=charts,
        material_auc=verdict.MATERIAL_AUC,
        material_gain=verdict.MATERIAL_GAIN,
    )


def _number(value: float | None, form: str = "z.3f") -> str:
    return "–" if value is None else format(value, form).replace("-", "−")
