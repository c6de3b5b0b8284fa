"""An audit as `audit.json`, and as one page that needs no other file."""

from voicescreen_training.audit import verdict
from voicescreen_training.audit.results import Audit
from voicescreen_training.reports.audit import charts
from voicescreen_training.reports.rendering import render

FILES = "audit.json", "audit.html"


def audit_files(audit: Audit) -> dict[str, bytes]:
    page = render(
        "audit.html.jinja",
        **dict(audit),
        charts=charts,
        material_auc=verdict.MATERIAL_AUC,
        material_gain=verdict.MATERIAL_GAIN,
    )
    return dict(zip(FILES, (f"{audit.model_dump_json(indent=2)}\n".encode(), page), strict=True))
