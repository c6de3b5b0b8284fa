"""Starting the stock service, loading a server with wrk, and printing comparisons."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson
import psutil

from tests.servers import free_port, started
from tests.synthetic import oxford_like
from voicescreen_training.cohort.datasets import oxford_table

_WRK_SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


def stock_service():
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.stock:app", "--no-access-log"]
    return started(
        [*command, "--port", port], port, os.environ | {"STOCK_TABLE": str(oxford_table())}
    )


def wrk(url, seconds, connections=32, rows=None):
    """Requests a second, over different bodies in turn: single recordings, or lists of `rows`."""
    made = oxford_like(max(2000, 2 * (rows or 0)), seed=7)
    lists = (each.drop("speaker").to_dicts() for each in made.iter_slices(rows or 1))
    with tempfile.TemporaryDirectory() as folder:
        script, bodies = Path(folder, "post.lua"), Path(folder, "bodies.jsonl")
        script.write_text(_WRK_SCRIPT)
        bodies.write_bytes(b"\n".join(map(orjson.dumps, lists if rows else made.to_dicts())))
        options = f"-t1 -c{connections} -d{seconds}s --timeout 20s".split()
        report = subprocess.check_output(
            ["wrk", *options, "-s", script, url, "--", bodies], text=True
        )
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"Some requests failed:\n{report}")
    return float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])


def median_seconds(job, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def resident_mb(pid):
    process = psutil.Process(pid)
    return sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e6


def run_measured(*command):
    """The seconds and the peak megabytes that a command takes."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            if found := re.search(r"VmHWM:\s+(\d+)", status.read_text()):
                peak = int(found[1]) * 1024 / 1e6
            time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{command} exited with {process.returncode}")
    return time.perf_counter() - start, peak


def report(what, ours, baseline_name, baseline, unit):
    def figure(value):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    print(
        f"| {what} | {figure(ours)} {unit} | {baseline_name} | {figure(baseline)} {unit} "
        f"| {figure(ours / baseline)}× |",
        flush=True,
    )
