import codecs

import polars as pl
import pytest
from playwright.sync_api import expect

import voicescreen
from tests.browser.actions import (
    DESKTOP,
    MARKUP,
    PHONE,
    assert_rounds,
    assert_shows,
    choose_table,
    download,
    drop,
    open_tab,
    press,
    wait_for_result,
)
from tests.synthetic import oxford_like
from tests.workbooks import sheets_of, workbook
from voicescreen.http.jobs import Form

JITTER = "MDVP:Jitter(%)"


def screen(client, frame, accept="application/json", **options):
    table = frame.write_csv()
    return client.post(
        "/v1/screen/batch", content=table, params=options, headers={"Accept": accept}
    )


def column(page, place):
    return page.locator(f"#list td:nth-child({place})")


def test_a_study_lists_opens_and_downloads_the_apis_results(page, client):
    frame = oxford_like(12).rename({"speaker": "who"})
    frame[0, "HNR"] = 40.0
    frame[1, "id"] = MARKUP
    frame[2, "id"] = "=1+1"
    for row in (4, 9, 10, 11):
        frame[row, JITTER] = 0.784
    frame = frame.with_columns(pl.col("who").replace("s1", MARKUP))
    study = screen(client, frame, speaker="who").json()

    choose_table(page, frame, f"{MARKUP}.csv")
    expect(page.locator("#table-name")).to_have_text(f"{MARKUP}.csv")
    page.fill("#speaker-column", "who")
    expect(page.locator("#subject")).to_contain_text("3 recordings together")
    assert study["speakers"][0]["warnings"]
    assert_shows(page, study["speakers"][0])
    risks = [each["risk"] for each in study["speakers"]]
    assert_rounds(" ".join(column(page, 3).all_text_contents()), *risks)
    [unscreened] = study["unscreened_speakers"]
    expect(column(page, 1).last).to_have_text(f"{unscreened}All rejected")
    press(page, MARKUP)
    assert_shows(page, study["speakers"][1])

    press(page, "Recordings 8")
    press(page, MARKUP)
    assert_shows(page, study["recordings"][1])
    expect(page.locator("#subject")).to_contain_text(MARKUP)

    press(page, "Rejected 4")
    expect(column(page, 1)).to_have_text([str(each["row"]) for each in study["errors"]])
    expect(column(page, 2)).to_contain_text([each["message"] for each in study["errors"]])
    expect(page.locator("main img, main b")).to_have_count(0)

    page.fill("#prevalence", "5")
    wait_for_result(page)
    for level in ("recordings", "speakers"):
        table = screen(client, frame, "text/csv", speaker="who", level=level, prevalence=0.05)
        assert download(page, f"{level.title()} as CSV") == codecs.BOM_UTF8 + table.content
    book = screen(client, frame, Form.WORKBOOK, speaker="who", prevalence=0.05)
    assert download(page, "Download workbook") == book.content


def test_a_refused_table_says_why(page, client):
    frame = oxford_like(3).drop("PPE")
    choose_table(page, frame)
    [problem] = screen(client, frame).json()["detail"]
    expect(page.locator("#table-error")).to_have_text(problem["msg"])
    expect(page.locator("#study")).to_be_hidden()


def test_ten_thousand_rows_sort_and_search_a_page_at_a_time(page, client):
    frame = oxford_like(10_000).drop("speaker")
    recordings = screen(client, frame, explain="none").json()["recordings"]
    ranked = [each["id"] for each in sorted(recordings, key=lambda each: -each["risk"])]
    choose_table(page, frame)
    press(page, "Score")
    expect(column(page, 2)).to_have_text(ranked[:25])
    press(page, "Next")
    expect(column(page, 2)).to_have_text(ranked[25:50])
    expect(page.locator("#page-status")).to_have_text("26 to 50 of 10,000")
    press(page, "Score")
    expect(column(page, 2).first).to_have_text(ranked[-1])

    page.fill("#page-number", "300")
    page.press("#page-number", "Enter")
    expect(page.locator("#page-status")).to_have_text("7,476 to 7,500 of 10,000")

    page.fill("#search", "9999")
    press(page, "9999")
    assert_shows(page, screen(client, frame.tail(1)).json()["recordings"][0])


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


def test_a_download_shows_its_progress_and_ends_with_its_input(page):
    choose_table(page, oxford_like(6))
    wait_for_result(page)
    held, downloads = [], []
    page.on("download", note := downloads.append)
    page.route("**/batch?*count=false*", held.append, times=1)
    press(page, "Download workbook")
    expect(page.locator("#download-progress")).to_be_visible()
    choose_table(page, oxford_like(3), "other.csv")
    expect(page.locator("#download-error")).to_contain_text("its input changed")
    held[0].continue_()
    wait_for_result(page)
    assert len(sheets_of(download(page, "Download workbook"))["recordings"]) == 3
    page.remove_listener("download", note)
    assert [each.suggested_filename for each in downloads] == ["other-results.xlsx"]


def test_too_large_a_file_has_a_way_on_whoever_refuses_it(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(70 * 10**6)
    open_tab(page, "Table")
    page.set_input_files("#table-file", tmp_path / "huge.csv")
    expect(page.locator("#table-error")).to_contain_text("over 64 MB")
    expect(page.locator("#table-error")).to_contain_text("voicescreen screen")
    page.route("**/batch?*", lambda route: route.fulfill(status=413, body="<h1>Too large</h1>"))
    choose_table(page, oxford_like(3))
    expect(page.locator("#table-error")).to_contain_text("can raise its limit")
    expect(page.locator("#table-error")).to_be_in_viewport(ratio=1)


def test_a_short_window_has_rows_in_view(page):
    choose_table(page, oxford_like(80))
    for row in page.locator("#list tbody tr").nth(0), page.locator("#list tbody tr").nth(3):
        expect(row).to_be_in_viewport(ratio=1)


def test_a_row_of_a_table_keeps_its_own_language_and_doubts_when_opened(page, client):
    measures = voicescreen.load("reading").spec.examples["patient-like"]
    stated = [("it", "one"), ("en", "one"), ("it", "unchecked")]
    rows = [
        measures | {"id": f"r{n}", "language": language, "voices": voices}
        for n, (language, voices) in enumerate(stated)
    ]
    open_tab(page, "Table")
    page.select_option("#model", "reading")
    choose_table(page, pl.DataFrame(rows))
    for answer in client.post("/v1/models/reading/screen/batch", json=rows).json()["recordings"]:
        page.locator("#study button", has_text=answer["id"]).click()
        assert_shows(page, answer)
