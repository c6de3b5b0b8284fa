"""Random actions, with double clicks and slow or failed answers, break neither of two rules.

Nothing that is shown or saved bears another person's id, and nothing is lost without a question
or an undo. What is printed is what is shown.
"""

import json
import random
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.audio.synthetic import encode, vowel
from tests.browser.actions import (
    add_person,
    as_rows,
    assert_rounds,
    choose_person,
    drop,
    export,
    field,
    open_tab,
    paste,
    start_study,
    wait_for_result,
)
from tests.synthetic import oxford_like

UNRULY_NETWORK = Path(__file__).with_name("unruly-network.js").read_text()
CHOOSE_AN_ENTRY = """share => {
    const listed = document.querySelectorAll("#entry option:not([value=''])");
    const chosen = listed[Math.floor(share * listed.length)];
    if (!chosen) return;
    chosen.selected = true;
    chosen.parentNode.dispatchEvent(new Event("change", {bubbles: true}));
}"""


class Clinic:
    """Random things to do, and its own record of what belongs to whom."""

    def __init__(self, page, client, seed):
        self.page, self.client, self.random = page, client, random.Random(seed)
        self.rows = iter(oxford_like(99, seed=seed).drop("speaker", "id").to_dicts())
        self.tables = {f"{n}.csv": oxford_like(4, seed=n, per_speaker=2) for n in range(3)}
        self.measures, self.people, self.takes, self.owners = {}, ["V0"], {}, {}
        self.person = "V0"

    def click(self, target):
        """Now and then twice, as a hurried user does. Returns whether it was there."""
        if is_there := target.count() > 0:
            target.first.click(click_count=self.random.choice([1, 1, 2]))
        return is_there

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def undo(self):
        self.click(self.page.locator(".removed button:visible"))

    def paste_a_person(self):
        name, row = f"M{len(self.measures)}", next(self.rows)
        self.measures[name] = row
        if self.random.random() < 0.5:
            self.page.fill("#recording-id", name)
            paste(self.page, as_rows(row))
        else:
            paste(self.page, as_rows({"id": name, **row}))

    # A paste that is read meanwhile redraws these two, so each is one step inside the page.
    def remove_an_entry(self):
        self.page.evaluate("document.querySelector('#entries details .quiet')?.click()")

    def choose_an_entry(self):
        self.page.evaluate(CHOOSE_AN_ENTRY, self.random.random())

    def on_measures(self):
        page, choose = self.page, self.random.choice
        return [
            *[self.paste_a_person] * 4,
            lambda: paste(page, "1\t2\n3\t4"),
            lambda: add_person(page, f"Nobody {self.random.randrange(10**6)}"),
            lambda: field(page, "PPE").press("ArrowUp"),
            lambda: self.click(self.button(choose(["Patient-like", "Healthy-like"]))),
            self.choose_an_entry,
            self.remove_an_entry,
            self.undo,
        ]

    def on_table(self):
        page, name = self.page, self.random.choice([*self.tables])
        return [
            *[lambda: drop(page, {name: self.tables[name].write_csv().encode()})] * 2,
            lambda: page.select_option("#model", self.random.choice(["oxford", "oxford-pitch"])),
            lambda: page.evaluate(
                "document.querySelector('#study:not([hidden]) .opens:last-child')?.click()"
            ),
        ]

    def on_screen(self):
        return next(iter(self.page.locator("#person-name:visible").all_text_contents()), None)

    def drop_a_take(self, is_next):
        if is_next:  # whose id is typed, and not added
            self.people.append(person := f"V{len(self.people)}")
            self.page.fill("#person-id", person)
        elif not (person := self.on_screen()):
            return
        name, number = f"{len(self.takes)}.wav", len(self.takes)
        self.takes[name] = encode(
            vowel(seconds=2 + number % 5 * 0.6, seed=number, tremor=5 + 2 * number)
        )
        self.owners[name] = [person]
        drop(self.page, {name: self.takes[name]})

    def change_a_take(self, verb):
        rows, listed = self.page.locator("#takes li[data-status]"), self.listed()
        others = [each for each in listed if each != self.on_screen()]
        if self.on_screen() and rows.count() and others:
            name = rows.first.locator(".name").text_content()
            row = rows.filter(has=self.page.get_by_text(name, exact=True))
            row.locator("details").evaluate("fold => fold.open = true")
            if verb == "Move":
                row.locator("select").select_option(label=(to := self.random.choice(others)))
                self.owners[name].append(to)
            self.click(self.button(f"{verb} {name}"))

    def remove_a_person(self):
        if person := self.on_screen():
            self.page.locator(".details").evaluate("fold => fold.open = true")
            self.click(self.button(f"Remove {person}"))

    def listed(self):
        return self.page.locator("#people .name").all_text_contents()

    def on_voice(self):
        return [
            *[lambda: self.drop_a_take(is_next=False), lambda: self.drop_a_take(is_next=True)] * 2,
            lambda: self.listed() and choose_person(self.page, self.random.choice(self.listed())),
            lambda: self.change_a_take("Move"),
            lambda: self.change_a_take("Remove"),
            lambda: self.page.evaluate("dispatchEvent(new Event('online'))"),
            self.remove_a_person,
            self.undo,
        ]

    def succeed(self, tab):
        """So that each tab has results to confuse, however slow the machine is."""
        self.page.evaluate("window.isCalm = true")
        if tab == "Measures":
            self.paste_a_person()
            expect(self.page.locator("#subject")).to_have_text([*self.measures][-1])
        elif tab == "Voice":
            self.drop_a_take(is_next=True)
            expect(self.page.locator("#subject")).to_contain_text(f"{self.people[-1]} ·")
        else:
            self.on_table()[0]()
        wait_for_result(self.page)
        self.page.evaluate("window.isCalm = false")

    def act(self, tab):
        self.random.choice(getattr(self, f"on_{tab.lower()}")())()
        self.page.wait_for_timeout(self.random.choice([0, 30, 150, 400]))

    def restore_all(self):
        while (undo := self.page.locator(".removed button:visible")).count():
            undo.first.click()

    def right_risk(self, tab, given, subject, origin):
        """None for what is plainly marked as nobody's."""
        route = f"/v1/models/{origin.partition('by the model ')[2].partition(',')[0]}/screen"
        files = origin.removeprefix("From ").partition(". ")[0].split(", ")
        if tab == "Measures":
            assert subject == given or subject.startswith(f"What if: {given},")
            if subject.startswith(("What if", "A made-up")):
                return None
            return self.client.post(route, json=self.measures[subject]).json()["risk"]
        if tab == "Voice":
            assert subject.startswith(f"{given} · ")
            assert all(given in self.owners[name] for name in files)
            uploads = [("file", (name, self.takes[name])) for name in files]
            return self.client.post(f"{route}/audio", files=uploads).json()["speakers"][0]["risk"]
        assert files == [given]
        study = self.client.post(f"{route}/batch", content=self.tables[given].write_csv()).json()
        return next(e["risk"] for e in study["speakers"] if e["speaker"] == subject.split()[1])


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_bears_another_persons_id_and_nothing_is_lost(page, client, dialogs, seed):
    clinic = Clinic(page, client, seed)
    start_study(page, people=clinic.people)
    page.evaluate(UNRULY_NETWORK, seed)
    for tab in ["Measures", "Table", "Voice"] * 2:
        open_tab(page, tab)
        for step in range(6 if tab == "Table" else 18):
            (clinic.act if step % 9 else clinic.succeed)(tab)

    states = [json.loads(each) for each in page.evaluate("[...seen]")]
    assert {tab for tab, *_ in states} == {"Measures", "Table", "Voice"}
    for tab, given, subject, risk, origin in states:
        if (right := clinic.right_risk(tab, given, subject, origin)) is not None:
            assert_rounds(risk, right)

    clinic.restore_all()
    for person in clinic.people:
        choose_person(page, person)
        clinic.restore_all()
    archive = export(page)
    saved = pl.read_csv(archive.read("recordings.csv"))["speaker", "path"].rows()
    assert sorted((person, archive.read(path)) for person, path in saved) == sorted(
        (clinic.owners[name][-1], content) for name, content in clinic.takes.items()
    )
    open_tab(page, "Measures")
    clinic.restore_all()
    shown = {subject for tab, _, subject, *_ in states if subject in clinic.measures}
    for person in shown:
        page.select_option("#entry", label=person)
        expect(field(page, "HNR")).to_have_value(str(clinic.measures[person]["HNR"]))
    dialogs.clear()
    page.reload()
    assert (dialogs, len(shown) > 2) == (["beforeunload"], True)
