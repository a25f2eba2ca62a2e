"""The names that people give to the splits of a data set."""

import re

from geld.base.text import normalise

_SPLIT = re.compile(
    r"(train(ing|val)?|val(id(ate|ation)?)?|dev|test(ing)?|eval(uation)?|holdout|pred(iction)?)"
    r"([ _-]?((data)?set|data|images|imgs|split))?"
)


def is_split(name: str) -> bool:
    return bool(_SPLIT.fullmatch(normalise(name)))


def split_in(name: str) -> str:
    """The split that a name such as seg_train or test-00001.parquet mentions, or nothing."""
    words = re.findall("[a-z]+", normalise(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))
    return next(filter(is_split, words), "")
