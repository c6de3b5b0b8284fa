import io
import re
import wave

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

import voicescreen
from tests.audio.alterations import as_aac
from tests.audio.synthetic import encode, speech, vowel
from tests.browser.actions import (
    MARKUP,
    assert_rounds,
    assert_shows,
    choose_table,
    download,
    drop,
    open_tab,
    press,
)

KEEP_GAIN_CONTROL_ON = """() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = ({audio}) =>
        open({audio: {...audio, autoGainControl: true}});
}"""


def screen(client, files, **options):
    uploads = [("file", each) for each in files.items()]
    return client.post("/v1/screen/audio", files=uploads, **options)


def test_reading_comes_first_and_is_recorded_until_stop(page, client, microphone):
    microphone.write_bytes(encode(speech(phrases=8, syllables=16)))
    page.context.grant_permissions(["microphone"])
    open_tab(page, "Voice")
    expect(page.locator("#tasks button").first).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#passage")).to_contain_text("Choose the reader’s first language")
    for language in ("en", "it"):
        page.select_option("#language", language)
        expect(page.locator("#passage")).to_have_attribute("lang", language)
        assert 65 <= len(page.text_content("#passage").split()) <= 95
    press(page, "Record")
    page.wait_for_function("() => level.value > level.low")
    expect(page.locator("#countdown")).to_have_text("0:16")
    for part in ("#passage", "#record"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    press(page, "Stop")
    expect(page.locator("#subject")).to_have_text("Unnamed speaker · take-1.wav")

    take = {"take.wav": download(page, "Save take-1.wav")}
    [answer] = screen(client, take, params={"language": "it"}).json()["recordings"]
    assert answer["model"]["name"] == "reading"
    assert_shows(page, answer)
    expect(page.locator("#caveat")).to_contain_text("one clinic, in Italian")
    rate = page.text_content('[data-measured="reading_rate_syl_s"] strong')
    assert_rounds(rate, answer["measures"]["reading_rate_syl_s"])
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_the_language_chooses_the_model_and_none_gives_no_call(page, client):
    take = encode(speech(pause=0.3, pitch_range=5))
    open_tab(page, "Voice")
    drop(page, {"words.wav": take, "again.m4a": as_aac(take)})
    expect(page.locator("#takes .error")).to_contain_text("same take as words.wav")
    for label, code, reason in (
        ("Choose…", "", "language"),
        ("English", "en", "no_patients_tested"),
        ("Italian", "it", None),
        ("Another language", "", "language"),
    ):
        page.select_option("#language", label=label)
        [answer] = screen(client, {"a": take}, params={"language": code}).json()["recordings"]
        assert answer["no_call_reason"] == reason
        assert_shows(page, answer)
        expect(page.locator("#takes .badge")).to_contain_text(answer["call"].capitalize())
    page.select_option("#language", "it")
    press(page, "New speaker")
    expect(page.locator("#language").locator("option:checked")).to_have_text("Choose…")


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
    for answer in client.post("/v1/models/reading/batch", json=rows).json()["recordings"]:
        page.locator("#study button", has_text=answer["id"]).click()
        assert_shows(page, answer)


def test_a_mix_of_tasks_or_the_wrong_one_for_a_named_model_is_explained(page):
    open_tab(page, "Voice")
    drop(page, {"words.ogg": encode(speech(), kind="ogg"), "aaah.wav": encode(vowel())})
    expect(page.locator("#takes .error")).to_contain_text("holds a held vowel")
    expect(page.locator("#subject")).to_contain_text("words.ogg")
    page.select_option("#model", "vowel")
    expect(page.locator("#takes .error")).to_contain_text("holds speech")
    expect(page.locator("#call")).to_have_text("Inconclusive")
    expect(page.locator("#cue")).to_contain_text("aaah")


def test_a_vowel_is_raw_and_shows_the_apis_numbers(page, client, microphone):
    # Longer than the countdown and the recording together, so that it never starts again.
    microphone.write_bytes(encode(vowel(seconds=15, tremor=20)))
    page.context.grant_permissions(["microphone"])
    open_tab(page, "Voice")
    press(page, "Hold a vowel")
    press(page, "Record")
    expect(page.locator("#capture")).to_contain_text("Raw capture verified")
    expect(page.locator("#cue")).to_contain_text("hold it")
    assert 1 <= int(page.text_content("#countdown")) <= 5
    assert page.locator("#level").evaluate("meter => meter.value > meter.low")
    expect(page.locator("#subject")).to_have_text("Unnamed speaker · take-1.wav")

    take = download(page, "Save take-1.wav")
    with wave.open(io.BytesIO(take)) as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(5, abs=0.1)
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / 2**15
    # Gain control or noise suppression would have changed the level.
    spoken = vowel(seconds=2, tremor=20)
    assert np.percentile(samples, 99) == pytest.approx(np.percentile(spoken, 99), rel=0.15)
    assert_shows(page, screen(client, {"take.wav": take}).json()["recordings"][0])


def test_dropped_files_are_screened_together_and_each_alone(page, client):
    silence = {"silence.wav": encode(np.zeros(32_000))}
    voices = {f"{MARKUP}.wav": encode(vowel()), "b.m4a": encode(vowel(tremor=40), kind="m4a")}
    open_tab(page, "Voice")
    drop(page, silence)
    [problem] = screen(client, silence).json()["detail"]
    expect(page.locator("#takes .error")).to_have_text(problem["ctx"]["cause"])

    drop(page, voices)
    study = screen(client, silence | voices).json()
    expect(page.locator("#subject")).to_contain_text("2 recordings together")
    assert_shows(page, study["speakers"][0])
    expect(page.locator("#takes .error")).to_have_text(study["errors"][0]["message"])

    page.locator(".opener", has_text=MARKUP).click()
    assert_shows(page, study["recordings"][0])
    expect(page.locator("#subject")).to_contain_text(f"{MARKUP}.wav")

    press(page, "New speaker")
    expect(page.locator("#result")).to_be_hidden()
    expect(page.locator("#takes li")).to_have_count(0)


def test_a_browser_that_keeps_processing_on_is_refused(page):
    page.context.grant_permissions(["microphone"])
    page.evaluate(KEEP_GAIN_CONTROL_ON)
    open_tab(page, "Voice")
    press(page, "Record")
    expect(page.locator("#microphone-error")).to_contain_text("keeps gain control on")
    expect(page.locator("#record")).to_have_text("Record")


def test_a_blocked_microphone_is_explained(page):
    page.context.grant_permissions([])
    open_tab(page, "Voice")
    press(page, "Record")
    expect(page.locator("#microphone-error")).to_contain_text("Allow it in this site’s settings")
