"""Keyboard, phone, colour schemes and paper."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.audio.synthetic import encode, vowel
from tests.browser.actions import (
    DESKTOP,
    PHONE,
    assert_shows,
    choose_table,
    drop,
    error_beside,
    field,
    open_tab,
    press,
    wait_for_result,
)
from tests.synthetic import oxford_like

WEAK_LIMIT = {"headline": "This is a weak screen.", "detail": "It is no better than a coin. " * 9}
WEAK_PARTS = {"general": "Not a diagnosis.", "limits": [WEAK_LIMIT]}
WEAK_NOTICE = " ".join([WEAK_PARTS["general"], *WEAK_LIMIT.values()])


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, target):
    for _ in range(30):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {target}")


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", DESKTOP)])
def test_no_way_in_has_an_axe_finding_or_scrolls_sideways(visit, server, scheme, viewport):
    page = visit(server.url, scheme=scheme, viewport=viewport)
    press(page, "Patient-like")
    field(page, "HNR").fill("loud")
    expect(error_beside(page, "HNR")).to_be_visible()
    assert_accessible(page)

    open_tab(page, "Voice")
    drop(page, {"a.wav": encode(vowel()), "notes.txt": b"not audio"})
    wait_for_result(page)
    assert_accessible(page)

    frame = oxford_like(6)
    frame[0, "HNR"] = 40.0
    frame[3, "speaker"] = "long" * 60
    choose_table(page, frame)
    expect(page.locator("#warnings")).to_be_visible()
    assert_accessible(page)


def test_the_keyboard_alone_screens_changes_and_opens(page, client, example):
    tab_to(page, page.get_by_role("button", name="Patient-like"))
    page.keyboard.press("Enter")
    pitch = field(page, "MDVP:Fo(Hz)")
    tab_to(page, pitch)
    page.keyboard.press("ArrowUp")
    raised = float(pitch.input_value())
    assert raised > example["MDVP:Fo(Hz)"]
    assert_shows(page, client.post("/v1/screen", json=example | {"MDVP:Fo(Hz)": raised}).json())

    page.get_by_role("tab", name="Measures").press("ArrowLeft")
    tab_to(page, page.locator("#table-file"))
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    table = oxford_like(6).write_csv().encode()
    chooser.value.set_files({"name": "study.csv", "mimeType": "text/csv", "buffer": table})
    tab_to(page, page.get_by_role("button", name="s1"))
    page.keyboard.press("Enter")
    expect(page.locator("#subject")).to_contain_text("Speaker s1")


def test_a_weak_models_notice_leads_a_full_result_that_prints_on_one_sheet(
    tab, visit, server, model
):
    weak = [each | {"notice_parts": WEAK_PARTS} for each in server.client.get("/v1/models").json()]
    tab.route("**/v1/models", lambda route: route.fulfill(json=weak))
    page = visit(server.url)
    press(page, "Patient-like")
    expect(page.locator("#output > :visible").first).to_have_text(WEAK_NOTICE)
    for name in ("HNR", "D2", "NHR", "MDVP:Fhi(Hz)"):
        field(page, name).fill("900" if "Hz" in name else "4")
    page.fill("#recording-id", "A long id. " * 20)
    wait_for_result(page)
    press(page, f"Show all {len(model.features)}")
    expect(page.locator("#warnings summary")).to_contain_text("2 more warnings")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    expect(page.locator("#shap [data-feature]")).to_have_count(len(model.features))
