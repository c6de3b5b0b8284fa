import json
import math

from playwright.sync_api import expect

from tests.browser.actions import (
    MARKUP,
    add_person,
    as_rows,
    assert_rounds,
    assert_shows,
    error_beside,
    field,
    paste,
    press,
    wait_for_result,
)

JITTER = "MDVP:Jitter(%)"


def screen(client, measures, **options):
    return client.post("/v1/screen", json=measures, params=options).json()


def test_an_example_and_each_change_show_the_apis_numbers(page, client, example):
    press(page, "Patient-like")
    assert_shows(page, screen(client, example))
    expect(page.locator("#caveat")).to_be_hidden()

    changes = {"spread1": -7.9, "PPE": 0.05, "HNR": 40.0}
    for name, value in changes.items():
        field(page, name).fill(str(value))
    verdict = screen(client, example | changes)
    assert verdict["warnings"]
    assert_shows(page, verdict)

    contributions = verdict["shap"]["contributions"]
    press(page, f"Show all {len(contributions)}")
    expect(page.locator("#shap [data-feature]")).to_have_count(len(contributions))
    assert_shows(page, verdict)
    start, end = page.locator("#shap .landmark .number").all_text_contents()
    assert_rounds(start, verdict["shap"]["base_value"])
    assert_rounds(end, math.log(verdict["risk"] / (1 - verdict["risk"])))
    hatched = page.locator("#shap .unstable").evaluate_all("r => r.map(e => e.dataset.feature)")
    assert hatched == [each["feature"] for each in contributions if each["stability"] < 0.9]
    assert hatched

    page.locator(".field", has=field(page, "PPE")).locator("[type=range]").click()
    slid = float(field(page, "PPE").input_value())
    assert slid > changes["PPE"]
    assert_shows(page, screen(client, example | changes | {"PPE": slid}))


def test_the_prevalence_sets_the_people_out_of_a_thousand(page, client, example):
    press(page, "Patient-like")
    page.fill("#prevalence", "20")
    wait_for_result(page)
    verdict = screen(client, example, prevalence=0.2)
    population, rates = verdict["population"], verdict["model"]
    assert_rounds(page.text_content("#population-risk").split(" in ")[0], 1000 * population["risk"])
    assert_rounds(page.text_content("#ppv"), 100 * population["ppv"])
    found, cleared = 200 * rates["sensitivity"], 800 * rates["specificity"]
    people = " ".join(page.locator("#thousand li strong").all_text_contents())
    assert_rounds(people, found, 200 - found, 800 - cleared, cleared)

    page.fill("#prevalence", "150")
    expect(page.locator("#prevalence-error")).to_contain_text("below 100")
    expect(page.locator("#thousand")).to_contain_text("Where 20% of people")


def test_a_refusal_appears_beside_its_field_in_the_pages_words(page, client, example):
    field(page, "HNR").fill("20")
    expect(page.locator("#hint")).to_contain_text("measures to go")
    expect(page.locator("#fields [aria-invalid=true]")).to_have_count(0)

    press(page, "Patient-like")
    for typed, words in [
        ("0,784", "This looks like a percentage. If so, enter 0.00784"),
        ("1,234", "Enter one number"),
        ("0", "No voice gives exactly 0"),
        ("99", "It must lie from 0 to 0.15"),
        (MARKUP, "Enter one number"),
    ]:
        field(page, JITTER).fill(typed)
        expect(error_beside(page, JITTER)).to_contain_text(words)
        expect(page.locator("#result")).to_be_hidden()

    field(page, JITTER).fill("0,007")
    assert_shows(page, screen(client, example | {JITTER: 0.007}))
    expect(error_beside(page, JITTER)).to_be_empty()
    add_person(page, MARKUP)
    paste(page, as_rows(example))
    expect(page.locator("#subject")).to_have_text(MARKUP)


def test_pasting_takes_json_or_a_spreadsheet_row(page, client, model, example):
    page.fill("#paste", json.dumps({name.lower(): value for name, value in example.items()}))
    expect(field(page, "PPE")).not_to_be_empty()
    assert_shows(page, screen(client, example))

    healthy = model.spec.examples["healthy-like"]
    cells = [str(value).replace(".", ",") for value in healthy.values()]
    page.fill("#paste", "\t".join(["id", *healthy]) + "\r\n" + "\t".join(["007", *cells]) + "\r\n")
    expect(page.locator("#subject")).to_have_text("007")
    assert_shows(page, screen(client, healthy))

    foreign = example | {"extractor": "another"}
    page.fill("#paste", json.dumps(foreign))
    expect(page.locator("#paste-error")).to_have_text(screen(client, foreign)["detail"][0]["msg"])

    page.fill("#paste", json.dumps([example, example]))
    expect(page.locator("#paste-error")).to_contain_text("several recordings")

    faulty = example | {JITTER: 0.784}
    page.fill("#paste", json.dumps(faulty))
    expect(error_beside(page, JITTER)).to_contain_text("enter 0.00784")


def test_a_lost_connection_hides_the_old_result_and_can_be_retried(page, client, example):
    press(page, "Healthy-like")
    wait_for_result(page)
    page.context.set_offline(True)
    press(page, "Patient-like")
    expect(page.locator("#result-error")).to_contain_text("cannot be reached")
    expect(page.locator("#result")).to_be_hidden()
    page.context.set_offline(False)
    press(page, "Try again")
    assert_shows(page, screen(client, example))
