"""Tags as people join them, and columns of marks with blanks."""

import numpy as np
import pandas as pd
import pytest

from geld.core.targets.multilabel.cells import read_tags

SETS = [["oak"], ["oak", "red plum"], ["lime", "red plum"], ["lime"], ["lime", "oak"], ["red plum"]]


def tags_in(texts):
    return read_tags(pd.DataFrame({"label": texts}), (), None)[0].tolist()


@pytest.mark.parametrize(
    "sign",
    ["#", " # ", "\uff0c", "\u3001", "\uff1b", "\uff5c", "\u060c ", "\t", "/", " + ", " & ", "||"],
)
def test_tags_are_split_at_any_usual_sign(sign):
    assert tags_in([sign.join(tags) for tags in SETS]) == SETS


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["C#|C++", "C", "C++|R&B", "AC/DC"], [["C#", "C++"], ["C"], ["C++", "R&B"], ["AC/DC"]]),
        (["C#", "C", "C++", "R&B", "AC/DC"], [["C#"], ["C"], ["C++"], ["R&B"], ["AC/DC"]]),
        (["#a #b", "#b", "#a"], [["#a", "#b"], ["#b"], ["#a"]]),
        (["#a#b", "#b", "#a", "#b#a"], [["a", "b"], ["b"], ["a"], ["a", "b"]]),
    ],
)
def test_a_sign_inside_a_name_does_not_split_it(texts, expected):
    assert tags_in(texts) == expected


def test_a_blank_among_marks_means_absent_unless_the_user_says_that_it_is_unknown():
    marks = pd.DataFrame({"a": [1, np.nan, 0, np.nan, -1], "b": [0, 1, np.nan, np.nan, 1]})
    tags, warnings = read_tags(marks, ["-1"], None)
    assert tags.tolist() == [["a"], ["b"], [], None, None]
    assert "2 blank cells" in warnings[0]
    assert "--missing-label ''" in warnings[0]
    tags, warnings = read_tags(marks, ["-1", ""], None)
    assert (tags.tolist(), warnings) == ([["a"], None, None, None, None], [])
