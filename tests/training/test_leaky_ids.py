"""Ids that would put one person on both sides of a split, and honest ids that look like them."""

import numpy as np
import polars as pl
import pytest

from tests.synthetic import cohort
from voicescreen import InputError
from voicescreen_training.cohort import Columns, read_cohort

TABLE = cohort(30, 30)
ROW = pl.int_range(pl.len())
PERSON, TAKE = ROW // 3, ROW % 3 + 1
OPAQUE = pl.format("x{}", ROW * 7919 % 10007)


def read(tmp_path, frame, **roles):
    frame.write_csv(tmp_path / "cohort.csv")
    return read_cohort(tmp_path / "cohort.csv", Columns("who", "ill", **roles))


def respelt(first, second):
    spelling = pl.when(ROW == 0).then(pl.lit(first)).when(ROW < 3).then(pl.lit(second))
    return TABLE.with_columns(who=spelling.otherwise("who"))


def shuffled(**columns):
    return TABLE.with_columns(**columns).sample(fraction=1, shuffle=True, seed=0)


LEAKY = {
    "a worded take": shuffled(who=pl.format("S{}_take{}", PERSON, TAKE)),
    "the take first": shuffled(who=pl.format("rec{}-P{}", TAKE, PERSON)),
    "visits with several takes": shuffled(who=pl.format("P{}v{}", PERSON, TAKE // 2)),
    "one repeat": respelt("S01", "S01 again"),
    "a prefix": respelt("S01", "redo_S01"),
    "one second visit": respelt("S01_v1", "S01_v2"),
    "a float": respelt("7", "7.0"),
    "punctuation": respelt("S-01", "s_1"),
    "accents": respelt("Müller", "Muller"),
    "a name turned round": respelt("Rossi, Anna", "anna rossi"),
    "a Cyrillic letter": respelt("\u04217", "C7"),
    "an invisible character": respelt("S\u200b7", "S7"),
}


UNCERTAIN = {
    "a letter": shuffled(who=pl.format("S{}{}", PERSON, TAKE.replace_strict([1, 2, 3], [*"abc"]))),
    "the take in the middle": shuffled(who=pl.format("P{}-{}-oxf", PERSON, TAKE)),
    "a date": shuffled(who=pl.format("P{} 2024-0{}-1{}", PERSON, TAKE, ROW % 7)),
    "no separator": TABLE.with_columns(who=(PERSON + 10) * 10 + TAKE),
    "row numbers": TABLE.with_columns(who=ROW),
    "opaque ids in order": TABLE.with_columns(who=OPAQUE),
    "no separator, shuffled": shuffled(who=pl.format("S{}{}", PERSON + 10, TAKE)),
    "no separator, several takes": TABLE.with_columns(who=(PERSON + 10) * 10 + TAKE // 2),
}


@pytest.mark.parametrize("form", LEAKY)
def test_ids_that_split_a_person_stop_the_reading_unless_vouched_for(tmp_path, form):
    with pytest.raises(InputError, match="--allow 'who'"):
        read(tmp_path, LEAKY[form])
    assert read(tmp_path, LEAKY[form], allow=["who"]).speakers.max() >= 60


@pytest.mark.parametrize("form", UNCERTAIN)
def test_ids_that_only_sound_like_one_person_get_a_warning(tmp_path, form):
    assert "sound alike" in " ".join(read(tmp_path, UNCERTAIN[form]).notes)
    assert "sound alike" not in " ".join(read(tmp_path, TABLE).notes)


def test_people_from_twelve_clinics_that_each_sound_their_own_way_are_read(tmp_path):
    clinics = np.repeat(np.random.default_rng(0).normal(0, 3, (12, 4)), 10, axis=0)
    people = cohort(60, 60, takes=1).with_columns(who=pl.format("C{}-{}", ROW // 10, ROW % 10))
    people[["alpha", "beta", "gamma", "delta"]] = people[:, 2:].to_numpy() + clinics
    assert read(tmp_path, people).speakers.max() == 119


def test_two_unicode_forms_are_one_person(tmp_path):
    assert read(tmp_path, respelt("Jos\xe9", "Jose\u0301")).speakers.max() == 59


@pytest.mark.parametrize("seed", range(8))
def test_honest_ids_pass(tmp_path, seed):
    people = cohort(100, 100, takes=1, seed=seed)
    site_effect = np.repeat(np.random.default_rng(seed).normal(0, 2, 4), 50)
    for frame in (
        people,
        people.sort("alpha"),
        people.select("who", "ill", "alpha").sort("ill", "alpha"),
        people.with_columns(pl.col("gamma", "delta") + site_effect),
        people.with_columns(who=pl.format("{}_{}", pl.col("ill"), ROW % 100)),
        people.with_columns(who=pl.format("site{}-c{}-{}", ROW % 4, pl.col("ill"), ROW // 4)),
        people.with_columns(who=pl.format("{}-{}", ROW % 12, ROW // 12)),
        people.with_columns(
            who=pl.format(
                "C{}-{}-{}", ROW // 10, pl.col("ill").replace_strict([0, 1], ["HC", "PD"]), ROW % 10
            )
        ),
        people.with_columns(visit_date=ROW // 3),
    ):
        assert read(tmp_path, frame).speakers.max() == 199
