"""The public functions' examples run, and their docstrings name every argument."""

import doctest
import inspect

import pytest

import geld

CALLABLES = sorted(set(geld.__all__) - {"Fitted", "GeldError", "GeldWarning"})


@pytest.mark.parametrize("name", sorted(set(CALLABLES) - {"apply", "load", "review"}))
def test_the_example_gives_what_it_shows(name):
    example = doctest.DocTestParser().get_doctest(getattr(geld, name).__doc__, {}, name, None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("name", sorted(set(CALLABLES) - {"fit", "load"}))
def test_every_argument_is_described(name):
    function = getattr(geld, name)
    arguments = inspect.signature(function).parameters
    assert [each for each in arguments if f"{each}: " not in function.__doc__] == []
