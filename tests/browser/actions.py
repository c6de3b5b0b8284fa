"""What a user does on the page, and how what it shows is compared with the API's answer."""

import io
import re
import zipfile

import pytest

API_KEY = "a-key-for-tests"
MARKUP = "<img src=x onerror=alert(1)><b>bold"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1366, "height": 650}
CALLS = {
    "refer": "Refer for follow-up",
    "clear": "No follow-up indicated",
    "inconclusive": "Inconclusive",
}

_NUMBER = re.compile(r"[+−-]?\d+(?:\.(\d+))?")
_TEXTS = """Object.fromEntries(
    [...document.querySelectorAll("#output [id]")].map(each => ["#" + each.id, each.textContent])
)"""
_DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) {
        dataTransfer.items.add(new File([Uint8Array.fromHex(bytes)], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def field(page, measure):
    return page.locator(f'[data-measure="{measure}"]')


def error_beside(page, measure):
    return page.locator(".field", has=field(page, measure)).locator(".error")


def drop(page, files):
    page.evaluate(_DROP, [[name, content.hex()] for name, content in files.items()])


def paste(page, text, into="#paste"):
    """Through the clipboard, as a user does."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator(into).press("Control+V")


def as_rows(record):
    return "\t".join(record) + "\r\n" + "\t".join(map(str, record.values())) + "\r\n"


def choose_table(page, frame, name="study.csv"):
    open_tab(page, "Table")
    content = frame.write_csv().encode()
    page.set_input_files("#table-file", {"name": name, "mimeType": "text/csv", "buffer": content})


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path().read_bytes()


def start_study(page, language="it", *, blind=False, kept=False, people=()):
    open_tab(page, "Voice")
    page.select_option("#study-language", language)
    page.set_checked("#study-blind", blind)
    page.set_checked("#study-kept", kept)
    press(page, "Start")
    for person in people:
        add_person(page, person)


def add_person(page, person):
    box = page.locator("[role=tabpanel]:visible").get_by_label("The next person’s id")
    box.fill(person)
    box.press("Enter")


def choose_person(page, person):
    page.locator("#people .opener", has=page.get_by_text(person, exact=True)).click()


def act_on_take(page, name, verb, to=None):
    page.get_by_label(f"More for {name}").click()
    if to:
        page.get_by_label(f"Whose {name} really is").select_option(label=to)
    press(page, f"{verb} {name}")


def export(page):
    return zipfile.ZipFile(io.BytesIO(download(page, "Export")))


def title(page):
    wait_for_result(page)
    return page.text_content("#subject")


def assert_no_result(page):
    for part in ("#call", "#print", "#peek strong"):
        assert not page.locator(part).is_visible()


def wait_for_result(page):
    page.wait_for_selector("#output:not([aria-busy]) #result:not(.withheld)")


def assert_rounds(text, *values):
    """The numbers in `text` are these values, to as many decimals as it shows."""
    shown = list(_NUMBER.finditer(text))
    assert len(shown) == len(values), text
    for match, value in zip(shown, values, strict=True):
        half_a_digit = 0.5001 * 10 ** -len(match[1] or "")
        assert float(match[0].replace("−", "-")) == pytest.approx(value, abs=half_a_digit), text


def assert_shows(page, verdict):
    """The result on the page is this answer of the API's."""
    wait_for_result(page)
    text = page.evaluate(_TEXTS).get
    assert text("#call") == CALLS[verdict["call"]] + " (borderline)" * verdict["borderline"]
    assert_rounds(text("#retake") or "", *verdict["retake_interval"] or ())
    assert ("one more take" in text("#next")) == ("one more take" in verdict["summary"]) or (
        "one take alone" in text("#next")
    )
    assert_rounds(text("#risk"), verdict["risk"])
    assert_rounds(text("#interval"), 95, *verdict["risk_interval"])
    reason, percentile = verdict["no_call_reason"], verdict["healthy_percentile"]
    has_threshold = reason in (None, "no_patients_tested")
    assert_rounds(text("#threshold") or "", *[verdict["threshold"]] * has_threshold)
    assert_rounds(text("#percentile") or "", *[percentile] * (percentile is not None))
    assert page.locator("#meaning").is_hidden() == (verdict["population"]["thousand"] is None)
    for name in ("sensitivity", "specificity"):
        share = None if reason == "chance" else verdict["model"][name]
        assert_rounds(text(f"#{name}") or "", *[] if share is None else [100 * share])
    assert text("#warnings").count("outside the training range") == len(verdict["warnings"])
    _assert_charts(page, "#shap", verdict["shap"]["contributions"], "contribution")
    _assert_charts(page, "#lime", verdict["lime"]["weights"], "weight")


def _assert_charts(page, chart, effects, size):
    rows = page.locator(f"{chart} [data-feature]").evaluate_all(
        "rows => rows.map(row => [row.dataset.feature, row.lastChild.textContent])"
    )
    assert len(rows) >= min(len(effects), 8)
    for (feature, figure), effect in zip(rows, effects, strict=False):
        assert feature == effect["feature"]
        assert_rounds(figure, effect[size])
