"""Finds again the rows of decisions that were saved for an earlier version of the input."""

from collections import Counter
from collections.abc import Sequence

from geld.base.errors import GeldError
from geld.core.targets.base import Target
from geld.review.decisions.records import Decision
from geld.review.decisions.store import Stored
from geld.review.rows.catalogue import Catalogue, same_content


def carried(
    earlier: Sequence[Stored], catalogue: Catalogue, target: type[Target]
) -> tuple[list[Decision], list[str]]:
    """The decisions whose rows are still there, at their new places, and warnings on the rest."""
    rows = catalogue.find([each.id for each in earlier])
    named = sorted({row for row in rows if row is not None})
    checks: dict[int | None, str] = dict(zip(named, catalogue.checks(named), strict=True))
    same = [
        same_content(each.check, checks.get(row, ""))
        for each, row in zip(earlier, rows, strict=True)
    ]
    if catalogue.numbered and not all(same):
        moved = _by_content(catalogue)
        rows = [r if s else moved.get(e.check) for e, r, s in zip(earlier, rows, same, strict=True)]
        same = [True] * len(rows)
    labels = iter(catalogue.texts("label", [row for row in rows if row is not None]))
    found, lost, unseen = [], set(), set()
    for each, row, is_same in zip(earlier, rows, same, strict=True):
        decision, label = each.decision, None if row is None else next(labels)
        if decision.action == "relabel" and label == decision.label:  # It has been applied.
            decision = decision._replace(action="keep", label="")
        elif label != each.label or not _is_label(decision.label, target):
            row = None
        if row is None or is_same is False:
            lost.add(each.id)
        else:
            found.append(decision._replace(row=row))
            if not is_same:
                unseen.add(row)
    warnings = []
    if lost:
        warnings.append(
            f"Rows that were decided in an earlier input, and have changed or gone: {len(lost):,}. "
            "Their decisions stay in decisions.sqlite, and are not used."
        )
    if unseen:
        warnings.append(
            "Rows that were decided in an earlier input, and are matched by id and label alone, "
            f"since their content cannot be compared: {len(unseen):,}."
        )
    return found, warnings


def _is_label(text: str, target: type[Target]) -> bool:
    """The earlier input may have been scored as another task."""
    try:
        return not text or target.spelt(text, str) == text
    except GeldError:
        return False


def _by_content(catalogue: Catalogue) -> dict[str, int]:
    """The row of each content that only one row has."""
    checks = catalogue.checks(range(len(catalogue)))
    counts = Counter(checks)
    return {check: row for row, check in enumerate(checks) if counts[check] == 1}
