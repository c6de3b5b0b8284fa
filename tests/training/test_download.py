import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.servers import free_port, run_apart
from voicescreen import InputError
from voicescreen_training.cohort.datasets import download

CONTENT = b"name,status\n"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def address(tmp_path):
    (tmp_path / "published.csv").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/published.csv"
        server.shutdown()


def test_the_table_is_downloaded_once(address, tmp_path):
    target = tmp_path / "cache/table.csv"
    assert download(address, CHECKSUM, target).read_bytes() == CONTENT
    (tmp_path / "published.csv").unlink()
    assert download(address, CHECKSUM, target).read_bytes() == CONTENT


def test_a_changed_file_is_not_kept(address, tmp_path):
    with pytest.raises(InputError, match="checksum is wrong"):
        download(address, "0" * 64, tmp_path / "cache/table.csv")
    assert not list((tmp_path / "cache").iterdir())


def test_without_a_network_the_command_says_where_to_put_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    nowhere = f"http://127.0.0.1:{free_port()}/parkinsons.data"
    result = run_apart(
        "voicescreen-train", "fit", "--out", tmp_path / "out", data=tmp_path, oxford_url=nowhere
    )
    assert result.returncode == 1
    assert "oxford/parkinsons.data in the folder that VOICESCREEN_DATA names" in result.stderr
    assert not (tmp_path / "out").exists()
