"""Every interface beside its baseline, in one run. Needs Linux, wrk and the Oxford table.

Usage: python -m benchmarks [PART...]
The parts are single, batch, command, workbook, python, audio, reading, first, fit, site, audit and
startup.
"""

import importlib
import os
import statistics
import sys
import tempfile
import time
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

import voicescreen
from benchmarks.audio_baseline import classic_measures, pitch_and_silences, who_speaks
from benchmarks.fit_baseline import plain_nested_search
from benchmarks.harness import median_seconds, report, resident_mb, run_measured, stock_service, wrk
from tests.audio.synthetic import encode, speech, vowel
from tests.servers import serving
from tests.synthetic import cohort, oxford_like
from voicescreen.audio import measure
from voicescreen.audio.segmentation import FOLDER_SETTING, model_bytes
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.cohort.datasets import oxford_table
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.training import train

LOOP = "loop over shap and lime"


@cache
def library_loop_rate():
    os.environ["STOCK_TABLE"] = str(oxford_table())
    stock = importlib.import_module("benchmarks.stock")
    rows = oxford_like(100, seed=3).select(stock.FEATURES).to_numpy()
    return len(rows) / median_seconds(lambda: [stock.explain(row[None]) for row in rows], 3)


def single(_):
    with serving() as ours, stock_service() as stock:
        routes = {
            "ours": f"{ours.url}/v1/screen",
            "stock, explained": f"{stock.url}/screen",
            "stock, bare risk": f"{stock.url}/risk",
            "FastAPI, validating only": f"{stock.url}/validate",
        }
        for connections in (32, 1):
            # In turns, so that a drift in the machine's speed falls on all alike.
            rounds = [[wrk(url, 4, connections) for url in routes.values()] for _ in range(7)]
            rates = dict(zip(routes, np.median(rounds, axis=0), strict=True))
            for name in list(routes)[1:]:
                what = f"Single, {connections} connection{'s' * (connections > 1)}"
                report(what, rates["ours"], name, rates[name], "req/s")


def batch(_):
    with serving() as server:
        url, name = f"{server.url}/v1/screen", "singles, 32 connections"
        table = oxford_like(10_000).drop("speaker").write_csv()

        def as_json(rows, connections):
            rate = rows * wrk(f"{url}/batch", 4 if rows < 1000 else 12, connections, rows)
            time.sleep(1)  # for its last requests to end
            return rate

        def post_csv():
            headers = {"Accept": "text/csv"}
            server.client.post(f"{url}/batch", content=table, headers=headers).raise_for_status()

        ways = {
            f"JSON batches of {rows:,}, {count} at a time": partial(as_json, rows, count)
            for rows, count in product((100, 10_000), (1, 4))
        }
        ways["CSV batches of 10,000"] = lambda: 10_000 / median_seconds(post_csv, 9)
        as_json(100, 4)  # starts both workers
        for what, way in ways.items():
            ours, singles = np.median([[way(), wrk(url, 4, 32)] for _ in range(3)], axis=0)
            report(what, ours, name, singles, "rows/s")


def command(folder):
    for rows, suffix in (
        (1000, "csv"),
        (100_000, "csv"),
        (1_000_000, "csv"),
        (1_000_000, "parquet"),
    ):
        source, out = folder / f"in.{suffix}", folder / f"out.{suffix}"
        getattr(oxford_like(rows, seed=rows, per_speaker=6), f"write_{suffix}")(source)
        runs = []
        for _ in range(3):
            out.unlink(missing_ok=True)
            runs.append(
                run_measured(sys.executable, "-m", "voicescreen", "screen", source, "-o", out)
            )
        seconds, peak = statistics.median(t for t, _ in runs), max(mb for _, mb in runs)
        what = f"Command, {rows:,} rows of {suffix} ({seconds:.2f} s, {peak:.0f} MB)"
        report(what, rows / seconds, LOOP, library_loop_rate(), "rows/s")


def workbook(folder):
    source = folder / "in.csv"
    oxford_like(30_000, seed=11).write_csv(source)

    def seconds(suffix):
        arguments = "screen", source, "-o", folder / f"out.{suffix}"
        return run_measured(sys.executable, "-m", "voicescreen", *arguments)[0]

    ours, plain = np.median([[seconds("xlsx"), seconds("csv")] for _ in range(5)], axis=0)
    report("Command, 30,000 rows to a workbook", ours, "to CSV", plain, "s")


def python(_):
    model, rows = voicescreen.load(), oxford_like(2000, seed=5).to_dicts()
    rate = len(rows) / median_seconds(lambda: [model.screen(row) for row in rows])
    report("`screen`, keeping every result", rate, LOOP, library_loop_rate(), "rows/s")
    rate = len(rows) / median_seconds(lambda: [model.screen(row).risk for row in rows])
    report("`screen`, keeping the risks", rate, LOOP, library_loop_rate(), "rows/s")
    for count in (100, 200_000):
        frame = oxford_like(count, seed=count)
        rate = count / median_seconds(lambda frame=frame: model.screen_table(frame))
        report(f"`screen_table`, {count:,} rows", rate, LOOP, library_loop_rate(), "rows/s")


def audio(folder):
    path = folder / "vowel.wav"
    with serving() as server:
        for seconds, rate in ((3, 16_000), (10, 44_100)):
            path.write_bytes(encode(vowel(seconds=seconds, rate=rate, seed=seconds), rate))

            def post():
                files = {"file": path.read_bytes()}
                server.client.post("/v1/screen/audio", files=files).raise_for_status()

            post()
            what, ours = (
                f"Audio over HTTP, {seconds} s at {rate / 1000:g} kHz",
                median_seconds(post),
            )
            for name, cpps in (("parselmouth script", True), ("the same without CPPS", False)):
                plain = median_seconds(lambda cpps=cpps: classic_measures(path, cpps=cpps), 3)
                report(what, 1 / ours, name, 1 / plain, "files/s")


def _reading(seconds, rate, seed):
    samples = speech(phrases=seconds * 5 // 9 + 1, rate=rate, seed=seed)
    return encode(samples[: seconds * rate], rate)


def _post_reading(server, content):
    server.client.post("/v1/screen/audio?language=it", content=content).raise_for_status()


def reading(folder):
    path = folder / "reading.wav"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # which it reads as it loads
    model = model_bytes(os.environ.get(FOLDER_SETTING, ""))
    session = importlib.import_module("onnxruntime").InferenceSession(model)
    scripts = {
        "pitch and silences": lambda: pitch_and_silences(path),
        "those and voices": lambda: (pitch_and_silences(path), who_speaks(path, session, 5)),
        "the same, 1 s steps": lambda: (pitch_and_silences(path), who_speaks(path, session, 1)),
    }
    with serving() as server:
        ways = {
            "`measure`": lambda: measure(path.read_bytes()),
            "HTTP": lambda: _post_reading(server, path.read_bytes()),
        }
        for seconds, rate, compared in ((30, 16_000, 3), (40, 48_000, 2), (290, 48_000, 1)):
            path.write_bytes(_reading(seconds, rate, seconds))
            names = list(scripts)[:compared]
            jobs = ways | {name: scripts[name] for name in names}
            rounds = [[median_seconds(job, 3) for job in jobs.values()] for _ in range(3)]
            rates = dict(zip(jobs, 1 / np.median(rounds, axis=0), strict=True))
            for way, name in product(ways, names):
                what = f"Reading by {way}, {seconds} s at {rate / 1000:g} kHz"
                report(what, rates[way], name, rates[name], "files/s")


def first(_):
    def once(seed):
        takes = [_reading(30, 16_000, seed + n) for n in range(2)]
        with serving(warm_worker=True) as server:
            return [median_seconds(partial(_post_reading, server, take), 1) for take in takes]

    one, two = np.median([once(2 * n) for n in range(5)], axis=0)
    report("A server's first recording", one, "its second", two, "s")


def fit(folder):
    large = cohort(1000, 1000)
    noise = np.random.default_rng(0).normal(size=(len(large), 36))
    large.hstack(pl.DataFrame(noise)).write_csv(folder / "large.csv")
    for name, table, columns in (
        ("Oxford", oxford_table(), Columns("name", "status")),
        ("6,000 rows × 40", folder / "large.csv", Columns("who", "ill")),
    ):
        read = read_cohort(table, columns)
        ours = median_seconds(lambda read=read: train(read, Recipe()), 1)
        plain = median_seconds(lambda read=read: plain_nested_search(read, Recipe()), 1)
        report(f"Fit, {name}", ours, "nested GridSearchCV", plain, "s")


def site(folder):
    """Whole commands, beside a script that scores the table and bootstraps its AUC."""
    for speakers in (100, 10_000):
        table, out = folder / "site.csv", folder / str(speakers)
        frame = oxford_like(3 * speakers, seed=speakers)
        ill = pl.col("PPE").mean().over("speaker") > pl.col("PPE").median()
        frame.with_columns(ill=ill).write_csv(table)
        plain, _ = run_measured(sys.executable, "-m", "benchmarks.site_baseline", table)
        for name in ("validate", "adapt"):
            options = "oxford", table, "--speaker", "speaker", "--label", "ill", "--out", out / name
            ours, _ = run_measured(sys.executable, "-m", "voicescreen_training", name, *options)
            report(f"`{name}`, {speakers:,} speakers", ours, "bootstrap script", plain, "s")


def audit(folder):
    data, seconds = Path(os.environ["VOICESCREEN_DATA"]), []
    for table, speaker, label in (
        (data / "sakar2018/pd_speech_features.csv", "id", "class"),
        (oxford_table(), "name", "status"),
    ):
        options = table, "--speaker", speaker, "--label", label, "--out", folder / speaker
        seconds.append(
            run_measured(sys.executable, "-m", "voicescreen_training", "audit", *options)[0]
        )
    report("Full audit of Sakar", seconds[0], "that of Oxford", seconds[1], "s")


def startup(_):
    def once(service):
        start = time.perf_counter()
        with service() as server:
            return time.perf_counter() - start, resident_mb(server.process.pid)

    for how, is_warm in (("", True), (", no warm worker", False)):
        services = partial(serving, warm_worker=is_warm), stock_service
        ours, stock = np.median([[*map(once, services)] for _ in range(5)], axis=0)
        report(f"Start-up{how}", ours[0], "stock", stock[0], "s")
        report(f"Idle memory{how}", ours[1], "stock", stock[1], "MB")


PARTS = single, batch, command, workbook, python, audio, reading, first, fit, site, audit, startup
BENCHMARKS = {part.__name__: part for part in PARTS}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(BENCHMARKS)
    if not set(chosen) <= set(BENCHMARKS):
        sys.exit(__doc__)
    print("| Interface | voicescreen | Baseline | Its figure | Ratio |\n|---|---|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            BENCHMARKS[name](Path(scratch))
