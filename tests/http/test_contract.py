import io
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from tests.audio.synthetic import encode, vowel
from tests.programs import program


def test_schemathesis_finds_no_500_and_no_response_outside_the_schema(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    result = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--checks", checks, "--seed", "1", "--max-examples", "15"),
            *("--phases", "examples,fuzzing", "--generation-database", "none"),
            *("--suppress-health-check", "all", "--request-timeout", "60"),
        ],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert result.returncode == 0, result.stdout
    assert "Tested: 27" in result.stdout


def test_a_generated_client_screens_one_recording_a_study_and_audio(server, tmp_path, example):
    (tmp_path / "openapi.json").write_bytes(server.client.get("/openapi.json").content)
    (tmp_path / "config.yml").write_text("post_hooks: []")
    # It needs another release of typer than ours, so it runs in an environment of its own.
    generate = [
        program("uv"),
        "tool",
        "run",
        "-q",
        "--python",
        sys.executable,
        "openapi-python-client==0.29.1",
        "generate",
    ]
    generate += "--path openapi.json --config config.yml --meta none --output-path made".split()
    generated = subprocess.run([*generate, "--fail-on-warning"], cwd=tmp_path, capture_output=True)
    assert generated.returncode == 0, generated.stderr.decode()
    sys.path.insert(0, str(tmp_path))
    try:
        made, models, types = (import_module(f"made{part}") for part in ("", ".models", ".types"))
        single, batch, audio = (
            import_module(f"made.api.screening.v1_screen{part}")
            for part in ("", "_batch", "_audio")
        )
    finally:
        sys.path.remove(str(tmp_path))

    client = made.Client(server.url, httpx_args={"trust_env": False})
    measures = models.MeasuresForOxford.from_dict(example)
    risk = server.client.post("/v1/screen", json=example).json()["risk"]
    assert single.sync(client=client, body=measures).risk == risk

    assert batch.sync(client=client, body=[measures]).recordings[0].risk == risk
    takes = [types.File(io.BytesIO(encode(vowel(seed=n))), f"{n}.wav") for n in range(2)]
    assert (
        audio.sync(client=client, body=models.V1ScreenAudioBody(file=takes)).speakers[0].recordings
        == 2
    )
    assert single.sync(client=client, body=measures, version="0").detail[0].type_ == "wrong_version"
