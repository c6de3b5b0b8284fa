"""What `fit` prints when it has finished."""

from rich import box
from rich.console import Console
from rich.table import Table

from voicescreen.common.terminal import printable
from voicescreen.scoring.wording import limits_of
from voicescreen_training.training import Training

FIGURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV in this cohort",
    "npv": "NPV in this cohort",
    "auc": "AUC, mean over folds",
    "pooled_auc": "AUC, pooled",
    "brier": "Brier score",
    "mean_risk": "Mean risk",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
}


def print_report(training: Training) -> None:
    spec, evidence = training.spec, training.spec.evidence
    console = Console(markup=False, emoji=False, highlight=False)

    def say(text: str) -> None:
        console.print(printable(text), soft_wrap=True)

    say(
        f"{evidence.recordings} recordings of {evidence.patients} patients and {evidence.healthy} "
        f"healthy speakers (prevalence {evidence.prevalence:.3f}); {len(spec.features)} measures."
    )
    say(f"Disease is {training.cohort.label} = {training.cohort.positive}.")
    if evidence.recordings == evidence.patients + evidence.healthy:
        say("Every row has its own speaker id. If one person has several, the figures flatter.")
    for reason, names in training.left_out.items():
        more = f" and {len(names) - 20} more" * (len(names) > 20)
        say(f"Left out, because {reason}: {', '.join(names[:20])}{more}.")

    table = Table("Unseen speakers", "Per recording", "Per speaker", box=box.SIMPLE_HEAD)
    for key, title in FIGURES.items():
        figures = (getattr(level, key) for level in (evidence.recording, evidence.speaker))
        table.add_row(title, *(str(figure or "not defined") for figure in figures))
    console.print(table)
    say(
        f"Pooled over {evidence.folds * evidence.repeats} folds unless marked, with 95% intervals. "
        f"Each speaker counts equally. Threshold {spec.threshold:.3f}; across folds "
        f"{evidence.threshold_mean:.3f}, sd {evidence.threshold_sd:.3f}."
    )
    if evidence.retake_coverage:
        say(f"The retake interval held {evidence.retake_coverage.value:.0%} of other takes.")
    for covariate in evidence.covariates:
        say(
            f"{covariate.name} alone has AUC {covariate.auc_alone}; adjusted for it, the model "
            f"has {covariate.adjusted.auc or 'no comparable pairs'}."
        )
    for site in evidence.held_out_sites:
        say(
            f"Held-out site {site.site}: speaker AUC {site.speaker.auc}, sensitivity "
            f"{site.speaker.sensitivity}, specificity {site.speaker.specificity}."
        )
    for limit in limits_of(spec):
        say(limit)
    if not evidence.beats_chance:
        say("Every answer will be `inconclusive`. Add speakers, or other measures.")
