"""Other machines, by dry run and by simulation."""

import os
import subprocess
import sys
import tomllib
from urllib.parse import unquote

import polars as pl
import pytest
from packaging import tags
from packaging.markers import default_environment
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from tests.programs import ROOT, program
from tests.servers import environment, free_port, started
from tests.synthetic import oxford_like

WITHOUT_WHEELS = {"lime"}  # pure Python, so it builds anywhere


def manylinux(machine):
    return [
        f"manylinux1_{machine}",
        f"manylinux2014_{machine}",
        *(f"manylinux_2_{n}_{machine}" for n in range(5, 29)),
    ]


def macos(version, machine):
    return list(tags.mac_platforms((version, 0), machine)), "darwin", machine, f"{version + 9}.1.0"


PLATFORMS = {
    "Linux, x86": (manylinux("x86_64"), "linux", "x86_64", "6.1.0", set()),
    "Linux, ARM": (manylinux("aarch64"), "linux", "aarch64", "6.1.0", {"praat-parselmouth"}),
    "macOS 12, Intel": (*macos(12, "x86_64"), set()),
    "macOS 12, ARM": (*macos(12, "arm64"), {"av"}),
    "macOS 14, ARM": (*macos(14, "arm64"), set()),
    "Windows": (["win_amd64"], "win32", "AMD64", "10", set()),
}


@pytest.fixture(scope="module")
def locked():
    command = [
        program("uv"),
        "export",
        "--frozen",
        "--all-extras",
        "--no-hashes",
        "--no-emit-project",
    ]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [Requirement(line) for line in lines if line[:1].isalpha()]


@pytest.fixture(scope="module")
def wheels():
    packages = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    return {
        (each["name"], each["version"]): {
            tag
            for wheel in each.get("wheels", [])
            for tag in parse_wheel_filename(unquote(wheel["url"].rpartition("/")[2]))[3]
        }
        for each in packages
    }


@pytest.mark.parametrize("minor", [11, 12, 13, 14])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_lock_has_a_wheel_for_all_that_each_platform_installs(locked, wheels, platform, minor):
    systems, system, machine, release, absent = PLATFORMS[platform]
    here = default_environment() | {
        "sys_platform": system,
        "os_name": "nt" if system == "win32" else "posix",
        "platform_machine": machine,
        "platform_release": release,
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.2",
    }
    needed = {
        each.name: next(iter(each.specifier)).version
        for each in locked
        if not each.marker or each.marker.evaluate(here)
    }
    abis = [f"cp3{minor}"]
    usable = {
        *tags.cpython_tags((3, minor), abis, systems),
        *tags.compatible_tags((3, minor), abis[0], systems),
    }
    assert {
        name for name, version in needed.items() if not wheels[name, version] & usable
    } == WITHOUT_WHEELS
    assert {"av", "praat-parselmouth"} - set(needed) == absent


def test_an_ordinary_pip_can_read_every_requirement_on_linux():
    """pip 24.1 to 25.3 compare as this release of `packaging` does, and uv does not."""
    script = (
        "import sys; from packaging.requirements import Requirement\n"
        "for each in map(Requirement, sys.argv[1:]):\n"
        "    each.marker and each.marker.evaluate({'platform_release': '6.8.0-45-generic'})"
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["audio"]]
    command = [program("uv"), "run", "--isolated", "--no-project", "--with", "packaging==24.2"]
    result = subprocess.run([*command, "python", "-c", script, *wanted], capture_output=True)
    assert result.returncode == 0, result.stderr


def simulated(setup, *arguments):
    return [sys.executable, "-c", f"{setup}\nfrom voicescreen.cli import app; app()", *arguments]


def test_where_audio_cannot_be_installed_the_rest_starts_and_says_why():
    setup = (
        "import sys, platform; sys.modules['parselmouth'] = None; platform.machine = lambda: "
        "'aarch64'"
    )
    port = free_port()
    with started(simulated(setup, "serve", "--port", port), port, environment()) as server:
        why = server.client.get("/health").json()["why_no_audio"]
        assert ("Linux on ARM" in why, why in server.log.read_text()) == (True, True)
        assert (
            server.client.post("/v1/screen/audio", content=b"RIFF").json()["detail"][0]["msg"]
            == why
        )
        assert server.client.post("/v1/screen/batch", content=oxford_like(2).write_csv()).is_success


def test_windows_registry_and_event_loop_break_neither_the_page_nor_a_batch():
    setup = """
import asyncio, mimetypes, sys
mimetypes.init()
for suffix in (".js", ".css"):
    mimetypes.add_type("text/plain", suffix)
sys.modules["uvloop"] = None
asyncio.SelectorEventLoop._make_subprocess_transport = None
"""
    port = free_port()
    with started(simulated(setup, "serve", "--port", port), port, environment()) as server:
        for path in ("/static/scripts/main.js", "/swagger/swagger-ui-bundle.js"):
            assert server.client.get(path).headers["content-type"].startswith("text/javascript")
        assert "text/css" in server.client.get("/static/styles/base.css").headers["content-type"]
        assert server.client.post("/v1/screen/batch", content=oxford_like(2).write_csv()).is_success


@pytest.mark.parametrize("rows", [1, 4])
def test_redirected_output_survives_a_narrow_code_page(tmp_path, rows):
    oxford_like(rows).with_columns(id=pl.lit("Łukasz é")).write_csv(tmp_path / "in.csv")
    command = [sys.executable, "-m", "voicescreen", "screen", tmp_path / "in.csv"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert ("####" if rows == 1 else "é") in shown.decode("cp1252")
