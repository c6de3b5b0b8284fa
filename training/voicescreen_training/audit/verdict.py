"""From the numbers to plain words."""

from collections.abc import Iterator, Sequence

from voicescreen.evidence import Estimate
from voicescreen_training.audit.learners import MAJORITY
from voicescreen_training.audit.results import (
    Classification,
    Design,
    Inputs,
    Leak,
    PredictorComparison,
    Regression,
    Structure,
    Table,
    Verdict,
)

# Each is a tenth of the way from chance to a perfect score.
MATERIAL_AUC = 0.05
MATERIAL_GAIN = 0.10

_OPENING = {
    Leak.FOUND: "Identity leaks",
    Leak.UNCLEAR: "It is unclear whether identity leaks materially",
    Leak.NONE: "No material identity leak found",
}
_ADVICE = {
    Leak.FOUND: "For claims about new people, report only scores on unseen subjects, and keep "
    "each subject on one side of every split, also when tuning and choosing a model.",
    Leak.UNCLEAR: "Split by subject, which is safe either way. More subjects would settle it.",
    Leak.NONE: "Split by subject all the same: it costs little here, and another model or other "
    "features may leak where these did not.",
}


def judge_classification(result: Classification, structure: Structure, table: Table) -> Verdict:
    optimism = result.auc_optimism
    leak = leak_level(optimism, MATERIAL_AUC)
    headline = (
        f"{_OPENING[leak]}. Splitting by recording instead of by speaker "
        f"{'raises' if optimism.low > 0 else 'moves'} the average model's AUC by "
        f"{_interval(optimism)}."
    )
    return Verdict(
        leak=leak,
        through=[Inputs.FEATURES] if leak == Leak.FOUND else [],
        headline=headline,
        findings=[*_classifier_findings(result, leak), *_table_findings(structure, table)],
        advice=_ADVICE[leak],
    )


def judge_regression(result: Regression, structure: Structure, table: Table) -> Verdict:
    levels = [
        (model, model.optimism, leak_level(model.optimism, MATERIAL_GAIN))
        for model in result.models
        if model.optimism is not None
    ]
    leaking = {model.inputs for model, _, level in levels if level == Leak.FOUND}
    # The model with both kinds of input is blamed only when neither leaks alone.
    through = sorted(leaking - {Inputs.BOTH}, key=list(Inputs).index) or list(leaking)
    worst, optimism, leak = max(
        levels, key=lambda each: (-list(Leak).index(each[2]), each[1].value)
    )
    route = " and the ".join(inputs.replace("_", " ") for inputs in through)
    opening = f"{_OPENING[leak]} through the {route}" if through else _OPENING[leak]
    gap = (
        "Splitting by row instead of by subject moves that model's gain over the training mean "
        f"by {_interval(optimism)}."
    )
    return Verdict(
        leak=leak,
        through=through,
        headline=f"{opening}. The most flattered model ({worst.model}) has {_both_r2(worst)}.",
        findings=[gap, *_regressor_findings(result, through), *_table_findings(structure, table)],
        advice=_ADVICE[leak],
    )


def leak_level(optimism: Estimate, material: float) -> Leak:
    if optimism.value >= material:
        return Leak.FOUND if optimism.low > 0 else Leak.UNCLEAR
    # A small estimate is not enough: the interval must not leave room for a real leak either.
    room = material if optimism.low > 0 else 2 * material
    return Leak.NONE if optimism.high < room else Leak.UNCLEAR


def _classifier_findings(result: Classification, leak: Leak) -> Iterator[str]:
    models = {model.model: model for model in result.models if model.model != MAJORITY}
    worst = max(models.values(), key=lambda model: model.optimism.auc)
    yield (
        f"The most flattered model ({worst.model}) has AUC {worst.record_wise.auc:z.2f} "
        f"record-wise and {worst.speaker_wise.auc:z.2f} on unseen speakers."
    )
    if result.left_out:
        yield (
            f"These models are slow on so wide a table, and were left out: "
            f"{', '.join(result.left_out)}. They often leak the most; the full audit has them."
        )
    rankings = result.rankings
    best = models[rankings.best_speaker_wise]
    yield f"The best AUC on unseen speakers is {best.speaker_wise.auc:z.2f} ({best.model})."
    if rankings.agree:
        yield f"The two protocols rank the models alike (Spearman {rankings.spearman:z.2f})."
    elif rankings.spearman is not None:
        sentence = (
            f"The two protocols rank the models differently (Spearman {rankings.spearman:z.2f})."
        )
        leaky_choice = models[rankings.best_record_wise]
        if leak == Leak.FOUND and leaky_choice is not best:
            sentence += (
                f" The record-wise winner ({leaky_choice.model}) has AUC "
                f"{leaky_choice.speaker_wise.auc:z.2f} on unseen speakers."
            )
        yield sentence


def _regressor_findings(result: Regression, through: Sequence[Inputs]) -> Iterator[str]:
    learners = [model for model in result.models if model.inputs != Inputs.LABELS]
    baselines = [model for model in result.models if model.inputs == Inputs.LABELS]
    for model in learners:
        if model.inputs == Inputs.COVARIATES and model.inputs in through:
            yield (
                f"With no feature at all, the covariates give {_both_r2(model)}: "
                "the forest uses them to look the subject up."
            )
    settings = {
        Design.UNSEEN_SUBJECTS: "On unseen subjects",
        Design.LATER_ROWS: "On known subjects' later rows",
    }
    for design, setting in settings.items():
        if design not in result.designs:
            continue
        learner, learner_r2 = _best(learners, design)
        baseline, baseline_r2 = _best(baselines, design)
        outcome = "beats" if learner_r2 > baseline_r2 else "does not beat"
        yield (
            f"{setting}, the best model ({learner}; R² {learner_r2:z.2f}) {outcome} the "
            f"{baseline.lower()} (R² {baseline_r2:z.2f})."
        )


def _table_findings(structure: Structure, table: Table) -> Iterator[str]:
    named, variance = structure.identification, structure.variance
    if named.subjects > 1:
        yield (
            f"The features name the subject of {named.accuracy:.0%} of held-out rows, among "
            f"{named.subjects} subjects; guessing would name {named.chance:.1%}."
        )
    if variance.subjects_whose_label_varies:
        yield (
            f"The label varies within {variance.subjects_whose_label_varies} of "
            f"{structure.subjects} subjects, and {variance.between_share:.0%} of its variance lies "
            f"between subjects ({variance.between_share_by_chance:.0%} would by chance)."
        )
    else:
        yield "Each subject has one label, so knowing the subject is knowing the answer."
    duplicates = structure.duplicates
    if duplicates.rows:
        yield f"Rows that repeat the features of another row: {duplicates.rows}."
    if duplicates.across_subjects:
        yield (
            f"Rows that repeat another subject's features: {duplicates.across_subjects}. If they "
            "are copies, they leak even when the split is by subject."
        )
    for each in table.give_aways:
        measure = "AUC alone" if each.measure == "auc" else "rank correlation"
        fate = (
            "It was kept as asked, so it raises the scores under every split and may hide a leak."
            if each.kept
            else "It was left out; if it is a real measurement, keep it with --allow."
        )
        yield f"{each.column} is nearly a copy of the label ({measure} {each.strength:.2f}). {fate}"


def _best(models: Sequence[PredictorComparison], design: Design) -> tuple[str, float]:
    scores = [(each.model, each.designs[design].r2) for each in models if design in each.designs]
    return max(scores, key=lambda score: score[1])


def _both_r2(model: PredictorComparison) -> str:
    return (
        f"R² {model.designs[Design.RANDOM_ROWS].r2:z.2f} on random rows and "
        f"{model.designs[Design.UNSEEN_SUBJECTS].r2:z.2f} on unseen subjects"
    )


def _interval(figure: Estimate) -> str:
    return f"{figure.value:+z.3f} (95% interval {figure.low:+z.3f} to {figure.high:+z.3f})"
