"""Whatever happens to a review, no acknowledged decision goes missing or to another person.

A model keeps what each person has said of each row. It knows the rows by a number that the program
never sees, and an answer by the label that it names.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from geld.base.errors import GeldError
from geld.reviewing.decisions.records import latest
from geld.reviewing.session.session import ReviewSession
from geld.reviewing.writers.corrected import Options, apply_decisions
from reviews import CLASSES, TRUE, decide, scored_table, shoes

PEOPLE = st.sampled_from(["ann", "ben"])
ANSWERS = st.sampled_from([*CLASSES, "drop", "unsure"])
ROWS = st.integers(0, 5)
"""Few rows are decided, so that people meet on them."""


class Review(RuleBasedStateMachine):
    @initialize(named=st.booleans())
    def score_the_first_delivery(self, named):
        self.scratch = tempfile.TemporaryDirectory()
        self.home, self.flags = Path(self.scratch.name), {"id": "name" if named else None}
        self.pool = shoes() if named else shoes().drop(columns="name")
        self.frame = self.pool[:45]
        self.said = {}
        """For a row and a person, their answer."""
        self.steps = {}
        """For a run and a person, what each step that they can undo had replaced."""
        self.files = []
        """Each file that has been written, with its row, its author and its answer."""
        self.loads = {}
        """For each file, the number of its loadings that stand."""
        self.score()

    def teardown(self):
        if hasattr(self, "scratch"):
            self.scratch.cleanup()

    def score(self, **more):
        folder = scored_table(self.home, self.frame, TRUE[self.frame.index], **self.flags | more)
        self.folder, self.session = folder, ReviewSession(folder)

    def pick(self, number):
        row = sorted(self.frame.index)[number]
        return row, self.frame.index.get_loc(row)

    def own_steps(self, person):
        return self.steps.setdefault((self.session.catalogue.run, person), [])

    def expected(self):
        handed = {(row, by): answer for path, row, by, answer in self.files if self.loads.get(path)}
        return {
            key: a for key, a in (self.said | handed).items() if a and key[0] in self.frame.index
        }

    def firm_answers(self):
        answers = {}
        for (row, _), answer in self.expected().items():
            if answer != "unsure":
                answers.setdefault(row, set()).add(answer)
        return answers

    @rule(person=PEOPLE, number=ROWS, answer=ANSWERS)
    def decide_on_the_page(self, person, number, answer):
        row, position = self.pick(number)
        action = ("relabel", answer) if answer in CLASSES else (answer, "")
        decide(self.session, position, *action, reviewer=person)
        self.own_steps(person).append((row, answer, self.said.get((row, person))))
        self.said[row, person] = answer

    @rule(person=PEOPLE)
    def undo(self, person):
        self.session.journal.undo(person)
        if steps := self.own_steps(person):
            if isinstance(step := steps.pop(), Path):
                self.loads[step] -= 1
            elif self.said[step[0], person] == step[1]:
                self.said[step[0], person] = step[2]

    @rule(number=ROWS, answer=ANSWERS)
    def fill_in_a_sheet(self, number, answer):
        """It may be handed in many deliveries later."""
        row, position = self.pick(number)
        sheet = pd.read_csv(self.folder / "scores.csv", dtype=str, keep_default_na=False)
        author = f"colleague {len(self.files)}"
        cells = {"decision": "relabel", "new_label": answer}
        if answer not in CLASSES:
            cells = {"decision": answer, "new_label": ""}
        path = self.home / f"{author}.csv"
        sheet.iloc[[position]].assign(**cells, decided_by=author).to_csv(path, index=False)
        self.files.append((path, row, author, answer))

    @precondition(lambda self: self.files)
    @rule(data=st.data(), by=st.sampled_from(["ann", "ben", "geld score"]))
    def hand_in_a_sheet(self, data, by):
        path, row, _, answer = data.draw(st.sampled_from(self.files))
        if row not in self.frame.index:
            return
        if by != "geld score":
            self.session.journal.load(by, path, path.name)
            self.own_steps(by).append(path)
            self.loads[path] = self.loads.get(path, 0) + 1
            return
        try:
            self.score(decisions=[path])
        except GeldError:
            assert len(self.firm_answers()[row] | {answer}) > 1
        else:
            self.loads[path] = self.loads.get(path) or 1

    @rule(
        edit=st.sampled_from(["order", "column", "add", "remove", "none"]), seed=st.integers(0, 9)
    )
    def edit_and_score(self, edit, seed):
        frame = self.frame
        if edit == "order":
            frame = frame.sample(frac=1, random_state=seed)
        elif edit == "column":
            frame = frame.assign(**{f"extra {seed}": frame.index % (seed + 2)})
        elif edit == "add":
            new = self.pool.loc[max(frame.index) + 1 :][:5]
            frame = pd.concat([new, frame])[frame.columns]
        elif edit == "remove":
            frame = frame.drop(self.pick(seed)[0])
        self.frame = frame
        self.score()

    @rule()
    def apply_and_score(self):
        answers, out = self.firm_answers(), self.home / "corrected.csv"
        out.unlink(missing_ok=True)
        try:
            apply_decisions(self.folder, out, Options())
        except GeldError:
            assert not self.expected() or max(map(len, answers.values())) > 1
            return
        frame = self.frame.copy()
        for row, (answer,) in answers.items():
            frame.loc[row, "label"] = answer
        self.frame, written = frame[frame["label"] != "drop"], pd.read_csv(out)
        assert written["label"].tolist() == self.frame["label"].tolist()
        assert np.allclose(written["a"], self.frame["a"])
        self.score()

    @invariant()
    def every_decision_is_there_under_its_author(self):
        found = {}
        for position, history in ReviewSession(self.folder).journal.states.record.history.items():
            row = self.frame.index[position]
            for each in filter(lambda each: each.action, latest(history)):
                label = each.label or self.frame["label"][row]
                is_label = each.action in ("keep", "relabel")
                found[row, each.reviewer] = label if is_label else each.action
        assert found == self.expected()


TestReview = Review.TestCase
TestReview.settings = settings(
    max_examples=8, stateful_step_count=20, deadline=None, derandomize=True, database=None
)
