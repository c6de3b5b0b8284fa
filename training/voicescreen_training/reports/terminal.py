"""What the commands print when they have finished."""

import textwrap
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from voicescreen.common.terminal import printable
from voicescreen.common.text import counted, listed
from voicescreen.evidence import CROSS_VALIDATION_INFLATION
from voicescreen.model_file import ModelFile
from voicescreen.scoring.wording import limits_of
from voicescreen_training.adaptation import SiteModel
from voicescreen_training.reports.paper import tables
from voicescreen_training.reports.rendering import FIGURES, UNHEARD
from voicescreen_training.statistics.power import MOST_SPEAKERS, POWER, speakers_for_auc
from voicescreen_training.training import Training
from voicescreen_training.trial import Trial
from voicescreen_training.validation.run import Validated


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def print_verdict(headline: str, findings: Iterable[str], advice: str) -> None:
    for text in (headline, *(f"- {each}" for each in findings), advice):
        print(textwrap.fill(printable(text), 100, subsequent_indent="  ", break_on_hyphens=False))


def print_fit(training: Training) -> None:
    _print_cohort(training)
    say(f"The model uses {counted(len(training.spec.features), 'measure')}.")
    for reason, names in training.left_out.items():
        say(f"Left out, because {reason}: {listed(names, 20)}.")
    _print_evidence(training.spec)
    _print_limits(training.spec, training.warnings)


def print_adaptation(site: SiteModel) -> None:
    adaptation = site.spec.adaptation
    assert adaptation
    _print_cohort(site)
    say(UNHEARD)
    largest = (
        f"{each.measure} ({each.shift.value:+.1f})"
        for each in site.shifts
        if each.shift and each.has_shifted
    )
    say(
        f"Adapted from {adaptation.parent}. Clear shifts, in standard deviations: "
        f"{listed(largest, 4) or 'none'}."
    )
    if site.cohort.patients:
        _print_evidence(site.spec)
    else:
        say(
            "On this site's unseen speakers, specificity per recording is "
            f"{adaptation.specificity}."
        )
    _print_limits(site.spec, site.warnings)


def print_validation(validated: Validated) -> None:
    result, verdict = validated.result, validated.result.verdict
    print_verdict(verdict.headline, verdict.findings, verdict.advice)
    rows = [
        (
            f"{title}, per {level}",
            *(getattr(getattr(of, level), key) for of in (result, result.model)),
        )
        for level in ("speaker", "recording")
        for key, title in (
            ("sensitivity", "Sensitivity"),
            ("specificity", "Specificity"),
            ("auc", "AUC"),
        )
    ]
    _print_table(("With 95% intervals", "Here", "On its original cohort"), rows)
    _print_cohort(validated)
    if not result.cohort.made_the_model:
        say(UNHEARD)


def _print_cohort(trial: Trial) -> None:
    cohort, flow = trial.cohort, tables.flow(trial.cohort)
    say(
        f"{counted(len(cohort.speakers), 'recording')} of {counted(cohort.patients, 'patient')} "
        f"and {counted(cohort.healthy, 'healthy speaker')}.",
        *cohort.omissions,
    )
    if flow["stage"].n_unique() > 2:
        rows = (tuple(printable(str(cell)) for cell in row) for row in flow.rows())
        _print_table(("Flow of participants", "Group", "Recordings", "Speakers"), rows)
    for group, count, share, low, high in tables.other_groups(trial).rows():
        say(
            f"Of {counted(count, 'speaker')} in the group {group}, {share:.0%} reach the threshold "
            f"(95% interval {low:.0%} to {high:.0%})."
        )
    if not cohort.label:
        say("Every speaker is taken as healthy.")
    elif cohort.positive:
        say(f"Disease is {cohort.label} = {cohort.positive}.")
    if len(cohort.speakers) == cohort.patients + cohort.healthy:
        say("Every row has its own speaker id. If one person has several, the figures flatter.")


def _print_table(headings: Iterable[str], rows: Iterable[tuple[object, ...]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(str(cell or "not defined") for cell in row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def _print_evidence(spec: ModelFile) -> None:
    evidence = spec.evidence
    _print_table(
        ("Unseen speakers", "Per recording", "Per speaker"),
        (
            (title, getattr(evidence.recording, key), getattr(evidence.speaker, key))
            for key, title in FIGURES.items()
        ),
    )
    say(
        f"Pooled over {evidence.folds * evidence.repeats} folds unless marked, with 95% intervals. "
        f"Each speaker counts equally. Threshold {spec.threshold:.3f}; across folds "
        f"{evidence.threshold_mean:.3f}, sd {evidence.threshold_sd:.3f}."
    )
    if evidence.chance_p:
        say(f"In the test against shuffled labels, p = {evidence.chance_p}.")
    if evidence.retake_coverage:
        say(f"The retake interval held {evidence.retake_coverage.value:.0%} of other takes.")
    for each in evidence.covariates:
        everyone = evidence.patients + evidence.healthy
        known = f", known for {each.speakers} of {everyone} speakers," * (each.speakers < everyone)
        say(
            f"{each.name}{known} alone has AUC {each.auc_alone or 'not defined'}; adjusted for it, "
            f"the model has {each.adjusted.auc or 'no comparable pairs'}."
        )
    for site in evidence.held_out_sites:
        say(
            f"Held-out site {site.site}: speaker AUC {site.speaker.auc}, sensitivity "
            f"{site.speaker.sensitivity}, specificity {site.speaker.specificity}."
        )


def _print_limits(spec: ModelFile, warnings: list[str]) -> None:
    say(*(f"Warning: {each}" for each in warnings), *map(str, limits_of(spec)))
    if not spec.evidence.beats_chance:
        auc = spec.evidence.most_external("speaker").auc.value
        needed = speakers_for_auc(max(auc, 0.5), 0.5, CROSS_VALIDATION_INFLATION)
        outlook = (
            f"If its AUC of {auc:.2f} is true, about {needed} patients and as many healthy "
            f"speakers would show it, with {POWER:.0%} power."
        )
        hopeless = "With so low an AUC, more speakers are unlikely to change that."
        say("Every answer will be `inconclusive`.", outlook if needed < MOST_SPEAKERS else hopeless)
