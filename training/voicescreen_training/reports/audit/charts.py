"""The audit's figures. They are drawn from its results, so they can show no row."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.stats import rankdata

from voicescreen_training.audit.learners import MAJORITY
from voicescreen_training.audit.results import Classification, Design, Inputs, Regression, Structure
from voicescreen_training.reports.figures import (
    BLUE,
    GREY,
    ORANGE,
    PALE,
    TEAL,
    calm_style,
    to_image,
)

METRICS = {"auc": "ROC AUC", "balanced_accuracy": "Balanced accuracy", "accuracy": "Accuracy"}
DESIGNS = {
    Design.RANDOM_ROWS: "Random rows",
    Design.LATER_ROWS: "Known subjects, later",
    Design.UNSEEN_SUBJECTS: "Unseen subjects",
}
MOST_FEATURES = 20
_WIDTH = 9.0
_APART = {"wspace": 0.06}


@calm_style()
def protocol_gaps(result: Classification) -> bytes:
    models = sorted(result.models, key=lambda model: -model.optimism.auc)
    figure = Figure(figsize=(_WIDTH, 4.2))
    panels = figure.subplots(1, len(METRICS), sharex=True, sharey=True, gridspec_kw=_APART)
    places = np.arange(len(models))
    for axes, (metric, title) in zip(panels, METRICS.items(), strict=True):
        leaky = [getattr(model.record_wise, metric) for model in models]
        honest = [getattr(model.speaker_wise, metric) for model in models]
        axes.hlines(places, honest, leaky, color=GREY, linewidth=1.2)
        axes.plot(leaky, places, "D", color=ORANGE, markersize=5.5, label="Record-wise")
        axes.plot(honest, places, "o", color=BLUE, markersize=5.5, label="Speaker-wise")
        axes.set_title(title)
        axes.grid(axis="x")
    panels[0].set_xlim(right=1.03)
    panels[0].xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 10]))
    _name_rows(panels[0], [model.model for model in models])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return to_image(figure)


@calm_style()
def rankings(result: Classification) -> bytes:
    models = [model for model in result.models if model.model != MAJORITY]
    leaky = rankdata([-model.record_wise.auc for model in models], method="ordinal")
    honest = rankdata([-model.speaker_wise.auc for model in models], method="ordinal")
    figure = Figure(figsize=(_WIDTH, 3.6))
    axes = figure.subplots()
    for model, left, right in zip(models, leaky, honest, strict=True):
        colour = BLUE if right == 1 else ORANGE if left == 1 else GREY
        axes.plot([0, 1], [left, right], "o-", color=colour, linewidth=1 if colour == GREY else 2.2)
        axes.text(
            -0.04, left, f"{model.model}  {model.record_wise.auc:.3f}", ha="right", va="center"
        )
        axes.text(1.04, right, f"{model.speaker_wise.auc:.3f}  {model.model}", va="center")
    axes.text(-0.04, 0, "Record-wise AUC", ha="right", va="center", weight="bold")
    axes.text(1.04, 0, "Speaker-wise AUC", va="center", weight="bold")
    axes.set(xlim=(-0.8, 1.8), ylim=(len(models) + 0.5, -0.5))
    axes.set_axis_off()
    return to_image(figure)


@calm_style()
def design_gaps(result: Regression) -> bytes:
    figure = Figure(figsize=(_WIDTH, 1.1 + 0.36 * len(result.models)))
    panels = figure.subplots(1, len(result.designs), sharex=True, sharey=True, gridspec_kw=_APART)
    colours = {Design.RANDOM_ROWS: ORANGE, Design.LATER_ROWS: TEAL, Design.UNSEEN_SUBJECTS: BLUE}
    for axes, design in zip(panels, result.designs, strict=True):
        for place, model in enumerate(result.models):
            if design not in model.designs:
                continue
            r2 = model.designs[design].r2
            colour = GREY if model.inputs == Inputs.LABELS else colours[design]
            # R² has no floor; one wild model should not flatten the other bars.
            axes.barh(place, max(r2, -1), height=0.6, color=colour)
            axes.text(max(r2, 0) + 0.04, place, f"{r2:z.2f}".replace("-", "−"), va="center")
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set(title=DESIGNS[design], xlabel="R²")
    panels[0].set_xlim(min(panels[0].get_xlim()[0], -0.1), 1.35)
    panels[0].set_xticks(
        [tick for tick in (-1, -0.5, 0, 0.5, 1) if tick >= panels[0].get_xlim()[0]]
    )
    _name_rows(panels[0], [model.model for model in result.models])
    return to_image(figure)


@calm_style()
def subjects(structure: Structure) -> bytes:
    figure = Figure(figsize=(_WIDTH, 2.3))
    sizes, variance, naming = figure.subplots(1, 3)
    rows = structure.rows_per_subject
    step = 1 + (rows.most - rows.fewest) // 15
    edges = np.arange(rows.fewest - step, rows.most + 2 * step + 1, step) - 0.5
    counts = rows.subjects_by_rows
    sizes.hist(list(counts), edges, weights=list(counts.values()), color=BLUE, rwidth=0.85)
    sizes.set(title="Rows per subject", xlabel="Rows", ylabel="Subjects")
    for axis in (sizes.xaxis, sizes.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    share, named = structure.variance, structure.identification
    _against_chance(
        variance,
        "Label variance between subjects",
        share.between_share,
        share.between_share_by_chance,
    )
    _against_chance(naming, "Rows whose subject is named", named.accuracy, named.chance)
    return to_image(figure)


@calm_style()
def associations(structure: Structure) -> bytes:
    shown = structure.associations[:MOST_FEATURES]
    figure = Figure(figsize=(_WIDTH, 1.3 + 0.23 * len(shown)))
    axes = figure.subplots()
    series = [
        ("Between subjects", "o", BLUE, [each.spearman_between for each in shown]),
        ("Within subjects", "s", TEAL, [each.spearman_within for each in shown]),
    ]
    for label, marker, colour, correlations in series:
        points = np.array(correlations, dtype=float)
        if np.isfinite(points).any():
            axes.plot(points, np.arange(len(shown)), marker, color=colour, label=label)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    axes.grid(axis="y", color=PALE)
    axes.set(xlim=(-1.03, 1.03), xlabel="Spearman correlation with the label")
    _name_rows(axes, [each.feature for each in shown])
    figure.legend(loc="outside lower center", ncols=2)
    return to_image(figure)


def _against_chance(axes: Axes, title: str, measured: float, chance: float) -> None:
    bars = axes.bar(["This table", "By chance"], [measured, chance], 0.55, color=[BLUE, GREY])
    axes.bar_label(bars, fmt="{:.1%}", padding=2)
    axes.set(title=title, ylim=(0, 1.15), yticks=[0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    short = [name if len(name) <= 36 else name[:35] + "…" for name in names]
    axes.set_yticks(range(len(names)), short)
    axes.set_ylim(len(names) - 0.4, -0.6)
