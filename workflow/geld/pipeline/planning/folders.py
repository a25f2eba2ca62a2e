"""The names of the folders under `work/`, and the settings that each stands for.

A folder under `work/` is a readable name and a hash of what its content depends on, nested under
the folders of its inputs. So experiments share whatever they can, and a change leads to new
folders for exactly the steps that it touches.
"""

from dataclasses import asdict, dataclass
from typing import Any

from geld.base.files import digest, sizes_and_times
from geld.base.seeds import Seeds
from geld.base.settings import Component
from geld.core.settings import Splits
from geld.learners.base import Learner
from geld.learners.neural.pytorch import TorchLearner
from geld.learners.own import Python
from geld.paper.remote import downloads_of
from geld.pipeline.config import Config
from geld.pipeline.planning.pinned import Pinned
from geld.steps.stages import stage

KEPT = "kept_"
"""Starts the folder of fold jobs that keep their models."""
TEXT_BACKBONES = "text_backbones"

Keys = dict[str, Any]
"""The wildcards of one run of the steps, from its data to its models."""


@dataclass(frozen=True)
class Folder:
    """What one folder name stands for."""

    component: Component | None
    values: dict[str, Any]


class Folders:
    """The folders of one run. Adding one returns its name, which is a wildcard in the rules."""

    def __init__(self, config: Config, *, in_job: bool, gpus: bool) -> None:
        self.config = config
        self._folders: dict[str, Folder] = {}
        self.urls: dict[str, str] = {}
        """The address of each download, by its checksum."""
        record = config.folder / "work" / "backbones.json"
        self.pinned = Pinned(record, config.device if gpus else "cpu", follows=in_job)

    def values(self, key: str) -> dict[str, Any]:
        """The settings behind a folder name."""
        return self._folders[key].values

    def component(self, key: str) -> Component | None:
        return self._folders[key].component

    def local_files(self, key: str) -> list[str]:
        named = component.local_files() if (component := self.component(key)) else {}
        return [str(file) for files in named.values() for file in files]

    def stamps(self, key: str) -> list[tuple[int, int]]:
        """Size and time of the local files. Snakemake alone misses a change to an older file."""
        return sizes_and_times(self.local_files(key))

    def add(self, readable: str, of: str, component: Component | None = None, **values: Any) -> str:
        """The folder name that stands for these values and this component `of` a stage."""
        values["stage"] = stage(of, *(["torch"] if isinstance(component, TorchLearner) else []))
        if component is not None:
            values["settings"] = component.dump()
        self.urls |= downloads_of(component)
        key = f"{readable}-{digest([values])[:10]}"
        self._folders[key] = Folder(component, values)
        return key

    def add_model(
        self,
        learner: Learner | None,
        seeds: Seeds,
        tuned: str | None = None,
        prefix: str = "",
        **options: Any,
    ) -> str:
        """Without a learner, the job that precomputes chooses one to suit the data.

        `tuned` is the backbone that it starts from. The options that are set go into its values.
        """
        name = "default" if learner is None else learner.kind
        code = {"code": learner.checksum()} if isinstance(learner, Python) else {}
        shared = None
        if learner is None or learner.precomputes:
            source = {"seeds": asdict(seeds)} | ({"tuned": tuned} if tuned else {})
            shared = self.add(f"{name}-trial{seeds.trial}", "train", learner, **source)
        chosen = {option: value for option, value in options.items() if value}
        return self.add(prefix + name, "train", learner, shared=shared, **code, **chosen)

    def add_backbone(
        self, name: str, side: int, *, exact: bool = False, embeds: bool = True
    ) -> str:
        """A backbone that `embeds` is keyed by its device, so no run mixes two precisions."""
        wanted = {"name": name, "side": side, "revision": self.pinned.revision(name)}
        device = self.pinned.device if embeds else None
        return self.add(
            "backbone", "backbone", None, **wanted, exact=exact, device=device, **stage("embed")
        )

    def add_splits(self, splits: Splits, seeds: Seeds) -> Keys:
        name = f"{splits.folds}folds-trial{seeds.trial}"
        split = self.add(name, "split", folds=splits.folds, seeds=asdict(seeds))
        return {"split": split, "repeats": splits.repeats}
