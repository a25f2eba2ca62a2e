"""The components behind a job's wildcards, whichever rule it belongs to."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from geld.digests import DEFAULT_KIND
from geld.learners.base import Learner
from geld.plan import Plan

_SECTIONS = {"dataset": "datasets", "noise": "noises", "learner": "learners", "method": "methods"}


class JobSettings:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._kinds: dict[tuple[str, str], frozenset[str]] = {}

    def kinds(self, wildcards: Mapping[str, str]) -> frozenset[str]:
        """The kinds of data set, noise, learner and method that the job's path names."""
        for pair in wildcards.items():
            if pair not in self._kinds:
                self._kinds[pair] = frozenset(self._kinds_behind(*pair))
        return frozenset().union(*(self._kinds[pair] for pair in wildcards.items()))

    def learner(self, wildcards: Mapping[str, str]) -> Learner | None:
        """None if the path names no learner, or leaves the choice to a job."""
        for name, value in wildcards.items():
            if name == "learner" and value in self._plan.config.learners:
                return self._plan.config.learners[value]
            if "settings" in self.values(value):
                component = self._plan.component(value)
                if isinstance(component, Learner):
                    return component
        return None

    def values(self, wildcard: str) -> dict[str, Any]:
        """The settings behind a folder of the plan. Any other wildcard has none."""
        with suppress(KeyError):
            return self._plan.values(wildcard)
        return {}

    def _kinds_behind(self, name: str, value: str) -> Iterator[str]:
        values = self.values(value)
        if name in ("model", "shared") and values and "settings" not in values:
            yield DEFAULT_KIND
        if name in _SECTIONS and value in (entries := getattr(self._plan.config, _SECTIONS[name])):
            values = entries[value].dump()
        yield from self._kinds_in(values)

    def _kinds_in(self, values: Any) -> Iterator[str]:
        """A component may hold others, or name their folders, as a model does its start."""
        if isinstance(values, dict):
            if isinstance(kind := values.get("kind"), str):
                yield kind
            for each in values.values():
                yield from self._kinds_in(each)
        elif isinstance(values, list):
            for each in (each for each in values if isinstance(each, dict)):
                yield from self._kinds_in(each)
        elif isinstance(values, str) and (folder := self.values(values)):
            yield from self._kinds_in(folder)
