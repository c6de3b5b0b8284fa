"""A clinic's day: a list of people, kept on the device, and one export that `validate` reads."""

import json
import re
import shlex

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from tests.audio.synthetic import encode, speech
from tests.browser.actions import (
    add_person,
    choose_person,
    drop,
    export,
    open_tab,
    press,
    start_study,
    title,
)
from tests.servers import run
from tests.test_docs import blocks
from tests.workbooks import delimited, sheets_of

CALLS = re.compile(r"refer|follow-up|inconclusive|risk|\bscore \d", re.IGNORECASE)
IDS = [*(f"P-{n:02}" for n in range(26)), "0101", "=Müller/3", ".hidden 4", "con"]


def reading(person, take=0):
    random = np.random.default_rng([person, take])
    pause, tune = random.normal([0.5 + 0.4 * (person % 2), 4 - 2 * (person % 2)], [0.08, 0.3])
    return encode(speech(pause=pause, pitch_range=tune, seed=9 * person + take), kind="flac")


def load_list(page, content, count):
    sheet = {"name": "list.csv", "mimeType": "application/octet-stream", "buffer": content}
    page.set_input_files("#people-file", sheet)
    page.locator("#sheet-form [name=id]").select_option(index=1)
    press(page, f"Add {count} people")


def manifest(archive):
    return pl.read_csv(archive.read("recordings.csv"), infer_schema=False)


def contents_by_person(archive):
    found = {}
    for path, person in manifest(archive)["path", "speaker"].rows():
        found.setdefault(person.removeprefix("'"), []).append(archive.read(path))
    return found


def test_thirty_people_go_through_a_blinded_day_and_its_export_validates(page, tmp_path):
    grid = [
        [who, ("healthy", "patient")[n % 2], 55 + n, "FM"[n // 2 % 2]] for n, who in enumerate(IDS)
    ]
    start_study(page, blind=True, kept=True)
    sheet = delimited([["Patient", "Group", "Age", "Sex"], *grid], ";").encode("cp1252")
    load_list(page, sheet, 30)
    given = {}
    for number, person in enumerate(IDS):
        choose_person(page, person)
        files = [encode(speech(phrases=2, seed=number))] * (number % 10 == 3)  # too short
        given[person] = files = [
            *files,
            *(reading(number, n) for n in range(1 + (number % 9 == 0))),
        ]
        page.context.set_offline(number in (11, 12))
        drop(page, {f"take {n}.flac": content for n, content in enumerate(files)})
        expect(page.locator("#takes li")).to_have_count(len(files))
        expect(page.locator("#takes [data-status=waiting]")).to_have_count(0)
        if number % 10 == 3:
            expect(page.locator("#takes .error")).to_contain_text("must be at least 12")
        if number == 12:
            expect(page.locator("#people")).to_contain_text(re.compile("(not measured yet.*){2}"))
            page.context.set_offline(False)
            page.reload()
        assert not CALLS.search(page.inner_text("#workspace"))
    expect(page.locator("#people .opener", has_text="usable")).to_have_count(30)

    archive = export(page)
    assert contents_by_person(archive) == given
    assert (
        pl.read_csv(archive.read("refusals.csv"))["refusal"].to_list() == ["too_little_speech"] * 3
    )
    for name in archive.namelist():
        assert name.endswith(".flac") or not CALLS.search(archive.read(name).decode()), name
    archive.extractall(tmp_path / "study")
    for line in "".join(blocks("docs/page.md", "sh")).splitlines():
        result = run(*shlex.split(line), "--jobs", 1, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
    cohort = json.loads((tmp_path / "check/validation.json").read_text())["cohort"]
    assert (cohort["patients"], cohort["healthy"], cohort["recordings"]) == (15, 15, 34)
    scored = pl.read_csv(tmp_path / "check/predictions.csv", infer_schema=False)
    assert {each.removeprefix("'") for each in scored["speaker"]} == {*IDS}


def test_an_export_holds_the_results_and_opens_again_and_erasing_leaves_nothing(
    page, client, dialogs, tmp_path
):
    start_study(page, kept=True, people=["0101 Müller", "P-2"])
    choose_person(page, "0101 Müller")
    drop(page, takes := {f"t{n}.flac": reading(1, n) for n in range(2)})
    assert title(page) == "0101 Müller · 2 recordings together"
    files = [("file", each) for each in takes.items()]
    [person] = client.post("/v1/screen/audio?language=it", files=files).json()["speakers"]
    archive = export(page)
    [row] = sheets_of(archive.read("results.xlsx"))["speakers"]
    assert (row["speaker"], row["call"]) == ("0101 Müller", person["call"])
    assert (row["risk"], row["passage"]) == (
        pytest.approx(person["risk"]),
        archive.read("passage.txt").decode(),
    )

    dialogs.clear()
    press(page, "Erase the study")
    expect(page.locator("#start")).to_be_visible()
    page.reload()
    expect(page.locator("#start")).to_be_visible()
    assert dialogs == ["confirm"]

    for content in (b"PK", archive.fp.getvalue()):
        (tmp_path / "study.zip").write_bytes(content)
        page.set_input_files("#study-file", tmp_path / "study.zip")
        expect(page.locator("#voice")).to_contain_text(
            "no whole study" if content == b"PK" else "2 usable"
        )
    again = export(page)
    assert {n: again.read(n) for n in again.namelist()} == {
        n: archive.read(n) for n in archive.namelist()
    }


def test_a_kept_study_is_one_tabs_alone_and_one_that_is_not_kept_leaves_no_trace(browser, server):
    with browser.new_context() as device:
        first, second = device.new_page(), device.new_page()
        first.goto(server.url)
        start_study(first, people=["P-1"])
        assert first.evaluate("indexedDB.databases()") == []
        first.on("dialog", lambda dialog: dialog.accept())
        press(first, "Erase the study")
        start_study(first, kept=True, people=["P-2"])
        second.goto(server.url)
        open_tab(second, "Voice")
        expect(second.locator("#start-study-error")).to_contain_text("open in another tab")
        first.close()
        second.reload()
        expect(second.locator("#people")).to_have_text("P-2")


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("id,age\nP-2,60\np 01,61\n", "P-1 is on the list already"),
        ("id,age\nP-2,60\n,61\n", "Person 2 of the sheet has no id"),
        ("id;Language\nP-2;it\nP-3;en\n", "P-3 has the language “en”"),
    ],
)
def test_a_list_with_a_fault_adds_nobody(page, sheet, words):
    start_study(page)
    add_person(page, "P-1")
    load_list(page, sheet.encode("utf-16"), 2)
    expect(page.locator("#sheet-error")).to_contain_text(words)
    expect(page.locator("#people li")).to_have_count(1)
