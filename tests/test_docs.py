"""The examples in the README and the manual do what they say."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def to_three_decimals(text):
    return json.loads(text, parse_float=lambda number: round(float(number), 3))


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_readme_shows_the_real_answer_to_its_request(server):
    [request] = [block for block in blocks("README.md", "sh") if block.startswith("curl")]
    [shown] = blocks("README.md", "json")
    command = request.replace("http://127.0.0.1:8000", server.url)
    answer = subprocess.run(command, shell=True, capture_output=True, text=True, check=True).stdout
    assert to_three_decimals(answer) == to_three_decimals(shown)


def test_the_python_example_runs(capsys):
    [example] = blocks("docs/command-line.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.startswith("refer 0.9")


def test_every_link_between_pages_leads_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/card.md")]
    links = [
        (page, *link)
        for page in pages
        for link in re.findall(r"\]\(([^):#]+)#?([^):]*)\)", page.read_text("utf-8"))
    ]
    assert len(links) > 30
    for page, path, anchor in links:
        assert (page.parent / path).exists(), (page, path)
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (page.parent / path).read_text("utf-8"), re.MULTILINE
            )
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, (page, path, anchor)
