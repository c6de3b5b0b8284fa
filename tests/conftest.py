import os
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings
from joblib import cpu_count

import voicescreen
from tests.drawing import drawing
from tests.servers import run_train, serving
from tests.synthetic import cohort
from voicescreen.common.garbage import collect_seldom

if "VOICESCREEN_DATA" in os.environ:  # otherwise the model comes from the hub, as for users
    _folder = Path(os.environ["VOICESCREEN_DATA"], "segmentation").resolve()
    if _folder.is_dir():
        os.environ.setdefault("VOICESCREEN_SEGMENTATION", str(_folder))
collect_seldom()  # as the commands do
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cohorts():
    folder = os.environ.get("VOICESCREEN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public cohorts: set VOICESCREEN_DATA (see docs/methods.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def server():
    """A real service with default settings, shared by the tests that change nothing in it."""
    with serving(warm_worker=True) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture(scope="session")
def model():
    return voicescreen.load("oxford")


@pytest.fixture
def example(model):
    return dict(model.spec.examples["patient-like"])


@pytest.fixture(scope="session")
def clinic_folder(tmp_path_factory):
    """A clinic's own model, called `clinic`, fitted by the command on a made-up cohort."""
    root = tmp_path_factory.mktemp("own")
    table = cohort().with_columns(
        age=50 + pl.col("who").str.tail(2).cast(int) * 7 % 30,
        sex=pl.when(pl.col("who").str.contains("[02468]$"))
        .then(pl.lit("F"))
        .otherwise(pl.lit("M")),
    )
    table.write_csv(root / "cohort.csv")
    options = "--speaker who --label ill --repeats 1 --jobs 1 --out clinic".split()
    with drawing():
        result = run_train("fit", "cohort.csv", *options, cwd=root)
    assert result.returncode == 0, result.stderr
    return root / "clinic"


@pytest.fixture(autouse=True, scope="session")
def _undrawn():
    with drawing(is_wanted=False):
        yield


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a browser."""
    return min(cpu_count() + 1, 8)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail any test that would be skipped.")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that a parallel run does not end with one core idle."""
    longest = ("tests/training/", "tests/test_walkthrough.py", "tests/audio/")
    items.sort(key=lambda each: not each.nodeid.startswith(longest))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
