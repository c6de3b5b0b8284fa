"""Results on a terminal."""

from statistics import fmean
from typing import get_args

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from voicescreen.common.terminal import printable
from voicescreen.results import Level, Options
from voicescreen.scoring.answers import Answer
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.tally import Tally
from voicescreen.study.document import answers_of
from voicescreen.study.findings import Findings
from voicescreen.study.run import ResultBlock

_MOST_ROWS = 300
_MOST_BARS = 25
_BAR = 8
_COLOURS = {"refer": "dark_orange", "clear": "dodger_blue1", "inconclusive": "default"}


def _span(interval: tuple[float, float], between: str = "–") -> str:
    return between.join(f"{end:.2f}" for end in interval)


def _whose(answer: Answer) -> tuple[str, str]:
    if "row" in answer:
        return str(answer["row"]), answer["id"] or ""
    rejected = f", {answer['rejected']} rejected" * bool(answer["rejected"])
    return answer["speaker"], f"{answer['recordings']}{rejected}"


class TerminalSink:
    def __init__(self, model: LoadedModel, options: Options) -> None:
        self._model, self._options = model, options
        self._labels = {each.name: printable(each.label) for each in model.inputs.used}
        self._listed: dict[str, list[Answer]] = {"recordings": [], "speakers": [], "errors": []}
        self._tallies = {level: Tally(model.name) for level in get_args(Level)}
        self._console = Console(markup=False, emoji=False, highlight=False)

    def add(self, block: ResultBlock) -> None:
        self._tallies[block.level].add_scores(self._model, block.scores, block.rows.problems)
        if block.level == "recordings":
            self._listed["errors"] += block.rows.errors[: _MOST_ROWS - len(self._listed["errors"])]
        listed = self._listed[block.level]
        batches = answers_of(self._model, block, self._options)
        while len(listed) < _MOST_ROWS and (answers := next(batches, None)):
            listed += answers[: _MOST_ROWS - len(listed)]

    def finish(self, findings: Findings) -> None:
        recordings, speakers, errors = self._listed.values()
        if len(recordings) == 1:
            self._explain(recordings[0])
        else:
            self._list("recordings")
            if any(each["speaker"] != each["id"] for each in recordings):
                self._list("speakers")
            if len(speakers) == 1:
                self._explain(speakers[0])
            else:  # a list has no room to say why there is no call
                for summary in dict.fromkeys(
                    e["summary"] for e in recordings if e["no_call_reason"]
                ):
                    self._say(summary)
        if (
            recordings
            and "measures" in recordings[0]
            and len({e["speaker"] for e in recordings}) == 1
        ):
            self._measures(recordings)
        for error in errors:
            place = " ".join(filter(None, [error.get("file"), f"row {error['row']}", error["id"]]))
            self._say(f"Rejected {place}: {error['message']}", "red")
        self._more(self._tallies["recordings"].rejected, "rejected rows")
        if lost := self._tallies["speakers"].rejected:
            self._say(f"Speakers with no usable recording: {lost:,}.", "red")
        for sentence in findings.sentences:
            self._say(sentence, "yellow" if findings.warnings else "dim")
        about = self._model.writer.about["recordings"]
        if not self._model.makes_calls:
            self._say(f"Model {about['name']}: {about['notice']}", "dim")
            return
        calibration = ""
        if about["calibration_slope"] is not None:
            calibration = (
                f" (calibration slope {about['calibration_slope']:.2f}, "
                f"intercept {about['calibration_intercept']:z.2f})"
            )
        found = (
            "" if about["sensitivity"] is None else f"sensitivity {about['sensitivity']:.2f} and "
        )
        self._say(
            f"Model {about['name']} refers from risk {self._model.spec.threshold:.2f}: "
            f"{found}specificity {about['specificity']:.2f} on "
            f"{about['tested_on']}. Risks are scaled to its training cohort, where "
            f"{about['prevalence']:.0%} had the disease{calibration}. {about['notice']}",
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
        table = Table(box=box.SIMPLE_HEAD, padding=0, title_justify="left")
        table.title = f"{title}, {self._tallies[level].outcome}"
        names = ["row", "id"] if level == "recordings" else ["speaker", "takes"]
        has_retakes = self._model.spec.retake_spread is not None
        for name in (*names, "call", "risk (95%)", *["retake"] * has_retakes, "strongest"):
            table.add_column(name, overflow="fold", no_wrap=name in ("risk (95%)", "retake"))
        for answer in self._listed[level]:
            marks = "?" * answer["borderline"] + "*" * bool(answer["warnings"])
            table.add_row(
                *map(printable, _whose(answer)),
                Text(answer["call"] + marks, _COLOURS[answer["call"]]),
                f"{answer['risk']:.2f} ({_span(answer['risk_interval'])})",
                *([_span(answer["retake_interval"])] if has_retakes else []),
                self._strongest(answer),
            )
        self._console.print(table)
        if any(answer["borderline"] for answer in self._listed[level]):
            self._say("? Borderline. After a second take, the call on both stands.", "dim")
        if any(answer["warnings"] for answer in self._listed[level]):
            self._say("* A measure lay outside the training range, and was clipped.", "dim")
        self._more(count, level)

    def _strongest(self, answer: Answer) -> str:
        if not answer["shap"]:
            return ""
        first = answer["shap"]["contributions"][0]
        direction = "raises" if first["contribution"] > 0 else "lowers"
        return f"{self._labels[first['feature']]} {direction} risk"

    def _explain(self, answer: Answer) -> None:
        population = answer["population"]
        self._say(answer["summary"], f"bold {_COLOURS[answer['call']]}")
        risk = f"Risk {answer['risk']:.2f} (95%: {_span(answer['risk_interval'], ' to ')})."
        if answer["retake_interval"]:
            risk += f" Another take would score {_span(answer['retake_interval'], ' to ')}."
        if answer["healthy_percentile"] is not None:
            lower = answer["healthy_percentile"]
            risk += f" Of the model's healthy speakers, {lower:.0f}% score lower."
        if population["thousand"]:
            risk += (
                f" Where {population['prevalence'] * 100:g}% have the disease, "
                f"this risk is {population['risk']:.1%}."
            )
        self._say(risk)
        if answer["shap"]:
            self._bars(answer)
        for warning in answer["warnings"]:
            self._say(warning["message"], "yellow")

    def _measures(self, recordings: list[Answer]) -> None:
        """All that was measured in the audio, whether or not the model uses it."""
        assert self._model.task
        table = Table("measured", box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("mean" if len(recordings) > 1 else "value", justify="right")
        table.add_column("unit")
        for entry in self._model.task.measures:
            if not entry.plain_unit:  # a logarithm's own measure is listed too
                mean = fmean(answer["measures"][entry.name] for answer in recordings)
                table.add_row(entry.label, f"{mean:.3g}", entry.unit)
        self._console.print(table)

    def _beside_the_healthy(self, name: str, value: float) -> tuple[str, str]:
        place = self._model.features.index(name)
        entry = self._model.inputs.used[place].entry
        unit = entry.plain_unit if entry else None
        values = value, *(self._model.spec.features[place].healthy_range or ())
        shown, *healthy = (f"{2**each if unit else each:.3g}" for each in values)
        unit = unit or ("%" if entry and entry.unit == "%" else "")
        return f"{shown} {unit}".strip(), " to ".join(healthy)

    def _bars(self, answer: Answer) -> None:
        contributions = answer["shap"]["contributions"][:_MOST_BARS]
        weights = {
            each["feature"]: each["weight"] for each in (answer["lime"] or {}).get("weights", [])
        }
        largest = abs(contributions[0]["contribution"]) or 1
        block, rule = "#|" if self._console.options.ascii_only else "█│"
        table = Table("measure", box=box.SIMPLE_HEAD, pad_edge=False)
        table.add_column("value", justify="right")
        table.add_column("healthy", justify="right")
        table.add_column("SHAP", justify="right")
        table.add_column("lowers".rjust(_BAR) + f"{rule}raises", no_wrap=True)
        table.add_column("LIME" if weights else "", justify="right")
        for each in contributions:
            effect = each["contribution"]
            bar = block * round(abs(effect) / largest * _BAR)
            left, right = ("", bar) if effect > 0 else (bar, "")
            table.add_row(
                self._labels[each["feature"]],
                *self._beside_the_healthy(each["feature"], each["value"]),
                f"{effect:+.3f}",
                Text.assemble(
                    (left.rjust(_BAR), _COLOURS["clear"]), rule, (right, _COLOURS["refer"])
                ),
                f"{weights[each['feature']]:+.3f}" if weights else "",
            )
        self._console.print(table)
