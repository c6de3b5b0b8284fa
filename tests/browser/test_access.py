"""Keyboard, phone, colour schemes and paper."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.audio.synthetic import encode, speech
from tests.browser.actions import (
    DESKTOP,
    PHONE,
    as_rows,
    assert_shows,
    choose_table,
    drop,
    error_beside,
    field,
    open_tab,
    paste,
    press,
    start_study,
    title,
    wait_for_result,
)
from tests.synthetic import oxford_like

WEAK_LIMIT = {"headline": "This is a weak screen.", "detail": "It is no better than a coin. " * 9}
WEAK_PARTS = {"general": "Not a diagnosis.", "limits": [WEAK_LIMIT]}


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
    assert_accessible(page)
    start_study(page, people=["P-1", "long" * 25])
    assert_accessible(page)
    drop(page, {"a.wav": encode(speech()), "notes.txt": b"not audio"})
    expect(page.locator("#takes .error")).to_be_visible()
    wait_for_result(page)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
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


def test_the_keyboard_alone_starts_a_study_and_adds_a_person_and_a_file(page):
    page.get_by_role("tab", name="Measures").press("ArrowRight")
    tab_to(page, page.locator("#study-language"))
    page.keyboard.type("It")
    tab_to(page, page.get_by_role("button", name="Start"))
    page.keyboard.press("Enter")
    tab_to(page, page.locator("#person-id"))
    page.keyboard.type("P-1\n")
    tab_to(page, page.locator("#audio-files"))
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files({"name": "a.wav", "mimeType": "audio/wav", "buffer": encode(speech())})
    assert title(page) == "P-1 · a.wav"


def test_on_a_phone_one_screen_holds_the_result_and_a_finger_moves_no_slider(browser, server):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        page.goto(server.url)
        page.get_by_role("button", name="Patient-like").tap()
        slider = page.locator("[type=range]").first
        slider.scroll_into_view_if_needed()
        box = slider.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] - 4, box["y"] + box["height"] / 2)
        assert title(page) == "A made-up patient-like voice"

        start_study(page, people=["P-1"])
        drop(page, {"a.wav": encode(speech(pause=1.2, pitch_range=1.5))})
        wait_for_result(page)
        page.evaluate("document.querySelector('#peek a').click()")
        for part in ("#caveat", "#call", "#next", "#because"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator("#output").bounding_box()["height"] < 1.6 * PHONE["height"]


def test_a_weak_models_notice_leads_a_full_result_that_prints_on_one_sheet(
    tab, visit, server, model
):
    weak = [each | {"notice_parts": WEAK_PARTS} for each in server.client.get("/v1/models").json()]
    tab.route("**/v1/models", lambda route: route.fulfill(json=weak))
    page = visit(server.url)
    paste(page, as_rows({"id": "A long id. " * 20, **model.spec.examples["patient-like"]}))
    expect(page.locator("#output > :visible").first).to_have_text("".join(WEAK_LIMIT.values()))
    wait_for_result(page)
    for name in ("HNR", "D2", "NHR", "MDVP:Fhi(Hz)"):
        field(page, name).fill("900" if "Hz" in name else "4")
    wait_for_result(page)
    press(page, f"Show all {len(model.features)}")
    expect(page.locator("#warnings summary")).to_contain_text("2 more warnings")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    expect(page.locator("#shap [data-feature]")).to_have_count(len(model.features))
