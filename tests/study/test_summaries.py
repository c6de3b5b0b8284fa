"""Whatever statistics a spreadsheet puts around its recordings, none of them is screened."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voicescreen
from tests.synthetic import oxford_like

MEASURES = pl.col(pl.Float64)
STATISTICS = {
    "Mean": MEASURES.mean(),
    "Median": MEASURES.median(),
    "SD": MEASURES.std(),
    "SD of all": MEASURES.std(ddof=0),
    "SEM": MEASURES.std() / MEASURES.count().sqrt(),
    "Min": MEASURES.min(),
    "Max": MEASURES.max(),
    "Range": MEASURES.max() - MEASURES.min(),
    "Sum": MEASURES.sum(),
    "25%": MEASURES.quantile(0.25, "linear"),
    "N": MEASURES.count().cast(pl.Float64),
}


def statistic(rows, name, **captions):
    figures = rows.select(STATISTICS[name].round(7))
    return figures.with_columns(**{e: pl.lit(text, pl.String) for e, text in captions.items()})


def summaries_in(model, parts):
    errors = model.screen_table(pl.concat(parts, how="diagonal"), explain="none")["error"]
    return errors.str.contains("sums up").arg_true().to_list()


@settings(max_examples=200)
@given(
    names=st.lists(st.sampled_from([*STATISTICS]), min_size=1, max_size=6, unique=True),
    caption=st.sampled_from(["{}", "S1 {}", "Átlag", "平均", None]),
    group=st.sampled_from([4, 12, 36]),
    are_above=st.booleans(),
    has_speakers=st.booleans(),
    ending=st.sampled_from(["", ".wav"]),
    seed=st.integers(0, 99),
)
def test_any_stack_of_statistics_is_set_aside_in_any_language(
    model, names, caption, group, are_above, has_speakers, ending, seed
):
    frame, parts, is_one = oxford_like(36, seed, per_speaker=4), [], []
    frame = frame.with_columns(pl.col("id") + ending)
    frame[5, "MDVP:Fhi(Hz)"] = None
    for rows in frame.drop(["speaker"] * (not has_speakers)).iter_slices(group):
        stack = [statistic(rows, e, id=caption and caption.format(e)) for e in names]
        parts += [*stack, rows] if are_above else [rows, *stack]
        is_one += sorted([False] * group + [True] * len(stack), reverse=are_above)
    assert summaries_in(model, parts) == pl.Series(is_one).arg_true().to_list()


@pytest.mark.parametrize("names", ["Median", "Median Mean", "SD Mean", "Mean SD Median"])
def test_a_speakers_statistics_are_found_where_they_pass_for_takes(model, names):
    parts = []
    for (speaker,), rows in oxford_like(30).drop("id").group_by("speaker", maintain_order=True):
        parts += [rows, *(statistic(rows, each, speaker=speaker) for each in names.split())]
    size = 3 + len(names.split())
    assert summaries_in(model, parts) == [row for row in range(10 * size) if row % size > 2]


@pytest.mark.parametrize("group", [3, 30])
def test_a_mean_above_its_rows_is_found_where_it_passes_for_a_take(model, group):
    parts = []
    for rows in oxford_like(30).drop("id").iter_slices(group):
        parts += [statistic(rows, "Mean", speaker=rows["speaker"][0]), rows]
    assert summaries_in(model, parts) == [*range(0, 30 + len(parts) // 2, group + 1)]


def test_a_statistic_that_is_not_known_hides_none_and_a_speaker_named_max_counts_in_them(model):
    frame = oxford_like(9).with_columns(pl.col("speaker").replace("s1", "Max"))
    assert summaries_in(model, [frame, statistic(frame, "Median", id="Median")]) == [9]
    frame = oxford_like(9)
    unknown = frame.select(MEASURES.quantile(0.9, "linear"), id=pl.lit("Upper decile"))
    assert summaries_in(model, [frame, unknown, statistic(frame, "Mean", id="Mean")]) == [10]


def test_an_extreme_that_equals_a_recording_is_a_summary_only_if_its_caption_is_odd():
    model = voicescreen.load("oxford-pitch")
    frame = oxford_like(3).select("id", "speaker", pl.col("spread1", "PPE").sort())
    for caption, expected in (("Highest", [3]), ("004", [])):
        highest = statistic(frame, "Max", id=caption, speaker="s0")
        assert summaries_in(model, [frame, highest]) == expected


@pytest.mark.parametrize(("rows", "names"), [(30_000, "Median SD Mean"), (130_000, "Sum Mean")])
def test_a_long_table_is_summed_up_across_its_blocks_and_after_many_odd_rows(model, rows, names):
    frame = oxford_like(rows).with_columns(id=pl.when(pl.int_range(rows) % 50 > 0).then("id"))
    stack = [statistic(frame, each, id=each) for each in names.split()]
    assert summaries_in(model, [frame, *stack]) == [*range(rows, rows + len(stack))]


def test_each_long_groups_mean_is_found_without_a_caption(model):
    groups = oxford_like(1500).drop("id", "speaker").iter_slices(500)
    parts = [each for rows in groups for each in (rows, statistic(rows, "Mean"))]
    assert summaries_in(model, parts) == [500, 1001, 1502]


@pytest.mark.parametrize("seed", range(5))
def test_measures_of_few_values_and_many_digits_prove_no_summary(seed):
    steps = np.random.default_rng(seed).integers(1, 10, (2, 150)) / 7
    frame = oxford_like(150).select("id", "speaker", spread1=-4 - steps[0], PPE=steps[1] / 4)
    assert summaries_in(voicescreen.load("oxford-pitch"), [frame]) == []
