"""Each row's votes as one text, and the columns that this text stands for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geld.base.text import as_text
from geld.data.samples import Samples


def vote_texts(samples: Samples, within: str, between: str) -> pa.Array | None:
    """Each row's annotators and their votes, or None if the labels rest on no votes.

    `within` separates an annotator from their vote, and `between` one vote from the next.
    """
    if (votes := samples.target.votes_in(samples.reading)) is None:
        return None
    votes, kind = votes.sort_values("row", kind="stable"), pa.large_string()
    columns = (pa.array(as_text(votes[name]), kind) for name in ("annotator", "vote"))
    pairs = pc.binary_join_element_wise(*columns, pa.scalar(within, kind))
    starts = np.searchsorted(votes["row"].to_numpy(np.int64), np.arange(len(samples.rows) + 1))
    lists = pa.LargeListArray.from_arrays(starts, pa.chunked_array([pairs]).combine_chunks())
    return pc.binary_join(lists, pa.scalar(between, kind))


def vote_columns(samples: Samples) -> set[str]:
    """The columns that hold the label, or describe one of its votes and not the sample."""
    roles = ("label", "annotator", "left out: it differs")
    return {name for name, role in samples.roles.items() if role.startswith(roles)}


def partial_labels(samples: Samples) -> set[str]:
    """The columns that each hold only a part of the label, such as one tag or one vote."""
    is_spread = samples.lines is not None or len(samples.label_columns) > 1
    return vote_columns(samples) if is_spread else set()
