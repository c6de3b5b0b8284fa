"""The figures that cards, validations and papers share. Each draws on the axes that it is given."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.metrics import roc_curve

from voicescreen.common.arrays import Floats
from voicescreen.scoring.drift import NOTABLE_SHIFT
from voicescreen_training.evidence.performance import sensitivity, specificity
from voicescreen_training.evidence.shifts import Shift
from voicescreen_training.reports.figures import BLUE, GREY, INK, ORANGE, PALE, calm_style, short
from voicescreen_training.statistics.predictions import Predictions

MOST_MEASURES = 16
_MOST_DOTS = 1500
_GROUPS = 5


@calm_style()
def performance(recordings: Predictions) -> Figure:
    figure = Figure(figsize=(8.4, 4.1))
    left, right = figure.subplots(1, 2)
    _roc(left, recordings)
    _calibration(right, recordings)
    return figure


def _roc(axes: Axes, recordings: Predictions) -> None:
    levels = [("Recordings", recordings, BLUE), ("Speakers", recordings.per_speaker(), ORANGE)]
    has_repeats = len(levels[1][1].labels) < len(recordings.labels)
    for name, held_out, colour in levels[not has_repeats :]:
        false_alarms, found, _ = roc_curve(
            held_out.labels, held_out.risks, sample_weight=held_out.weights
        )
        axes.plot(false_alarms, found, color=colour, label=name)
        referred, cleared = sensitivity(held_out), specificity(held_out)
        if referred and cleared:
            point = 1 - cleared.value, referred.value
            axes.plot(*point, "o", color=colour, markeredgecolor="white", markersize=9, zorder=3)
    axes.plot([], [], "o", color=GREY, label="Operating point")
    axes.legend(loc="lower right")
    title = "ROC, pooled over folds" if np.ptp(recordings.folds) else "ROC"
    _square(axes, title, "Share of healthy referred", "Share of patients referred")


def _calibration(axes: Axes, recordings: Predictions) -> None:
    order = np.argsort(recordings.risks, kind="stable")
    points, weights = np.column_stack([recordings.risks, recordings.labels]), recordings.weights
    stated, observed = np.transpose(
        [
            np.average(points[rows], axis=0, weights=weights[rows])
            for rows in np.array_split(order, min(_GROUPS, len(order)))
        ]
    )
    axes.plot(stated, observed, "o-", color=BLUE)
    _square(axes, "Calibration, by fifths of recordings", "Mean risk", "Share from patients")


def _square(axes: Axes, title: str, across: str, up: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color=GREY, zorder=0)
    axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.set_aspect("equal")


@calm_style()
def risks(recordings: Predictions) -> Figure:
    """Each speaker's risk, from the first repeat."""
    speakers = recordings.where(recordings.repeats == 0).per_speaker()
    kinds = [
        (f"{name} ({len(found)})", found[:_MOST_DOTS], colour)
        for name, label, colour in (("Healthy", 0, BLUE), ("Patients", 1, ORANGE))
        if len(found := speakers.risks[speakers.labels == label])
    ]
    figure = Figure(figsize=(8.4, 1.1 + 0.8 * len(kinds)))
    axes, random = figure.subplots(), np.random.default_rng(0)
    for place, (_, found, colour) in enumerate(kinds):
        heights = place + random.uniform(-0.25, 0.25, len(found))
        axes.scatter(found, heights, 18, colour, alpha=0.75, linewidths=0)
    axes.axvline(threshold := speakers.thresholds.mean(), color=INK, linestyle="--", linewidth=1)
    axes.set_yticks(range(len(kinds)), [name for name, *_ in kinds])
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.5, len(kinds) - 0.5), title="Each speaker's risk")
    axes.set_xlabel(f"Risk. The dashed line is the threshold, {threshold:.2f}")
    return figure


@calm_style()
def shifts(measures: list[Shift]) -> Figure:
    shown = [(each, each.shift) for each in measures if each.shift][:MOST_MEASURES][::-1]
    figure = Figure(figsize=(8.4, 1.2 + 0.28 * len(shown)))
    axes = figure.subplots()
    axes.axvspan(-NOTABLE_SHIFT, NOTABLE_SHIFT, color=PALE, zorder=0)
    axes.axvline(0, color=GREY, linewidth=1, zorder=1)
    for place, (each, shift) in enumerate(shown):
        colour = ORANGE if each.has_shifted else BLUE
        axes.plot([shift.low, shift.high], [place, place], color=colour)
        axes.plot(shift.value, place, "o", color=colour)
    axes.set_yticks(range(len(shown)), [short(each.measure) for each, _ in shown])
    axes.set(ylim=(-0.6, len(shown) - 0.4), title="Shift from training, with 95% intervals")
    axes.set_xlabel("Training standard deviations. Orange measures have clearly shifted")
    return figure


@calm_style()
def decision_curves(curves: dict[float, dict[str, Floats]]) -> Figure:
    """A panel for each prevalence."""
    figure = Figure(figsize=(8.4, 3.9))
    panels = figure.subplots(1, len(curves), squeeze=False)[0]
    for axes, (prevalence, curve) in zip(panels, curves.items(), strict=True):
        for key, name, colour, line in (
            ("refer_by_risk", "Refer by risk", BLUE, "-"),
            ("refer_by_call", "Refer by the call", ORANGE, "-"),
            ("refer_everyone", "Refer everyone", GREY, "--"),
            ("refer_nobody", "Refer nobody", INK, ":"),
        ):
            axes.plot(curve["threshold_probability"], curve[key], line, color=colour, label=name)
        axes.set(ylim=(-0.25 * prevalence, 1.05 * prevalence), ylabel="Net benefit")
        axes.set_title(f"Where {100 * prevalence:.3g}% have the disease")
        axes.set_xlabel("Chance of disease from which one would refer")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
