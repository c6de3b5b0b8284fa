"""Random actions, with slow and failed answers, never show a result beside another input."""

import json
import random
from pathlib import Path

import pytest

from tests.audio.synthetic import encode, vowel
from tests.browser.actions import (
    as_rows,
    assert_rounds,
    drop,
    field,
    open_tab,
    paste,
    press,
)
from tests.synthetic import oxford_like

UNRULY_NETWORK = Path(__file__).with_name("unruly-network.js").read_text()


class Clinic:
    """Random things to do, and the right result for whatever is then on the page."""

    def __init__(self, page, client, seed):
        self.page, self.client, self.random = page, client, random.Random(seed)
        self.people = oxford_like(8, seed=seed).drop("speaker").to_dicts()
        self.tables = {f"{n}.csv": oxford_like(4, seed=n, per_speaker=2) for n in range(3)}
        self.takes = {f"{n}.wav": encode(vowel(seconds=2, seed=n, tremor=15 * n)) for n in range(4)}

    def act(self, tab):
        page, choose = self.page, self.random.choice
        person, name = choose(self.people), choose(["Ann", "Ben", ""])
        table, take = choose(list(self.tables)), choose(list(self.takes))
        actions = {
            "Measures": [
                lambda: paste(page, as_rows(person)),
                lambda: paste(page, as_rows(person)),
                lambda: paste(page, choose(["1\t2", as_rows(person | {"PPE": 7})])),
                lambda: field(page, "PPE").fill(choose(["0.1", "0.4", "x"])),
                lambda: page.fill("#recording-id", name),
                lambda: press(page, choose(["Patient-like", "Healthy-like", "Clear"])),
                lambda: page.select_option("#model", choose(["oxford", "oxford-pitch"])),
            ],
            "Table": [
                lambda: drop(page, {table: self.tables[table].write_csv().encode()}),
                lambda: page.select_option("#model", choose(["oxford", "oxford-pitch"])),
                lambda: page.fill("#speaker-column", choose(["", "id", "absent"])),
                lambda: page.evaluate(
                    "document.querySelector('#study:not([hidden]) .opens:last-child')?.click()"
                ),
            ],
            "Voice": [
                lambda: drop(page, {take: self.takes[take]}),
                lambda: drop(page, {take: self.takes[take]}),
                lambda: page.fill("#person-id", name),
                lambda: press(page, "New speaker"),
                lambda: page.evaluate(
                    "document.querySelector('#takes li:last-child .quiet')?.click()"
                ),
            ],
        }
        choose(actions[tab])()
        page.wait_for_timeout(choose([0, 0, 30, 150, 300]))

    def settle(self, tab):
        """Ask again until a result stands, so that each way in is seen to work after it all."""
        page, name = self.page, self.random.choice(list(self.tables))
        for _ in range(20):
            if tab == "Measures":
                press(page, "Patient-like")
            elif tab == "Table":
                page.fill("#speaker-column", "")
                drop(page, {name: self.tables[name].write_csv().encode()})
            else:
                press(page, "New speaker")
                drop(page, {"0.wav": self.takes["0.wav"]})
            page.wait_for_timeout(600)
            if page.locator("#call").is_visible():
                return

    def right_risk(self, tab, model, given, subject, origin):
        route = f"/v1/models/{model or 'vowel'}/screen"
        assert f"model {model or 'vowel'}," in origin
        if tab == "Measures":
            assert subject.partition(" · ")[0] == given[0] or (
                not given[0] and subject.startswith(("Entered", "A made"))
            )
            return self.client.post(route, json={k: float(v) for k, v in given[1]}).json()["risk"]
        files = origin.removeprefix("From ").partition(". ")[0].split(", ")
        if tab == "Voice":
            assert subject.startswith(given[0] or "Unnamed")
            assert {*files} <= {*given[1]}
            uploads = [("file", (name, self.takes[name])) for name in files]
            return self.client.post(f"{route}/audio", files=uploads).json()["speakers"][0]["risk"]
        assert files == given[:1]
        body, query = self.tables[given[0]].write_csv(), {"speaker": given[1]}
        speakers = self.client.post(f"{route}/batch", content=body, params=query).json()["speakers"]
        return next(each["risk"] for each in speakers if each["speaker"] == subject.split()[1])


@pytest.mark.parametrize("seed", [1, 2])
def test_no_run_of_random_actions_shows_a_result_beside_another_input(page, client, seed):
    clinic = Clinic(page, client, seed)
    page.evaluate(UNRULY_NETWORK, seed)
    for tab in ["Measures", "Table", "Voice"] * 2:
        open_tab(page, tab)
        for _ in range(14):
            clinic.act(tab)
        clinic.settle(tab)

    states = [json.loads(each) for each in page.evaluate("[...seen]")]
    assert {tab for tab, *_ in states} == {"Measures", "Table", "Voice"}
    for tab, model, given, subject, risk, origin in states:
        assert_rounds(risk, clinic.right_risk(tab, model, given, subject, origin))
