"""A line for each vote, under the usual names, as in Crowd-Kit's `task`, `worker` and `label`."""

import pandas as pd

from geld.base.text import as_text
from geld.core.targets.votes.lists import Vote, names_voters
from geld.data.readers.adapters.base import Adapter, column_named
from geld.data.readers.adapters.nesting import holds_lists
from geld.data.readers.grid import Table
from geld.data.settings import Options

_ITEMS = ("task", "task_id", "item", "item_id", "sample", "sample_id", "example_id", "unit_id")


def _columns(frame: pd.DataFrame, settings: Options) -> list[str | None]:
    """The columns of the sample, the annotator and the vote. One that is in doubt is None."""
    voters = [name for name in frame.columns if names_voters(name)]
    annotator = settings.annotator or (voters[0] if len(voters) == 1 else None)
    items = [settings.id] if settings.id else _ITEMS
    label = settings.first_label or "label"
    return [column_named(frame, *items), column_named(frame, annotator), column_named(frame, label)]


class Crowd(Adapter):
    """It stands in for --id and --annotator, which Python does not have."""

    layout = "a line for each vote"

    @staticmethod
    def recognises(frame: pd.DataFrame, settings: Options) -> bool:
        is_named = settings.id and settings.annotator
        if settings.task != "votes" or is_named or len(settings.label_names) > 1:
            return False
        columns = _columns(frame, settings)
        return all(columns) and not holds_lists(frame[str(columns[2])])

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        self.item, self.annotator, self.label = map(str, _columns(frame, settings))
        self.features = frame.drop(columns=[self.item, self.annotator, self.label])

    def answers(self) -> list[list[Vote]]:
        lines = zip(as_text(self.frame[self.annotator]), self.frame[self.label], strict=True)
        return [[Vote(*line)] for line in lines]
