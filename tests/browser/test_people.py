"""The measures tab: values belong to the person for whom they were typed or pasted."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    add_person,
    as_rows,
    assert_no_result,
    assert_shows,
    choose_table,
    error_beside,
    field,
    open_tab,
    paste,
    press,
    title,
    wait_for_result,
)
from tests.synthetic import oxford_like

JITTER, PITCH = "MDVP:Jitter(%)", "MDVP:Fo(Hz)"


@pytest.fixture
def healthy(model):
    return model.spec.examples["healthy-like"]


def printed(page):
    page.emulate_media(media="print")
    text = page.inner_text("body")
    page.emulate_media(media="screen")
    return text


@pytest.mark.parametrize("fault", ["no header", "no column", "down", "hangs"])
def test_a_refused_paste_leaves_nothing_of_the_last_person(page, example, healthy, fault):
    page.select_option("#model", "oxford-pitch")
    paste(page, as_rows({"id": "earlier", **example}))
    assert title(page) == "earlier"
    page.select_option("#model", "oxford")
    paste(page, as_rows({"id": "first", **example}))
    assert title(page) == "first"
    text = as_rows({k: v for k, v in healthy.items() if k != "PPE" or fault != "no column"})
    if fault in ("down", "hangs"):
        # It stays so: a paste that was let go would land in the middle of the typing below.
        page.route("**/read*", lambda route: route.abort() if fault == "down" else None)
    paste(page, text.splitlines()[1] if fault == "no header" else text)
    expect(page.locator("#hint")).to_contain_text("Reading" if fault == "hangs" else "not be read")
    for model in ("oxford-pitch", "oxford"):
        page.select_option("#model", model)
        assert_no_result(page)
    field(page, "PPE").fill("0.2")
    expect(page.locator("#hint")).to_contain_text("15 measures to go")
    assert field(page, PITCH).input_value() == ""

    page.select_option("#entry", label="first")
    assert title(page) == "first"


def test_the_next_id_never_titles_an_example_or_the_last_result(page, example, healthy):
    for load, name in (
        (lambda: press(page, "Patient-like"), "A made-up patient-like voice"),
        (lambda: paste(page, as_rows({"Patient": "P-10", **example})), "Unnamed 1"),
    ):
        load()
        assert title(page) == name
        assert name in printed(page)
        page.fill("#recording-id", f"After {name}")
        assert (title(page), "After" in printed(page)) == (name, False)
        page.keyboard.press("Tab")
        assert_no_result(page)
        paste(page, as_rows(healthy))
        assert title(page) == f"After {name}"


def test_a_row_that_names_itself_never_takes_another_id(page, example, healthy):
    page.fill("#recording-id", "P-11")
    paste(page, as_rows({"id": "P-12", **example}), into=f'[data-measure="{PITCH}"]')
    assert title(page) == "P-12"
    paste(page, as_rows({"id": "P-12", **healthy}))
    assert title(page) == "P-12 (2)"
    page.select_option("#entry", label="P-11")
    assert_no_result(page)


def test_renaming_is_deliberate_removing_is_undone_and_leaving_asks(page, example, dialogs):
    paste(page, as_rows(example))
    assert title(page) == "Unnamed 1"
    page.get_by_text("Rename or remove").click()
    page.get_by_label("The right id for Unnamed 1").fill("P-7")
    press(page, "Rename")
    assert title(page) == "P-7"
    page.get_by_role("button", name="Remove", exact=True).dblclick()
    assert_no_result(page)
    press(page, "Undo removing P-7")
    assert title(page) == "P-7"
    add_person(page, "p 07")
    expect(page.locator("#recording-id-error")).to_contain_text("P-7 is on the list already")
    dialogs.clear()
    page.reload()
    assert dialogs == ["beforeunload"]


def test_a_header_and_its_row_can_be_pasted_one_after_the_other(page, client, example):
    header, row = as_rows({"id": "P-3", **example}).splitlines(keepends=True)
    paste(page, header)
    expect(page.locator("#paste-error")).not_to_be_empty()
    paste(page, row)
    assert title(page) == "P-3"
    assert_shows(page, client.post("/v1/screen", json=example).json())


def test_a_what_if_is_marked_is_not_counted_and_can_be_undone(page, client, example):
    def counted():
        found = re.findall(r'calls_total.*"oxford".*} (.*)', client.get("/metrics").text)
        return sum(map(float, found))

    before = counted()
    paste(page, as_rows({"id": "P-3", **example}))
    wait_for_result(page)
    slider = page.locator(".field", has=field(page, "PPE")).locator("[type=range]")
    slider.click(position={"x": 15, "y": 8})
    field(page, PITCH).press("ArrowUp")
    assert title(page) == "What if: P-3, with 2 measures changed"
    assert "nobody’s result" in printed(page)
    press(page, "Undo the what-if")
    assert (title(page), float(field(page, "PPE").input_value())) == ("P-3", example["PPE"])
    assert counted() == before + 1


def test_a_value_that_is_typed_slowly_moves_nothing(page):
    press(page, "Patient-like")
    wait_for_result(page)
    place = page.locator("#evidence").evaluate("card => card.offsetTop")
    field(page, "PPE").fill("0.")
    expect(error_beside(page, "PPE")).not_to_be_empty()
    assert_no_result(page)
    assert page.locator("#evidence").evaluate("card => card.offsetTop") == place


def test_each_model_keeps_its_own_form(page, client, example):
    paste(page, as_rows({"id": "A", **example}))
    wait_for_result(page)
    page.select_option("#model", "oxford-pitch")
    assert field(page, "PPE").input_value() == ""
    assert_no_result(page)
    page.select_option("#model", "oxford")
    assert_shows(page, client.post("/v1/screen", json=example).json())
    assert title(page) == "A"


def test_each_tab_has_an_address(visit, server):
    page = visit(server.url, "/#/table")
    expect(page.locator("#table")).to_be_visible()
    open_tab(page, "Voice")
    assert page.url.endswith("#/voice")
    page.go_back()
    expect(page.locator("#table")).to_be_visible()


def test_an_arrow_key_takes_a_small_step_or_none(page):
    press(page, "Patient-like")
    for refused in ("", "loud", "0.784"):
        field(page, JITTER).fill(refused)
        expect(error_beside(page, JITTER)).not_to_be_empty()
        field(page, JITTER).press("ArrowDown")
        assert field(page, JITTER).input_value() == refused
    field(page, PITCH).fill("300")
    field(page, PITCH).press("ArrowUp")
    assert 300 < float(field(page, PITCH).input_value()) < 305


def test_the_thousand_people_are_the_cards_and_say_how_they_were_screened(page, client):
    card = re.sub(r"<[^>]+>|\s+", " ", client.get("/v1/models/oxford/card").text)
    press(page, "Patient-like")
    for how, row in (("one recording each", "One recording"), ("together", "recordings together")):
        expect(page.locator("#thousand h3")).to_contain_text(how)
        people = page.locator("#thousand li strong").all_text_contents()
        assert " ".join([row, *people]).replace("<1", "under 1") in " ".join(card.split())
        choose_table(page, oxford_like(3))
