"""The card's figures."""

import numpy as np
import shap
from matplotlib.figure import Figure

from voicescreen.results import Thousand
from voicescreen_training.reports.card.explanations import ExplanationAudit, MeasureFindings
from voicescreen_training.reports.charts import MOST_MEASURES
from voicescreen_training.reports.figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    TEAL,
    calm_style,
    short,
    to_image,
)
from voicescreen_training.training import Training

_MOST_DOTS = 2000


@calm_style()
def thousand(people: Thousand, prevalence: float) -> bytes:
    figure = Figure(figsize=(8.4, 3.9))
    axes = figure.subplots()
    start = 0
    for count, label, colour, marker in (
        (people.found, "ill and referred", ORANGE, "s"),
        (people.missed, "ill but cleared", INK, "X"),
        (people.false_alarms, "healthy but referred", TEAL, "o"),
        (people.cleared, "healthy and cleared", PALE, "o"),
    ):
        rows, columns = np.divmod(np.arange(start, start + count), 50)
        axes.scatter(
            columns, -rows, 62, colour, marker=marker, linewidths=0, label=f"{count} {label}"
        )
        start += count
    axes.set_title(
        f"1,000 people with one recording each, of whom {100 * prevalence:.3g}% have the disease"
    )
    axes.margins(0.015, 0.04)
    axes.set_axis_off()
    figure.legend(loc="outside lower center", ncols=4)
    return to_image(figure)


@calm_style()
def beeswarm(training: Training, audit: ExplanationAudit) -> bytes:
    shown = _strongest_used(audit)
    columns = [each.column for each in shown]
    # One repeat holds every recording once, explained by a model that never heard its speaker.
    folds = training.folds[: training.recipe.folds]
    rows = np.concatenate([fold.held_out for fold in folds])
    step = -(-len(rows) // _MOST_DOTS)
    explanation = shap.Explanation(
        np.vstack([fold.contributions[:, columns] for fold in folds])[::step],
        data=training.cohort.values[rows][:, columns][::step],
        feature_names=[short(each.name) for each in shown],
    )
    figure = Figure(figsize=(8.4, 1.6 + 0.3 * len(shown)))
    axes = figure.subplots()
    np.random.seed(0)  # noqa: NPY002 - shap scatters its dots with the global generator
    shap.plots.beeswarm(
        explanation, len(shown), np.arange(len(shown)), ax=axes, show=False, plot_size=None, s=10
    )
    axes.tick_params(labelsize=9.5)
    axes.set_xlabel("SHAP value (log-odds); right raises the risk", fontsize=9.5)
    axes.set_title("Contributions for unseen speakers' recordings")
    return to_image(figure)


@calm_style()
def importance(audit: ExplanationAudit) -> bytes:
    shown = _strongest_used(audit)[::-1]
    figure = Figure(figsize=(8.4, 1.3 + 0.26 * len(shown)))
    panels = figure.subplots(1, 3, sharey=True)
    colours = [ORANGE if each.survives else BLUE for each in shown]
    for axes, title, unit, lengths in zip(
        panels,
        ("SHAP", "Permutation", "Stability"),
        ("Mean size, log-odds", "AUC lost when shuffled", f"Share of folds in the top {audit.top}"),
        zip(*((each.shap, each.permutation, each.share_in_top) for each in shown), strict=True),
        strict=True,
    ):
        axes.barh(range(len(shown)), lengths, color=colours)
        axes.set(title=title, xlabel=unit)
        axes.locator_params(axis="x", nbins=4)
    panels[0].set_yticks(range(len(shown)), [short(each.name) for each in shown])
    panels[2].set_xlim(0, 1)
    panels[2].axvline(audit.stable_share, color=GREY, linestyle=":")
    return to_image(figure)


def _strongest_used(audit: ExplanationAudit) -> list[MeasureFindings]:
    return [each for each in audit.measures if each.is_used][:MOST_MEASURES]
