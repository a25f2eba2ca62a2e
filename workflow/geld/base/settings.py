"""The base of every section of the config."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from geld.base.errors import suggest


class SettingError(ValueError):
    """A fault in one key of the section that is being validated."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Settings(BaseModel):
    """Frozen, typed values that refuse unknown keys. Attribute docstrings document the config."""

    # A job validates one section, so the validators of the others are never built.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        for key, value in values.items():
            if key not in cls.model_fields:
                raise SettingError(str(key), f"unknown key. {suggest(key, cls.model_fields)}")
            # YAML reads "yes" and "off" as truth values, which would pass for 1 and 0.
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:
                raise SettingError(key, "is not a switch. Give a number, or put text in quotes.")
        return values


class Component(Settings):
    """One kind of data set, noise, learner or method: its settings and what it does with them."""

    kind: str

    unhashed: ClassVar[tuple[str, ...]] = ()
    """The keys that do not affect the component's results, and so stay out of cache keys."""

    @property
    def needs_images(self) -> bool:
        return False

    def local_files(self) -> dict[str, list[Path]]:
        """The user's files that the component reads, under the config key that names them."""
        return {}

    def dump(self) -> dict[str, Any]:
        """The settings that decide its results, as plain values."""
        return self.model_dump(mode="json", exclude=set(self.unhashed))


class Titled(Component):
    title: Annotated[str | None, Field(min_length=1, max_length=60)] = None
    """Its name in figures and tables."""

    unhashed: ClassVar[tuple[str, ...]] = ("title",)

    def title_as(self, name: str) -> str:
        """The title of the component that the config calls `name`."""
        return self.title or name


def kinds_of(union: Any) -> dict[str, Any]:
    """The class of each kind in a union of settings."""
    members = get_args(union)[0]
    return {kind.model_fields["kind"].default: kind for kind in get_args(members) or [members]}


def restore(union: Any, settings: dict[str, Any]) -> Any:
    """The component, of one of the kinds in `union`, whose `dump()` this is."""
    return kinds_of(union)[settings["kind"]].model_validate(settings)


LocalPath = Annotated[Path, AfterValidator(Path.expanduser)]
Device = Literal["auto", "cpu", "cuda"]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, le=1)]

_Item = TypeVar("_Item")


def _distinct(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if not items:
        raise ValueError("is empty. Give at least one value.")
    for position, item in enumerate(items):
        if item in items[:position]:
            raise ValueError(f"has {item!r} twice. Remove one.")
    return items


Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$")]
"""A name in the config. It is restricted because it becomes part of paths and tables."""


Several = Annotated[
    tuple[_Item, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(_distinct),
]
