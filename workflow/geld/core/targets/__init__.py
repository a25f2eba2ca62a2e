"""What a label is. Each task has a folder, and `base` holds the contract that they meet."""

from typing import Literal

TaskName = Literal["classification", "regression", "multilabel", "votes"]
