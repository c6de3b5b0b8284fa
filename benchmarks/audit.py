"""The whole audit against a plain serial GridSearchCV loop over the same folds, models and grids.

Usage: python benchmarks/audit.py TABLE --speaker name --label status [--repeats 2]

The audit's time includes starting its workers, describing the table and writing the report.
The loop only fits and scores. Both must arrive at the same AUCs.
"""

import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer
from rich.progress import track
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from voicescreen.common.files import write_folder
from voicescreen_training.audit.columns import set_aside_give_aways
from voicescreen_training.audit.folds import NestedFold, nested_folds, record_wise, speaker_wise
from voicescreen_training.audit.learners import Learner, learners
from voicescreen_training.audit.run import REPEATS, audit_cohort
from voicescreen_training.cohort import Cohort, Columns, read_cohort
from voicescreen_training.fitting.selection import drop_collinear
from voicescreen_training.reports.audit import audit_files


class DropCollinear(TransformerMixin, BaseEstimator):
    def fit(self, values, labels=None):
        self.kept_ = drop_collinear(values)
        return self

    def transform(self, values):
        # The audit's memory order: sums then round alike, and no histogram bin's tie flips.
        return np.ascontiguousarray(values[:, self.kept_])


def grid_search(learner: Learner, values, labels, fold: NestedFold) -> GridSearchCV:
    steps = [("drop", DropCollinear()), ("scale", StandardScaler()), ("model", learner.estimator)]
    grid = {f"model__{name}": options for name, options in learner.grid.items()}
    inner = [tuple(np.searchsorted(fold.train, rows) for rows in split) for split in fold.inner]
    search = GridSearchCV(Pipeline(steps), grid, scoring="roc_auc", cv=inner)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return search.fit(values[fold.train], labels[fold.train])


def plain_loop(cohort: Cohort, repeats: int, seed: int) -> np.ndarray:
    """Mean AUC, protocols x learners."""
    values, labels = cohort.values, cohort.target.astype(int)
    folds = [
        fold
        for protocol in (record_wise, speaker_wise)
        for fold in nested_folds(protocol, cohort.speakers, labels, repeats, seed, tuned=True)
    ]
    aucs = [
        [
            grid_search(learner, values, labels, fold).score(values[fold.test], labels[fold.test])
            for learner in learners(seed)
        ]
        for fold in track(folds, "Plain loop")
    ]
    return np.mean(np.split(np.array(aucs), 2), axis=1)


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0


def cpu_seconds() -> float:
    """Of this process and its workers, which joblib keeps alive between calls."""
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


@contextmanager
def timed() -> Iterator[Cost]:
    cost, wall, cpu = Cost(), time.perf_counter(), cpu_seconds()
    yield cost
    cost.wall, cost.cpu = time.perf_counter() - wall, cpu_seconds() - cpu


def main(
    table: Path,
    speaker: Annotated[str, typer.Option()],
    label: Annotated[str, typer.Option(help="A yes/no label.")],
    repeats: Annotated[int, typer.Option(min=1)] = REPEATS,
    jobs: int = -1,
    seed: int = 0,
) -> None:
    cohort = read_cohort(table, Columns(speaker, label))
    if not cohort.is_binary:
        raise typer.BadParameter("Only a yes/no label is tuned.", param_hint="--label")
    with timed() as ours, tempfile.TemporaryDirectory() as folder:
        audit = audit_cohort(cohort, repeats=repeats, seed=seed, jobs=jobs)
        write_folder(Path(folder), audit_files(audit))
    # On fits this small, more threads only slow the loop down.
    with timed() as plain, threadpool_limits(1):
        expected = plain_loop(set_aside_give_aways(cohort, ())[0], repeats, seed)

    found = [[each.record_wise.auc, each.speaker_wise.auc] for each in audit.classification.models]
    difference = np.abs(np.transpose(found) - expected).max()
    print(f"{audit.classification.outer_folds} outer folds under each protocol")
    print(f"{'':12}{'wall s':>9}{'CPU s':>9}")
    print(f"{'plain loop':12}{plain.wall:9.1f}{plain.cpu:9.1f}")
    print(f"{'audit':12}{ours.wall:9.1f}{ours.cpu:9.1f}")
    print(f"{'ratio':12}{ours.wall / plain.wall:9.2f}{ours.cpu / plain.cpu:9.2f}")
    print(f"largest difference in mean AUC: {difference:.1e}")
    if difference > 1e-9:
        raise SystemExit("The audit and the loop disagree, so their times do not compare.")


if __name__ == "__main__":
    typer.run(main)
