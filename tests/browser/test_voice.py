"""One person's recordings: the microphone, files, failures, and whose each take is."""

import io
import re
import wave

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.audio.alterations import as_aac
from tests.audio.synthetic import encode, speech, vowel
from tests.browser.actions import (
    MARKUP,
    act_on_take,
    add_person,
    assert_no_result,
    assert_rounds,
    assert_shows,
    choose_person,
    drop,
    export,
    open_tab,
    press,
    start_study,
    title,
)
from tests.servers import serving

KEEP_GAIN_CONTROL_ON = """() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = ({audio}) =>
        open({audio: {...audio, autoGainControl: true}});
}"""
# The page's microphone, audio context and wake locks, for a test to act on as a phone would.
WATCH = """() => {
    window.seen = {locks: 0};
    const connect = AudioContext.prototype.createMediaStreamSource;
    AudioContext.prototype.createMediaStreamSource = function (stream) {
        Object.assign(seen, {context: this, track: stream.getAudioTracks()[0]});
        return connect.call(this, stream);
    };
    navigator.wakeLock.request = async () => (seen.locks++, {release: () => seen.locks--});
}"""
# Time runs fifty times as fast for the page's patience with the service.
IMPATIENT = """() => {
    const timeout = AbortSignal.timeout;
    AbortSignal.timeout = (milliseconds) => timeout.call(AbortSignal, milliseconds / 50);
    window.bePatient = () => (AbortSignal.timeout = timeout);
}"""


def screen(client, files, language="it"):
    uploads = [("file", each) for each in files.items()]
    query = {"language": language, "timeline": True}
    return client.post("/v1/screen/audio", files=uploads, params=query).json()


def saved(page, name):
    with page.expect_download() as started:
        act_on_take(page, name, "Save")
    return started.value.suggested_filename, started.value.path().read_bytes()


def record(page, button="Record"):
    page.context.grant_permissions(["microphone"])
    page.wait_for_timeout(550)  # sooner, it would be the second click of a double one
    press(page, button)
    expect(page.locator("#recorder")).to_have_attribute("data-phase", "recording")


def test_a_reading_is_recorded_for_the_person_with_whom_it_began(page, client, microphone):
    microphone.write_bytes(encode(speech(phrases=8, syllables=16)))
    start_study(page, people=["P-10"])
    assert 65 <= len(page.text_content("#passage").split()) <= 95
    record(page)
    page.fill("#person-id", "P-11")
    expect(page.locator("#countdown")).to_have_text("0:16")
    for part in ("#passage", "#record"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Stop").dblclick()
    expect(page.locator("#people")).to_contain_text("1 usable")
    assert_no_result(page)
    expect(page.locator("#record")).to_be_hidden()

    choose_person(page, "P-10")
    assert title(page) == "P-10 · take-1.wav"
    name, take = saved(page, "take-1.wav")
    [answer] = screen(client, {"take.wav": take})["recordings"]
    assert (name, answer["model"]["name"]) == ("P-10_take-1.wav", "reading")
    assert_shows(page, answer)
    assert page.text_content("body").count("one clinic, in Italian") == 1
    rate = page.text_content('[data-measured="reading_rate_syl_s"] strong')
    assert_rounds(rate, answer["measures"]["reading_rate_syl_s"])
    assert "log2" not in page.text_content("#output")
    assert re.search(r"(semitones|seconds|%) Healthy: [\d.]+ to", page.text_content("#because"))
    expect(page.locator("#wave .pause")).to_have_count(len(answer["timeline"]["pauses"]))
    press(page, "Play")
    expect(page.locator("#play")).to_have_text("Stop playing")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_a_vowel_is_raw_and_the_reading_that_it_asks_for_takes_its_place(page, client, microphone):
    # Longer than the countdown and the recording together, so that it never starts again.
    microphone.write_bytes(encode(vowel(seconds=15, tremor=20)))
    start_study(page, people=["P-1"])
    record(page, "Hold a vowel (gives no call)")
    expect(page.locator("#cue")).to_contain_text("hold it")
    assert title(page) == "P-1 · take-1.wav"
    expect(page.locator("#capture")).to_contain_text("Raw capture verified")
    _, take = saved(page, "take-1.wav")
    with wave.open(io.BytesIO(take)) as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(5, abs=0.1)
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / 2**15
    # Gain control or noise suppression would have changed the level.
    spoken = vowel(seconds=2, tremor=20)
    assert np.percentile(samples, 99) == pytest.approx(np.percentile(spoken, 99), rel=0.15)
    assert_shows(page, screen(client, {"take.wav": take})["recordings"][0])

    drop(page, reading := {"words.wav": encode(speech())})
    expect(page.locator("#subject")).to_have_text("P-1 · words.wav")
    assert_shows(page, screen(client, reading)["recordings"][0])


def test_going_elsewhere_while_recording_keeps_the_take_with_its_person(page, microphone):
    microphone.write_bytes(encode(speech(phrases=8)))
    start_study(page, people=["P-2", "P-1"])
    for leave in (lambda: open_tab(page, "Table"), lambda: choose_person(page, "P-2")):
        record(page)
        page.wait_for_timeout(300)
        leave()
        open_tab(page, "Voice")
    expect(page.locator("#people .opener")).to_have_text(["P-2", "P-12 refused"])


def test_a_take_that_the_phone_interrupts_is_refused_and_kept_apart(page, microphone):
    microphone.write_bytes(encode(vowel(seconds=15)))
    page.evaluate(WATCH)
    start_study(page, people=["P-1"])
    for count, interrupt in enumerate(
        ("seen.track.dispatchEvent(new Event('mute'))", "seen.context.suspend()"), 1
    ):
        record(page, "Hold a vowel (gives no call)")
        page.wait_for_timeout(300)
        assert page.evaluate("seen.locks") == 1
        page.evaluate(interrupt)
        expect(page.locator("#takes .error")).to_contain_text(["muted or paused"] * count)
    assert (page.evaluate("seen.locks"), "verified" in page.inner_text("body")) == (0, False)
    archive = export(page)
    assert "interrupted/P-1/2_take-2.wav" in archive.namelist()
    assert b"take-" not in archive.read("recordings.csv")


@pytest.mark.parametrize(("noise", "words"), [(0.0003, "room is fit"), (0.03, "Switch off fans")])
def test_the_room_is_checked_against_its_limit(page, microphone, noise, words):
    voice = np.concatenate([np.zeros(40_000), vowel(seconds=6)])
    microphone.write_bytes(encode(voice + np.random.default_rng(0).normal(0, noise, len(voice))))
    start_study(page, people=["P-1"])
    record(page, "Check the room")
    expect(page.locator("#room")).to_contain_text(words)
    expect(page.locator("#room")).to_contain_text(re.compile(r"stood \d+ dB .* stand 30 dB"))


@pytest.mark.parametrize(
    ("language", "reason"), [("en", "no_patients_tested"), ("it", None), ("de", "language")]
)
def test_the_studys_language_chooses_the_model(page, client, language, reason):
    take = encode(speech(pause=0.3, pitch_range=5))
    open_tab(page, "Voice")
    page.select_option("#study-language", language if reason != "language" else "other")
    if reason == "language":
        page.get_by_label("Its code").fill("DE")
    page.fill("#study-passage", MARKUP)
    press(page, "Start")
    add_person(page, "P-1")
    expect(page.locator("#passage")).to_have_text(MARKUP)
    drop(page, {"words.wav": take, "again.m4a": as_aac(take)})
    expect(page.locator("#takes .error")).to_contain_text("same take as words.wav")
    [answer] = screen(client, {"a": take}, language)["recordings"]
    assert answer["no_call_reason"] == reason
    assert_shows(page, answer)
    expect(page.locator("#takes .badge")).to_contain_text(answer["call"].capitalize())


def test_files_need_a_person_and_go_to_the_id_that_was_just_typed(page):
    takes = [{f"{n}.wav": encode(vowel(seed=n))} for n in range(2)]
    start_study(page)
    drop(page, takes[0])
    expect(page.locator("#person-id-error")).to_contain_text("whose the files are")
    for number, take in enumerate(takes):
        page.fill("#person-id", f"P-{number}")
        drop(page, take)
        expect(page.locator("#subject")).to_have_text(f"P-{number} · {number}.wav")
    drop(page, takes[0])
    expect(page.locator("#takes .error")).to_contain_text("same recording as 0.wav of P-0")


def test_takes_are_screened_together_and_alone_and_are_moved_and_restored(page, client):
    silence = {"silence.wav": encode(np.zeros(32_000))}
    voices = {f"{MARKUP}.wav": encode(speech()), "b.m4a": encode(speech(pause=1), kind="m4a")}
    start_study(page, people=["P-2", MARKUP])
    drop(page, voices | silence)
    study = screen(client, voices | silence)
    expect(page.locator("#takes .error")).to_have_text(study["errors"][0]["message"])
    expect(page.locator("#takes .error")).to_be_in_viewport(ratio=1)
    assert title(page) == f"{MARKUP} · 2 recordings together"
    assert_shows(page, study["speakers"][0])
    page.locator("#takes .opener", has_text=MARKUP).click()
    assert_shows(page, study["recordings"][0])

    act_on_take(page, "b.m4a", "Move", to="P-2")
    choose_person(page, "P-2")
    assert title(page) == "P-2 · b.m4a"
    act_on_take(page, "b.m4a", "Remove")
    assert_no_result(page)
    press(page, "Undo removing b.m4a")
    page.locator(".details summary").click()
    page.get_by_label("Rename").fill("P-3")
    press(page, "Save changes")
    assert title(page) == "P-3 · b.m4a"
    page.locator(".details summary").click()
    press(page, "Remove P-3")
    assert_no_result(page)
    press(page, "Undo removing P-3")
    assert_shows(page, study["recordings"][1])


def test_a_take_outlives_a_stopped_server_and_no_result_lacks_it(visit, dialogs):
    with serving() as own:
        page = visit(own.url)
        start_study(page, people=["P-1"])
        drop(page, {"a.wav": encode(vowel())})
        assert title(page) == "P-1 · a.wav"
    drop(page, {"b.wav": encode(vowel(seed=1, seconds=2))})
    expect(page.locator("#takes .error")).to_contain_text("cannot be reached")
    assert_no_result(page)
    with serving(port=own.client.base_url.port):
        press(page, "Try again")
        assert title(page) == "P-1 · 2 recordings together"
        dialogs.clear()
        page.get_by_role("link", name="API").click()
        page.wait_for_url("**/docs")
    assert dialogs == ["beforeunload"]


def test_a_frozen_service_and_files_that_cannot_be_taken_are_explained(page, tmp_path):
    start_study(page, people=["P-1"])
    with (tmp_path / "huge.wav").open("wb") as huge:
        huge.truncate(70 * 10**6)
    page.set_input_files("#audio-files", tmp_path / "huge.wav")
    expect(page.locator("#files-error")).to_contain_text(re.compile("over 64 MB.* as FLAC"))
    page.evaluate(IMPATIENT)
    page.route("**/screen/audio*", lambda route: None)
    drop(page, {"a.wav": encode(vowel())})
    expect(page.locator("#takes .error")).to_contain_text("has not answered")
    page.evaluate("bePatient()")
    page.unroute_all(behavior="ignoreErrors")
    press(page, "Retry a.wav")
    assert title(page) == "P-1 · a.wav"


def test_a_browser_that_keeps_processing_on_is_refused(page):
    page.context.grant_permissions(["microphone"])
    page.evaluate(KEEP_GAIN_CONTROL_ON)
    start_study(page, people=["P-1"])
    press(page, "Record")
    expect(page.locator("#microphone-error")).to_contain_text("keeps gain control on")
    expect(page.locator("#record")).to_have_text("Record")


def test_a_blocked_microphone_is_explained(page):
    page.context.grant_permissions([])
    start_study(page, people=["P-1"])
    press(page, "Record")
    expect(page.locator("#microphone-error")).to_contain_text("Allow it in this site’s settings")
