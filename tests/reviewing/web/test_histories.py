"""Generated histories of several reviewers, which both copies of the rule must pass."""

import csv
import json
import random
import shutil
from datetime import UTC, datetime
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import pytest

from browser import in_both_browsers
from geld.reviewing.decisions.records import Decision, Record, latest, overrules_text, standing
from geld.reviewing.results.opening import Results
from geld.reviewing.session.items import entry
from geld.reviewing.session.journal import Journal

NAMES, ROWS = ["ann", "bob", "Zoë"], [1, 4, 7, 13]
ANSWERS = [("keep", ""), ("drop", ""), ("unsure", ""), ("", "")]
ANSWERS += [("relabel", "sneaker"), ("relabel", "boot")]
KINDS = {"decide": 8, "settle": 4, "group": 1, "undo": 5, "export": 2, "load": 3, "rename": 1}
KINDS |= {"restart": 1}
REPLAY = """
const storage = Object.create({
  getItem(key) { return this[key] ?? null; },
  setItem(key, value) { this[key] = value; },
});
let now, log;
const restart = () => (log = new Log("run", [], () => storage, () => now));
const line = (e) => [e.row, e.decision, e.label, e.reviewer, e.time, e.inGroup, e.overrules];
restart();
return arguments[0].map((event) => {
  const { kind, who, rows, other, file } = event;
  const answer = { decision: event.answer[0], label: event.answer[1] };
  const said = (row) => {
    const overrules = kind === "settle" ? otherSides(log.history(row), who, answer) : [];
    return { row, ...answer, reviewer: who, inGroup: kind === "group", overrules };
  };
  now = event.time;
  const result = {
    undo: () => log.undo(who),
    load: () => Object.values(log.load(who, file)),
    rename: () => log.rename(who, other),
    restart: () => void restart(),
    export: () => {},
  }[kind] ?? (() => log.decide(who, rows.map(said)));
  const outcome = result() ?? null;
  const verdicts = log.rows().flatMap((row) => standing([...log.history(row)].reverse()));
  return [outcome, log.current().map(line).sort(), verdicts.map(line)];
});
"""


class History:
    """Plays random events on a journal, and keeps them with the state after each."""

    def __init__(self, results, seed, foreign):
        self.results, self.rng, self.exports = results, random.Random(seed), [foreign]
        self.time = 1_800_000_000_000
        self.events, self.states, self.records = [], [], [Record()]
        self.restart()
        for _ in range(50):
            self.play()

    def restart(self):
        self.journal = Journal(self.results, lambda: self.time)

    def play(self):
        rng = self.rng
        self.time += rng.choice([0, 4000, 4000, -60_000])  # Clocks stand still, and are set back.
        (kind,) = rng.choices(list(KINDS), list(KINDS.values()))
        who, other = rng.sample(NAMES, 2)
        event = {"kind": kind, "who": who, "other": other, "time": self.time}
        event |= {"rows": rng.sample(ROWS, 3 if kind == "group" else 1)}
        event |= {"answer": rng.choice(ANSWERS)}
        outcome = self.carry_out(event)
        record = Record(e for each in self.journal.states.record.history.values() for e in each)
        verdicts = [each for row in ROWS for each in standing(record.history.get(row, ()))]
        state = [outcome, [each[:7] for each in record.current()], [e[:7] for e in verdicts]]
        self.events.append(event)
        self.records.append(record)
        self.states.append(json.loads(json.dumps(state)))

    def carry_out(self, event):
        kind, who, journal = event["kind"], event["who"], self.journal
        if kind == "undo":
            found = journal.undoable(who)
            event["of_a_file"] = bool(found and found[1].file)
            return journal.undo(who)
        if kind == "rename":
            return journal.rename(who, event["other"])
        if kind == "load":
            lines = self.rng.choice([each for each in self.exports if each])
            event["file"] = list(map(entry, lines))
            return journal.load(who, exported(lines, self.results), "file")[:2]
        if kind == "restart":
            self.restart()
        elif kind == "export":
            self.exports.append(list(journal.states.record.current()))
        else:
            journal.decide(who, [self.said(row, event) for row in event["rows"]])
        return None

    def said(self, row, event):
        history, answer = self.journal.states.record.history.get(row, ()), event["answer"]
        sides = ()
        if event["kind"] == "settle" and len(standing(history)) > 1 and is_firm(answer):
            others = (e for e in latest(history) if e.reviewer != event["who"] and e.action)
            sides = tuple((each.reviewer, each.time) for each in others if each.answer != answer)
        return Decision(row, *answer, event["who"], 0, event["kind"] == "group", sides)

    def steps(self):
        return zip(self.events, self.records, self.records[1:], strict=False)


def is_firm(answer):
    return answer[0] not in ("", "unsure")


def exported(decisions, results):
    with (path := results.folder / "export.csv").open("w", encoding="utf-8", newline="") as stream:
        header = "id decision new_label decided_by decided_at in_group added_class overrules"
        csv.writer(stream).writerow(header.split())
        for each in decisions:
            time = datetime.fromtimestamp(each.time / 1000, UTC).isoformat()
            marks = ["yes" if each.in_group else "", "yes", overrules_text(each.overrules)]
            csv.writer(stream).writerow(
                [f"shoe-{each.row:03}", *each.answer, each.reviewer, time, *marks]
            )
    return path


def answers(record, row):
    return {each.answer for each in standing(record.history.get(row, ()))}


def own_answers(record, name):
    return {e.row: e.answer for e in record.current() if e.reviewer == name and e.action}


@pytest.fixture(scope="module")
def histories(original, tmp_path_factory):
    """Each can load its own earlier exports, and the last export of the history before it."""
    found, foreign = [], [Decision(1, "drop", "", "dan", 1_700_000_000_000)]
    for seed in range(12):
        folder = Path(shutil.copytree(original, tmp_path_factory.mktemp("history") / "out"))
        found.append(History(Results.open(folder), seed, foreign))
        foreign = list(found[-1].records[-1].current())
    return found


def test_nobody_changes_what_another_has_said(histories):
    for event, before, after in (step for history in histories for step in history.steps()):
        if event["kind"] == "load" or event.get("of_a_file"):
            continue
        own = {event["who"], event["other"]} if event["kind"] == "rename" else {event["who"]}
        others = [[e for e in each.current() if e.reviewer not in own] for each in (before, after)]
        assert others[0] == others[1]


def test_an_answer_stands_and_only_settling_ends_a_conflict(histories):
    seen = set()
    for event, before, after in (step for history in histories for step in history.steps()):
        row, answer = event["rows"][0], event["answer"]
        if event["kind"] not in ("decide", "settle") or not is_firm(answer):
            continue
        if event["kind"] == "settle" and len(answers(before, row)) > 1:
            assert answers(after, row) == {answer}
            seen.add("settled")
        else:
            stood = standing(before.history.get(row, ()))
            others = {e.answer for e in stood if e.reviewer != event["who"] and is_firm(e.answer)}
            assert answers(after, row) >= {answer, *others}
            seen.add("conflict" if others - {answer} else "plain")
    assert seen == {"settled", "conflict", "plain"}


def test_undo_right_after_a_step_brings_back_what_was_before_it(histories):
    undone = set()
    for steps in (list(history.steps()) for history in histories):
        for (event, before, _), (then, _, after) in pairwise(steps):
            if (then["kind"], then["who"]) != ("undo", event["who"]):
                continue
            if event["kind"] in ("decide", "settle", "group", "load"):
                undone.add(event["kind"])
                assert all(own_answers(after, n) == own_answers(before, n) for n in NAMES)
    assert {"decide", "load"} <= undone


def test_a_rename_loses_no_rows_answer_and_a_restart_changes_nothing(histories):
    for event, before, after in (step for history in histories for step in history.steps()):
        if event["kind"] == "rename":
            assert all(answers(after, row) for row in ROWS if answers(before, row))
        if event["kind"] == "restart":
            assert set(after.current()) == set(before.current())


def test_the_state_is_the_same_in_any_order_and_from_an_export_alone(histories):
    rng = random.Random(0)
    for record in (each for history in histories for each in history.records):
        twice = 2 * [each for history in record.history.values() for each in history]
        rng.shuffle(twice)
        for other in (Record(twice), Record(record.current())):
            assert all(standing(other.history[r]) == standing(h) for r, h in record.history.items())


@in_both_browsers
def test_the_pages_copy_of_the_rule_agrees_after_every_event(page, histories):
    static = files("geld.reviewing.web") / "static"
    source = "".join((static / name).read_text("utf-8") for name in ("rule.js", "log.js"))

    def comparable(outcome, current, verdicts):
        def plain(line):
            return [*line[:6], sorted(line[6])]

        return outcome, sorted(map(plain, current)), list(map(plain, verdicts))

    for history in histories:
        replayed = page.js(source + REPLAY, history.events)
        for event, ours, theirs in zip(history.events, history.states, replayed, strict=True):
            assert comparable(*theirs) == comparable(*ours), event
