"""What an answer says of itself: its reasons, how firm it is, and the evidence that it quotes."""

import pandas as pd
import polars as pl
import pytest
from scipy.special import logit
from scipy.stats import norm

import voicescreen
from tests.servers import run
from tests.synthetic import oxford_like
from voicescreen.evidence import Estimate
from voicescreen_training.statistics.intervals import share_interval


def changed(name, **evidence):
    spec = voicescreen.load(name).spec
    return spec.model_copy(update={"evidence": spec.evidence.model_copy(update=evidence)})


def with_figures(performance, **values):
    figures = {k: Estimate(value=v, low=v - 0.05, high=v + 0.05) for k, v in values.items()}
    return performance.model_copy(update=figures)


def test_oxford_summaries_name_only_stable_measures_that_push_toward_the_call(cohorts, model):
    labels = {each.name: each.label for each in model.inputs.used}
    named = 0
    for row in pl.read_csv(cohorts / "oxford/parkinsons.data").to_dicts():
        answer = model.screen(row)
        for each in answer.shap.contributions:
            if any(f"{w} {labels[each.feature]} is " in answer.summary for w in ("because", "and")):
                named += 1
                assert each.stability >= 0.9
                assert (each.contribution > 0) == (answer.call == "refer")
    assert named > 195


def test_mainly_is_said_only_of_measures_that_carry_most_of_the_push(model):
    labels, said = {each.name: each.label for each in model.inputs.used}, set()
    for answer in map(model.screen, oxford_like(300).to_dicts()):
        toward = 1 if answer.call == "refer" else -1
        pushes = {e.feature: max(toward * e.contribution, 0) for e in answer.shap.contributions}
        named = sum(
            push
            for name, push in pushes.items()
            if any(f"{word} {labels[name]} is " in answer.summary for word in ("because", "and"))
        )
        said.add(is_main := "mainly because" in answer.summary)
        assert not is_main or named > sum(pushes.values()) / 2
    assert said == {True, False}


def test_borderline_means_that_a_retake_has_over_a_fifth_chance_of_the_other_call(model):
    answers = [model.screen(row) for row in oxford_like(200).to_dicts()]
    for each in answers:
        low, high = logit(each.retake_interval)
        gap = abs(logit(each.risk) - logit(each.threshold))
        changes = norm.sf(gap, scale=(high - low) / 2 / norm.isf(0.025))
        assert each.borderline == (changes > 0.2) == ("one more take" in each.summary)
        assert "clinical assessment" not in each.summary
    assert len({(each.call, each.borderline) for each in answers}) == 4


@pytest.mark.parametrize("name", ["oxford", "oxford-pitch"])
def test_some_of_oxford_is_firmly_cleared_and_firm_calls_hold_for_other_takes(cohorts, name):
    results = voicescreen.load(name).screen_table(pl.read_csv(cohorts / "oxford/parkinsons.data"))
    firm = results.filter(borderline=False)
    pairs = firm.join(results, "speaker").filter(pl.col("row") != pl.col("row_right"))
    assert "clear" in firm["call"]
    assert (pairs["call"] != pairs["call_right"]).mean() <= 0.06
    assert results["borderline"].mean() <= 0.35 or name != "oxford"


def test_a_speaker_gets_the_evidence_for_their_number_of_takes_and_one_retake(client, model):
    row = next(e for e in oxford_like(200).to_dicts() if model.screen(e).borderline)
    rows = [row | {"id": str(n), "speaker": who} for n, who in enumerate("abb")]
    study = client.post("/v1/screen/batch", json=rows).json()
    take, (one, two) = study["recordings"][0], study["speakers"]
    for part in ("model", "population", "summary"):
        assert one[part] == take[part] != two[part]
    assert "one more take" not in two["summary"]


def test_no_false_alarm_among_sixty_people_is_no_certainty(model, example):
    flawless = model.spec.evidence.recording.model_copy(
        update={"specificity": share_interval(1, 60), "sensitivity": share_interval(1, 60)}
    )
    spec = changed("oxford", recording=flawless, patients=60, healthy=60)
    found = voicescreen.Model("own", spec, "0").screen(example).population
    assert 0.1 < found.ppv_interval[0] < 0.15 < found.ppv < 0.5 < found.ppv_interval[1]
    assert found.npv_interval[0] < found.npv < 1
    assert found.thousand.false_alarms > 0


def test_more_takes_narrow_a_speakers_retake_interval(model, example):
    frame = pl.DataFrame([example | {"speaker": who} for who in "abbbb"])
    one, four = model.screen_table(frame, level="speakers").to_dicts()
    widths = [logit(each["retake_high"]) - logit(each["retake_low"]) for each in (one, four)]
    assert widths == pytest.approx([2 * model.spec.retake_spread * k**0.5 for k in (2, 1.25)])
    assert (one["retake_low"], one["retake_high"]) == model.screen(example).retake_interval


def test_pandas_can_filter_on_borderline_although_a_row_was_rejected(model):
    rows = oxford_like(20).to_dicts()
    result = model.screen_table(pd.DataFrame([rows[0] | {"PPE": 0}, *rows]))
    assert len(result[result.borderline]) + len(result[~result.borderline]) == 20


def test_the_terminal_marks_borderline_calls_and_gives_the_strongest_measures_direction(tmp_path):
    oxford_like(30).write_csv(tmp_path / "study.csv")
    shown = run("voicescreen", "screen", tmp_path / "study.csv").stdout
    for words in ("retake", "? Borderline", "raises", "lowers", "calibration slope"):
        assert words in " ".join(shown.split())


def test_answers_quote_held_out_sites_where_there_are_any():
    sites = [
        site.model_copy(
            update={
                "patients": patients,
                "recording": with_figures(site.recording, sensitivity=found, specificity=0.5),
                "speaker": with_figures(site.speaker, auc=0.85, specificity=0.5),
            }
        )
        for site, patients, found in zip(
            voicescreen.load("vowel").spec.evidence.held_out_sites,
            (10, 30),
            (0.9, 0.7),
            strict=True,
        )
    ]
    spec = changed("oxford", held_out_sites=sites)
    answer = voicescreen.Model("own", spec, "0").screen(spec.examples["patient-like"])
    quoted = answer.model
    assert (quoted.tested_on, quoted.sensitivity, quoted.specificity) == (
        "held-out sites",
        0.75,
        0.5,
    )
    assert answer.population.ppv == pytest.approx(0.0075 / (0.0075 + 0.495))


def test_a_model_that_clears_few_healthy_people_says_so_whatever_its_auc(model, example):
    spec = changed(
        "oxford", recording=with_figures(model.spec.evidence.recording, specificity=0.24)
    )
    answer = voicescreen.Model("own", spec, "0").screen(example)
    for text in (answer.summary, answer.model.notice):
        assert "clears only 24% of healthy people" in text
    assert "clears only" not in model.screen(example).model.notice
