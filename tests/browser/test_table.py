import codecs

import polars as pl
from playwright.sync_api import expect

from tests.browser.actions import (
    MARKUP,
    assert_rounds,
    assert_shows,
    choose_table,
    download,
    press,
    wait_for_result,
)
from tests.synthetic import oxford_like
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
