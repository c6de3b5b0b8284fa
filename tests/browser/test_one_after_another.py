"""A row of people: a result belongs to the input that made it, and no work is lost."""

import re

import pytest
from playwright.sync_api import expect

from tests.audio.synthetic import encode, speech, vowel
from tests.browser.actions import (
    DESKTOP,
    PHONE,
    as_rows,
    assert_shows,
    choose_table,
    download,
    drop,
    error_beside,
    field,
    open_tab,
    paste,
    press,
    wait_for_result,
)
from tests.servers import serving
from tests.synthetic import oxford_like
from tests.workbooks import sheets_of, workbook

JITTER, PITCH = "MDVP:Jitter(%)", "MDVP:Fo(Hz)"
SCREENING = re.compile("/v1/.*(screen|read)")
# Time runs fifty times as fast for the page's patience with the service.
IMPATIENT = """() => {
    const timeout = AbortSignal.timeout;
    AbortSignal.timeout = (milliseconds) => timeout.call(AbortSignal, milliseconds / 50);
    window.bePatient = () => (AbortSignal.timeout = timeout);
}"""


@pytest.fixture
def healthy(model):
    return model.spec.examples["healthy-like"]


def assert_no_result(page):
    for part in ("#call", "#print", "#peek strong"):
        assert not page.locator(part).is_visible()


def title(page):
    wait_for_result(page)
    return page.text_content("#subject")


@pytest.mark.parametrize("fault", ["no header", "percent", "down", "hangs"])
def test_a_refused_paste_leaves_nothing_of_the_last_person(page, example, healthy, fault):
    paste(page, as_rows({"id": "first", **example}))
    assert title(page) == "first"
    text = as_rows(healthy | ({JITTER: 0.3} if fault == "percent" else {}))
    if fault in ("down", "hangs"):
        page.route(SCREENING, lambda route: route.abort() if fault == "down" else None)
    paste(page, text.splitlines()[1] if fault == "no header" else text)
    assert_no_result(page)
    page.fill("#recording-id", "second")
    expect(page.locator("#hint")).to_contain_text(re.compile("could not be read|Mend|Reading"))
    assert_no_result(page)

    page.unroute_all(behavior="ignoreErrors")
    paste(page, as_rows(healthy))
    expect(page.locator("#call")).to_contain_text("No follow-up")
    expect(page.locator("#paste-error")).to_be_empty()
    expect(page.locator("#paste")).to_be_empty()


def test_a_result_is_titled_by_its_own_name_or_by_the_id_typed_for_it(page, example, healthy):
    page.fill("#recording-id", "typed first")
    paste(page, as_rows({"name": "phon_R01_S01_1", **example}))
    assert title(page) == "typed first · phon_R01_S01_1"
    paste(page, as_rows({"name": "phon_R01_S07_1", **healthy}), into=f'[data-measure="{PITCH}"]')
    assert title(page) == "phon_R01_S07_1"
    paste(page, as_rows(example))
    assert title(page) == "Entered measures"
    page.fill("#recording-id", "typed after")
    paste(page, as_rows(healthy))
    assert title(page) == "Entered measures"

    press(page, "Patient-like")
    assert title(page) == "A made-up patient-like voice"
    field(page, "PPE").fill("0.1")
    assert title(page) == "Entered measures"


@pytest.mark.parametrize("way", ["Measures", "Voice"])
def test_the_next_persons_id_never_titles_the_last_result(page, example, way):
    box = "#recording-id" if way == "Measures" else "#person-id"
    open_tab(page, way)
    page.fill(box, "Ann")
    paste(page, as_rows(example)) if way == "Measures" else drop(page, {"a.wav": encode(vowel())})
    assert title(page).startswith("Ann")
    page.fill(box, "Ben")
    expect(page.locator("#hint")).to_contain_text("belong to Ann")
    assert_no_result(page)
    press(page, "No, they belong to Ben")
    assert title(page).startswith("Ben")


def test_a_slip_in_the_paste_box_loses_no_value(page, example):
    paste(page, as_rows({"id": "Ann", **example}))
    wait_for_result(page)
    page.fill("#paste", "x")
    assert_no_result(page)
    page.fill("#paste", "")
    assert title(page) == "Ann"


def test_each_model_keeps_its_own_form(page, client, example):
    paste(page, as_rows({"id": "A", **example}))
    wait_for_result(page)
    page.select_option("#model", "oxford-pitch")
    assert (field(page, "PPE").input_value(), page.input_value("#recording-id")) == ("", "")
    assert_no_result(page)
    page.select_option("#model", "oxford")
    assert_shows(page, client.post("/v1/screen", json=example).json())
    assert title(page) == "A"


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


def record_a_vowel(page, microphone):
    microphone.write_bytes(encode(vowel(seconds=15)))
    page.context.grant_permissions(["microphone"])
    press(page, "Hold a vowel")
    press(page, "Record")


def test_new_speaker_drops_the_take_that_is_being_recorded(page, microphone):
    microphone.write_bytes(encode(speech(phrases=14)))
    page.context.grant_permissions(["microphone"])
    open_tab(page, "Voice")
    page.fill("#person-id", "first")
    press(page, "Record")
    expect(page.locator("#record")).to_have_text("Stop")
    press(page, "New speaker")
    expect(page.locator("#record")).to_have_text("Record")
    drop(page, {"next.wav": encode(vowel())})
    assert title(page) == "Unnamed speaker · next.wav"
    expect(page.locator("#takes li")).to_have_count(1)


def test_a_take_outlives_a_stopped_server_and_leaving_warns(visit, microphone, dialogs):
    with serving() as own:
        page = visit(own.url)
        page.wait_for_load_state("networkidle")
    open_tab(page, "Voice")
    record_a_vowel(page, microphone)
    expect(page.locator("#takes .error")).to_contain_text("cannot be reached")
    with serving(port=own.client.base_url.port):
        press(page, "Try again")
        assert title(page) == "Unnamed speaker · take-1.wav"
        dialogs.clear()
        page.get_by_role("link", name="API").click()
        page.wait_for_url("**/docs")
    assert dialogs == ["beforeunload"]


def test_a_frozen_service_gets_a_plain_message_and_a_retry(page):
    open_tab(page, "Voice")
    page.evaluate(IMPATIENT)
    page.route(SCREENING, lambda route: None)
    drop(page, {"a.wav": encode(vowel())})
    expect(page.locator("#takes .error")).to_contain_text("has not answered")
    page.evaluate("bePatient()")
    page.unroute_all(behavior="ignoreErrors")
    press(page, "Retry a.wav")
    wait_for_result(page)
    expect(page.locator("#takes .error")).to_have_count(0)


def test_only_the_faulty_item_is_refused_and_each_take_is_uploaded_once(page, tmp_path):
    uploads = []
    page.route("**/screen/audio*", lambda route: (uploads.append(route.request), route.continue_()))
    open_tab(page, "Voice")
    takes = {f"{n}.m4a": encode(vowel(seconds=2 + 0.6 * n, seed=n), kind="m4a") for n in range(11)}
    drop(page, dict(list(takes.items())[:2]))
    assert "2 recordings" in title(page)

    with (tmp_path / "huge.wav").open("wb") as huge:
        huge.truncate(70 * 10**6)
    page.set_input_files("#audio-files", tmp_path / "huge.wav")
    (tmp_path / "folder").mkdir()
    browser = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "folder")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 40, "data": dragged})
    expect(page.locator("#takes .error")).to_have_count(2)
    drop(page, {"copy.m4a": takes["0.m4a"], **dict(list(takes.items())[2:])})
    expect(page.locator("#takes .error")).to_contain_text(
        ["over 64 MB", "a folder", "same recording as 0.m4a", "can have 10 recordings"]
    )
    assert "10 recordings" in title(page)
    press(page, "Remove 3.m4a")
    page.select_option("#model", "vowel")
    assert ("9 recordings" in title(page), len(uploads)) == (True, 10)


def test_a_download_and_a_printed_sheet_say_whose_result_it_is(page, client):
    takes = {f"t{n}.ogg": encode(speech(pause=0.4 + n / 4), kind="ogg") for n in range(3)}
    open_tab(page, "Voice")
    drop(page, takes)
    page.fill("#person-id", "0101 Müller")
    page.select_option("#language", "it")
    files = [("file", each) for each in takes.items()]
    [person] = client.post("/v1/screen/audio?language=it", files=files).json()["speakers"]
    assert_shows(page, person)

    sheets = sheets_of(download(page, "Download workbook"))
    [row] = sheets["speakers"]
    assert (row["speaker"], row["risk"], row["files"]) == (
        "0101 Müller",
        pytest.approx(person["risk"]),
        ", ".join(takes),
    )
    assert (row["call"], row["language"]) == (person["call"], "it")
    assert [each["id"] for each in sheets["recordings"]] == list(takes)
    assert sheets["recordings"][0]["reading_rate_syl_s"] > 0
    assert "0101 Müller" in download(page, "Speaker as CSV").decode()

    page.emulate_media(media="print")
    printed = page.inner_text("body")
    page.emulate_media(media="screen")
    for fact in ("0101 Müller", "t0.ogg, t1.ogg, t2.ogg", person["model"]["version"]):
        assert fact in printed
    assert re.search(r"Screened on \d+ \w+ \d{4}", printed)


def test_a_download_holds_the_results_on_screen_whatever_the_disk_now_holds(page, tmp_path):
    frame, path = oxford_like(6), tmp_path / "study.xlsx"
    frame.write_excel(path)
    open_tab(page, "Table")
    page.set_input_files("#table-file", path)
    wait_for_result(page)
    frame[:2].write_excel(path)
    assert len(sheets_of(download(page, "Download workbook"))["recordings"]) == 6


@pytest.mark.parametrize("thinking_ms", [0, 380])
def test_the_click_after_typing_the_speaker_column_downloads(page, thinking_ms):
    choose_table(page, oxford_like(6).rename({"speaker": "Patient"}))
    wait_for_result(page)
    page.locator("#speaker-column").press_sequentially("Patient")
    page.wait_for_timeout(thinking_ms)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download workbook").click(delay=300)
    assert len(sheets_of(started.value.path().read_bytes())["speakers"]) == 2


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP])
def test_next_shows_the_next_row_at_the_top(visit, server, viewport):
    page = visit(server.url, viewport=viewport)
    choose_table(page, oxford_like(80).drop("speaker"))
    page.locator("#list tbody tr").last.scroll_into_view_if_needed()
    press(page, "Next")
    first = page.locator("#list tbody tr").first
    expect(first).to_contain_text("025")
    first.get_by_role("button").click(trial=True, timeout=1000)
    assert 0 < first.bounding_box()["y"] < 250


def test_a_sort_is_kept_and_the_search_covers_causes(page):
    frame = oxford_like(9)
    frame[1, "PPE"], frame[4, JITTER] = None, 0.784
    choose_table(page, frame)
    press(page, "Score")
    press(page, "Rejected 2")
    page.fill("#search", "percentage")
    expect(page.locator("#list tbody tr")).to_have_count(1)
    assert "send" not in page.text_content("#list")
    page.fill("#id-column", "speaker")
    expect(page.locator("#table-status")).to_contain_text("ids from “speaker”")
    expect(page.locator("#list th", has_text="Score")).to_have_attribute("aria-sort", "descending")


def test_a_workbook_with_two_tables_offers_its_sheets(page):
    grid = [oxford_like(1).columns, *oxford_like(6).rows()]
    open_tab(page, "Table")
    drop(page, {"two.xlsx": workbook(grid, grid[:4])})
    expect(page.locator("#table-error")).to_contain_text("Choose the sheet")
    page.select_option("#sheet", "Data 1")
    expect(page.locator("#table-status")).to_contain_text("3 recordings screened")
    expect(page.locator("#table-notes")).to_contain_text("not 'Data 0'")
    expect(page.locator("#table-error")).to_be_empty()
