import subprocess
import sys
from pathlib import Path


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
    assert "Tested: 18" in result.stdout
