"""Each row's votes as one text, and the columns that this stands for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geld.base.text import as_text
from geld.data.samples import Samples


def ballot_texts(samples: Samples, within: str, between: str) -> pa.Array | None:
    """`within` parts an annotator from the vote. None if the labels rest on no votes."""
    if (votes := samples.target.votes_in(samples.reading)) is None:
        return None
    votes, kind = votes.sort_values("row", kind="stable"), pa.large_string()
    columns = (pa.array(as_text(votes[name]), kind) for name in ("annotator", "vote"))
    pairs = pc.binary_join_element_wise(*columns, pa.scalar(within, kind))
    starts = np.searchsorted(votes["row"].to_numpy(np.int64), np.arange(len(samples.rows) + 1))
    lists = pa.LargeListArray.from_arrays(starts, pa.chunked_array([pairs]).combine_chunks())
    return pc.binary_join(lists, pa.scalar(between, kind))


def piecemeal(samples: Samples) -> set[str]:
    """The columns that hold only a part of a label, or describe one of its votes."""
    if samples.lines is None and len(samples.label_columns) < 2:
        return set()
    roles = ("label", "annotator", "left out") if samples.lines else ("label",)
    return {name for name, role in samples.roles.items() if role.startswith(roles)}
