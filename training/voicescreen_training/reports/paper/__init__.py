"""What a paper needs: predictions, tables, and figures as vectors."""

import numpy as np
import polars as pl

from voicescreen.common.arrays import Floats
from voicescreen.tables.writer import as_csv
from voicescreen_training.evidence.decisions import decision_curve
from voicescreen_training.evidence.shifts import Shift
from voicescreen_training.reports import charts
from voicescreen_training.reports.figures import to_image
from voicescreen_training.reports.paper import tables
from voicescreen_training.trial import Trial

PREDICTIONS, PAPER = "predictions.csv", "paper"
_VECTORS = ("svg", "pdf")


def decision_curves(trial: Trial, prevalence: float) -> dict[float, dict[str, Floats]]:
    """Per speaker, in this cohort and where the disease is as common as `prevalence`."""
    speakers, fitted = trial.held_out.per_speaker(), trial.spec.evidence.prevalence
    share = trial.cohort.speaker_labels.mean()
    return {each: decision_curve(speakers, fitted, each) for each in (share, prevalence)}


def paper_files(trial: Trial, prevalence: float, shifts: list[Shift]) -> dict[str, bytes | None]:
    """By name. A file that this cohort cannot give is None."""
    held_out = trial.held_out
    curves = decision_curves(trial, prevalence) if np.ptp(held_out.labels) else {}
    stacked = [pl.DataFrame({"prevalence": each, **curve}) for each, curve in curves.items()]
    frames = {
        "cohort": tables.cohort_table(trial.cohort),
        "flow": tables.flow(trial.cohort),
        "other-groups": tables.other_groups(trial) if len(trial.cohort.others) else None,
        "coefficients": tables.coefficients(trial.spec),
        "operating-points": tables.operating_points(held_out, trial.spec.threshold),
        "decision-curve": pl.concat(stacked) if curves else None,
    }
    figures = {
        "risks": charts.risks(held_out),
        "performance": charts.performance(held_out) if curves else None,
        "decision-curve": charts.decision_curves(curves) if curves else None,
        "shifts": charts.shifts(shifts) if any(each.shift for each in shifts) else None,
    }
    return {
        PREDICTIONS: as_csv(tables.predictions(trial)),
        **{
            f"{PAPER}/{name}.csv": None if frame is None else as_csv(frame)
            for name, frame in frames.items()
        },
        **{
            f"{PAPER}/{name}.{kind}": to_image(figure, kind) if figure else None
            for name, figure in figures.items()
            for kind in _VECTORS
        },
    }
