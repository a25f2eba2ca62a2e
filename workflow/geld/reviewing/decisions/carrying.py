"""Carries decisions that were made on an earlier version of the input over to today's rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from geld.base.errors import GeldError
from geld.core.targets.base import Target
from geld.reviewing.decisions.records import Decision
from geld.reviewing.decisions.store import Stored
from geld.reviewing.rows.catalogue import Catalogue


def carried(
    earlier: Sequence[tuple[str, Stored]], catalogue: Catalogue, target: type[Target]
) -> tuple[list[Decision], list[str]]:
    """The decisions that still apply, at their rows' new places, and warnings about the others.

    Each of the `earlier` decisions comes after the run that it was made in.
    """
    rows, unseen = _find_rows(earlier, catalogue)
    present = sorted({row for row in rows if row is not None})
    labels = dict(zip(present, catalogue.texts("label", present), strict=True))
    placed = [(each, row) for (_, each), row in zip(earlier, rows, strict=True) if row is not None]
    corrected = {row for each, row in placed if each.decision.label == labels[row] != ""}
    found: list[Decision] = []
    lapsed: dict[tuple[int, str], int] = {}
    for each, row in placed:
        made = each.decision._replace(row=row)
        if decision := still_applying(made, each.label, labels[row], target, row in corrected):
            found.append(decision)
        else:
            for reviewer, time in ((made.reviewer, made.time), *made.overrules):
                lapsed[row, reviewer] = max(lapsed.get((row, reviewer), 0), time)
    # What a lapsed decision had replaced or overruled must not come back in its place.
    found = [each for each in found if each.time > lapsed.get((each.row, each.reviewer), -1)]
    gone = [each for (_, each), row in zip(earlier, rows, strict=True) if row is None]
    lost = len({row for row, _ in lapsed} - {each.row for each in found})
    lost += _count_missed(gone, catalogue)
    warnings = []
    if lost:
        warnings.append(
            f"Rows that were decided in an earlier input, and have changed or gone: {lost:,}. "
            "Their decisions stay in decisions.sqlite, and are not used."
        )
    if unseen:
        warnings.append(
            "Rows that were decided in an earlier input, and are matched by id and label alone, "
            f"since their content cannot be compared: {len(unseen):,}."
        )
    return found, warnings


def _count_missed(gone: Sequence[Stored], catalogue: Catalogue) -> int:
    """Counts the rows of these decisions, but for dropped ones that have left as they should."""
    last = {each.id: each.decision.action for each in gone}
    is_here = [row is not None and not catalogue.numbered for row in catalogue.find(list(last))]
    return sum(
        action in ("keep", "relabel") or (action == "drop" and here)
        for action, here in zip(last.values(), is_here, strict=True)
    )


def still_applying(
    decision: Decision, label_then: str, label_now: str, target: type[Target], corrected: bool
) -> Decision | None:
    """What a decision means for its row's present label. None if it has been overtaken.

    A correction that has been written into the data now confirms the label. Any other answer then
    disputes it: `corrected` says that the present label is a reviewer's. If the label has changed
    for another reason the row needs a new look, unless that label is only a majority of votes.
    """
    if decision.action not in ("keep", "relabel"):
        return decision
    answer = decision.label or label_then
    if answer == label_now:
        return decision._replace(action="keep", label="")
    if not _is_label(answer, target):
        return None
    if answer and (corrected or target.several_lines):
        return decision._replace(action="relabel", label=answer)
    return decision if label_now == label_then else None


def _is_label(text: str, target: type[Target]) -> bool:
    """The earlier input may have been scored as another task."""
    try:
        return not text or target.spelt(text, str) == text
    except GeldError:
        return False


def _find_rows(
    earlier: Sequence[tuple[str, Stored]], catalogue: Catalogue
) -> tuple[list[int | None], set[int]]:
    """Each decision's present row, and those of the rows whose content could not be compared."""
    history, rows, unseen = catalogue.history, list[int | None]([None] * len(earlier)), set[int]()
    by_run = defaultdict(list)
    for at, (run, _) in enumerate(earlier):
        by_run[run].append(at)
    for run, places in by_run.items():
        stored = [earlier[at][1] for at in places]
        moves = history.moves(run, catalogue.run)
        if moves is None or max(each.decision.row for each in stored) >= len(moves):
            found, is_compared = _find_by_check(stored, catalogue)
        else:
            moved = moves[[each.decision.row for each in stored]].tolist()
            found = [None if place < 0 else place for place in moved]
            is_compared = [history.share_content(run, catalogue.run)] * len(stored)
            if not is_compared[0]:
                same = catalogue.same_content(found, [each.check for each in stored])
                found = [None if s is False else row for row, s in zip(found, same, strict=True)]
                is_compared = list(map(bool, same))
        for at, row, is_seen in zip(places, found, is_compared, strict=True):
            rows[at] = row
            if row is not None and not is_seen:
                unseen.add(row)
    return rows, unseen


def _find_by_check(
    stored: Sequence[Stored], catalogue: Catalogue
) -> tuple[list[int | None], list[bool]]:
    """For a run that the row history lacks: by id and `row_check`, or else by the check alone."""
    rows = catalogue.find([each.id for each in stored])
    same = catalogue.same_content(rows, [each.check for each in stored])
    if not catalogue.numbered:
        rows = [None if is_same is False else row for row, is_same in zip(rows, same, strict=True)]
        return rows, list(map(bool, same))
    if not all(same):
        moved: dict[str, int] = {}
        for fields in {catalogue.fields_of(each.check) for each in stored}:
            checks = [] if fields is None else catalogue.checks(range(len(catalogue)), fields)
            counts = Counter(checks)
            moved |= {check: row for row, check in enumerate(checks) if counts[check] == 1}
        triples = zip(stored, rows, same, strict=True)
        rows = [row if is_same else moved.get(each.check) for each, row, is_same in triples]
    return rows, [True] * len(rows)
