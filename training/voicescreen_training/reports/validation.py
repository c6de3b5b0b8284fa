"""A validation as `validation.json`, and as one page that needs no other file."""

import numpy as np

from voicescreen_training.reports import charts
from voicescreen_training.reports.figures import to_image
from voicescreen_training.reports.paper import decision_curves, paper_files, tables, tripod
from voicescreen_training.reports.rendering import render
from voicescreen_training.validation.run import Validated

PAGE = "validation.html"


def validation_files(validated: Validated, prevalence: float) -> dict[str, bytes | None]:
    result, scored = validated.result, validated.held_out
    figures = {"risks": charts.risks(scored)}
    if np.ptp(scored.labels):
        figures["performance"] = charts.performance(scored)
        figures["decisions"] = charts.decision_curves(decision_curves(validated, prevalence))
    if any(each.shift for each in result.shifts):
        figures["shifts"] = charts.shifts(result.shifts)
    page = render(
        "validation.html.jinja",
        **dict(result),
        images={name: to_image(figure) for name, figure in figures.items()},
        people=tables.cohort_table(validated.cohort, with_measures=False),
        flow=tables.flow(validated.cohort),
        other_groups=tables.other_groups(validated),
        most_measures=charts.MOST_MEASURES,
        tripod=tripod,
    )
    return {
        "validation.json": f"{result.model_dump_json(indent=2)}\n".encode(),
        PAGE: page,
        **paper_files(validated, prevalence, result.shifts),
    }
