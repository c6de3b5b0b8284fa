"""Never a lost file."""

import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import psutil
import pytest

from tests.audio.synthetic import encode, vowel
from tests.servers import run, serving, wait_until
from tests.synthetic import oxford_like
from voicescreen.common.files import write_folder
from voicescreen.common.parallel import run_parallel
from voicescreen.errors import VoicescreenError

COMMAND = [sys.executable, "-m", "voicescreen"]


@pytest.fixture
def screen(tmp_path):
    oxford_like(9).write_csv(tmp_path / "in.csv")
    return lambda output: run("voicescreen", "screen", "in.csv", "-o", output, cwd=tmp_path)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_that_was_never_named_is_replaced_only_if_it_is_an_earlier_result(
    screen, tmp_path, suffix
):
    assert [screen(f"out.{suffix}").returncode for _ in range(2)] == [0, 0]
    beside = tmp_path / f"out.speakers.{suffix}"
    for own in (
        "speaker,age\ns0,70\n",
        "speaker,recordings,rejected,my note,call,model\ns0,1,0,x,refer,m\n",
    ):
        beside.write_text(own)
        result = screen(f"out.{suffix}")
        assert (result.returncode, beside.name in result.stderr, beside.read_text()) == (
            1,
            True,
            own,
        )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_replacing_keeps_permissions_and_follows_a_link(screen, tmp_path, suffix):
    (tmp_path / "private").mkdir()
    target, link = tmp_path / "private/kept", tmp_path / f"out.{suffix}"
    target.touch(0o600)
    link.symlink_to(target)
    assert screen(link.name).returncode == 0
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)
    assert target.stat().st_size > 1000


@pytest.mark.parametrize(
    ("suffix", "rows"),
    [("xlsx", 1), ("xlsx", 3000), ("csv", 3000), ("parquet", 3), ("parquet", 3000)],
)
def test_a_full_disk_gets_one_line_and_leaves_nothing(tmp_path, suffix, rows):
    oxford_like(rows).write_csv(tmp_path / "in.csv")
    result = subprocess.run(
        [*COMMAND, "screen", "in.csv", "-o", f"out.{suffix}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
    )
    [line] = result.stderr.splitlines()
    assert (result.returncode, "Free some space" in line) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def _workers_of(parent):
    return [child for child in parent.children() if "LokyProcess" in str(child.cmdline())]


def test_a_killed_measuring_worker_gets_one_line(tmp_path):
    take = encode(vowel())
    for number in range(200):
        (tmp_path / f"{number}.wav").write_bytes(take)
    command = [*COMMAND, "measure", ".", "--jobs", "2", "-o", "out.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: _workers_of(psutil.Process(process.pid)))[0].kill()
        said = process.stderr.read()
    assert (process.returncode, said.count("\n")) == (1, 1), said
    assert "worker process was stopped" in said
    assert not (tmp_path / "out.csv").exists()


def test_workers_end_when_the_command_is_killed(tmp_path):
    take = encode(vowel())
    for number in range(200):
        (tmp_path / f"{number}.wav").write_bytes(take)
    command = [*COMMAND, "measure", ".", "--jobs", "2", "-o", "out.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        workers = wait_until(lambda: _workers_of(psutil.Process(process.pid)))
        wait_until(lambda: sum(workers[0].cpu_times()) > 1)
        process.kill()

    def has_ended(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(has_ended, workers)), seconds=20)


def test_runs_that_write_to_one_folder_at_once_lose_no_result(tmp_path):
    results = [dict.fromkeys(("a.csv", "paper/b.csv"), b"%d" % n * 10**5) for n in range(8)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(partial(write_folder, tmp_path), results))
    kept = [
        {name: (each.parent / name).read_bytes() for name in results[0]}
        for each in tmp_path.rglob("a.csv")
    ]
    assert sorted(kept, key=lambda files: files["a.csv"]) == results


def test_a_worker_killed_while_the_first_tasks_are_handed_out_is_explained_too():
    class Interrupted(list):
        def __iter__(self):
            yield from self[:2]
            wait_until(lambda: _workers_of(psutil.Process()))[0].kill()
            time.sleep(0.3)  # for the pool to notice
            yield from self[2:]

    with pytest.raises(VoicescreenError, match="worker process was stopped"):
        run_parallel(time.sleep, Interrupted([(5,)] * 8), "Waiting", jobs=2)


def test_a_running_server_shows_the_card_of_the_model_that_it_loaded(clinic_folder, tmp_path):
    folder = shutil.copytree(clinic_folder, tmp_path / "clinic")
    with serving("--models", folder) as server:
        (folder / "card.md").write_text("Another model's card")
        (folder / "performance.png").unlink()
        version = server.client.get("/health").json()["models"]["clinic"]
        assert version in server.client.get("/v1/models/clinic/card").text
