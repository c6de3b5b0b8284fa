"""Results on a terminal."""

from statistics import fmean
from typing import get_args

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from voicescreen.results import Level, Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.screener import Screener
from voicescreen.scoring.tally import Tally
from voicescreen.study.document import answers_of
from voicescreen.study.run import Part
from voicescreen.terminal import printable

_MOST_ROWS = 300
_MOST_BARS = 25
_BAR = 12
_COLOURS = {"refer": "dark_orange", "clear": "dodger_blue1", "inconclusive": "default"}


class TerminalSink:
    def __init__(self, screener: Screener, options: Options) -> None:
        self._screener, self._options = screener, options
        self._labels = {each.name: printable(each.label) for each in screener.inputs.used}
        self._shown: dict[str, list[Answer]] = {"recordings": [], "speakers": [], "errors": []}
        self._tallies = {level: Tally(screener.name) for level in get_args(Level)}
        self._console = Console(markup=False, emoji=False, highlight=False)

    def add(self, part: Part) -> None:
        self._tallies[part.level].add_scores(self._screener, part.scores, int((~part.usable).sum()))
        self._shown["errors"] += part.errors[: _MOST_ROWS - len(self._shown["errors"])]
        shown = self._shown[part.level]
        batches = answers_of(self._screener, part, self._options)
        while len(shown) < _MOST_ROWS and (answers := next(batches, None)):
            shown += answers[: _MOST_ROWS - len(shown)]

    def finish(self) -> None:
        recordings, speakers, errors = self._shown.values()
        if len(recordings) == 1:
            self._explain(recordings[0])
        else:
            self._list("recordings")
            self._list("speakers")
            if len(speakers) == 1:
                self._explain(speakers[0])
        if recordings and "measures" in recordings[0]:
            self._measures(recordings)
        for error in errors:
            place = " ".join(filter(None, [error.get("file"), f"row {error['row']}", error["id"]]))
            self._say(f"Rejected {place}: {error['message']}", "red")
        self._more(self._tallies["recordings"].rejected, "rejected rows")
        if lost := self._tallies["speakers"].rejected:
            self._say(f"Speakers with no usable recording: {lost:,}.", "red")
        about = self._screener.writer.about["recordings"]
        if not self._screener.makes_calls:
            self._say(f"Model {about['name']}: {about['notice']}", "dim")
            return
        self._say(
            f"Model {about['name']} refers from risk {self._screener.spec.threshold:.2f}: "
            f"sensitivity {about['sensitivity']:.2f} and specificity {about['specificity']:.2f} on "
            f"unseen speakers. Risks hold for its training cohort, where {about['prevalence']:.0%} "
            f"had the disease. {about['notice']}",
            "dim",
        )

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style))

    def _more(self, count: int, what: str) -> None:
        if count > _MOST_ROWS:
            self._say(
                f"… and {count - _MOST_ROWS:,} more {what}. Write them all with -o or --json."
            )

    def _list(self, level: str) -> None:
        count = sum(self._tallies[level].calls.values())
        if not count:
            return
        title = f"{count:,} {level[: None if count > 1 else -1]}"
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, title_justify="left")
        table.title = f"{title}, {self._tallies[level].outcome}"
        names = ["row", "id"] if level == "recordings" else ["speaker", "recordings", "rejected"]
        for name in (*names, "call", "risk (95%)", "strongest"):
            table.add_column(name, overflow="fold", no_wrap=name == "risk (95%)")
        for answer in self._shown[level]:
            low, high = answer["risk_interval"]
            table.add_row(
                *("" if answer[name] is None else printable(str(answer[name])) for name in names),
                Text(answer["call"] + "*" * bool(answer["warnings"]), _COLOURS[answer["call"]]),
                f"{answer['risk']:.2f} ({low:.2f}–{high:.2f})",
                self._labels[answer["shap"]["contributions"][0]["feature"]]
                if answer["shap"]
                else "",
            )
        self._console.print(table)
        if any(answer["warnings"] for answer in self._shown[level]):
            self._say("* A measure lay outside the training range, and was clipped.", "dim")
        self._more(count, level)

    def _explain(self, answer: Answer) -> None:
        (low, high), population = answer["risk_interval"], answer["population"]
        self._say(answer["summary"], f"bold {_COLOURS[answer['call']]}")
        risk = f"Risk {answer['risk']:.2f} (95%: {low:.2f} to {high:.2f})."
        if self._screener.makes_calls:
            risk += (
                f" Where {population['prevalence'] * 100:g}% have the disease, "
                f"that is {population['risk']:.1%}."
            )
        self._say(risk)
        if answer["shap"]:
            self._bars(answer)
        for warning in answer["warnings"]:
            self._say(warning["message"], "yellow")

    def _measures(self, recordings: list[Answer]) -> None:
        """All that was measured in the audio, whether or not the model uses it."""
        assert self._screener.task
        table = Table("measured", box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("mean" if len(recordings) > 1 else "value", justify="right")
        table.add_column("unit")
        for entry in self._screener.task.measures:
            mean = fmean(answer["measures"][entry.name] for answer in recordings)
            table.add_row(entry.label, f"{mean:.3g}", entry.unit)
        self._console.print(table)

    def _bars(self, answer: Answer) -> None:
        contributions = answer["shap"]["contributions"][:_MOST_BARS]
        weights = {
            each["feature"]: each["weight"] for each in (answer["lime"] or {}).get("weights", [])
        }
        largest = abs(contributions[0]["contribution"]) or 1
        table = Table("measure", box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("value", justify="right")
        table.add_column("SHAP", justify="right")
        table.add_column("lowers".rjust(_BAR) + "│raises", no_wrap=True)
        table.add_column("LIME" if weights else "", justify="right")
        for each in contributions:
            effect = each["contribution"]
            bar = "█" * round(abs(effect) / largest * _BAR)
            left, right = ("", bar) if effect > 0 else (bar, "")
            table.add_row(
                self._labels[each["feature"]],
                f"{each['value']:.4g}",
                f"{effect:+.3f}",
                Text.assemble(
                    (left.rjust(_BAR), _COLOURS["clear"]), "│", (right, _COLOURS["refer"])
                ),
                f"{weights[each['feature']]:+.3f}" if weights else "",
            )
        self._console.print(table)
