"""The options of a run on a user's own data, which the command and Python both fill in."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from geld.base.errors import USUAL_ENCODINGS, GeldError
from geld.base.settings import Count, LocalPath, SettingError
from geld.core.settings import Ensembling
from geld.core.targets import TaskName
from geld.core.targets.base import Target
from geld.core.targets.tasks import TARGETS


def _existing(path: Path) -> Path:
    if not path.exists():
        raise ValueError(f"{path} does not exist.")
    return path.resolve()


def known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise GeldError(f"{name!r} is no encoding. The usual ones are {USUAL_ENCODINGS}.") from None
    return name


ExistingPath = Annotated[LocalPath, AfterValidator(_existing)]


class Options(Ensembling):
    """The options that hold for any input, whether it is a file or a Python object."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    task: TaskName = "classification"
    """What a label is: one class, a number, a set of tags, or several people's votes."""
    label: str | tuple[str, ...] | None = None
    """The column of labels. By default the one named `label`. For `multilabel` and `votes` it may
    be several, or a pattern such as `tag_*`."""
    annotator: str | None = None
    """For `votes`: the column of who gave each line's vote, with `id` naming its sample, or the
    column that lists the voters beside a list of votes."""
    id: str | None = None
    """The column of ids. By default a row's id is its number, from 0."""
    group: str | None = None
    """A column whose equal values keep rows in one fold, such as a patient or a video."""
    image: str | None = None
    """A column of image paths or encoded images. It is found by itself if there is just one."""
    text: tuple[str, ...] = ()
    """The columns of text to embed. By default all that hold prose."""
    ignore: tuple[str, ...] = ()
    """Columns that are not features."""
    use: tuple[str, ...] = ()
    """Columns that are features, even if they seem to give the label away, to vouch for wrong
    labels or to be ids."""
    missing_label: tuple[str, ...] = ()
    """Labels that stand for no label, such as `NA` or `-1`. Their rows are not scored."""
    backbone: str | None = None
    """What embeds images: a Hugging Face id, a local folder, or `none` to train on the pixels.
    By default `facebook/dinov2-small`, or `none` for a learner that needs images. If the input
    has no images, it names the text backbone."""
    text_backbone: str | None = None
    """What embeds text: a Hugging Face id, a local folder, or `none` to use its words alone. By
    default `sentence-transformers/all-MiniLM-L6-v2`, unless it is out of reach or the text is
    very long."""
    side: Annotated[Count, Field(ge=8, le=1024)] | None = None
    """The side in pixels that images are resized to. By default it suits images and device."""

    @property
    def target(self) -> type[Target]:
        return TARGETS[self.task]

    @property
    def label_names(self) -> tuple[str, ...]:
        return (self.label,) if isinstance(self.label, str) else self.label or ()

    @property
    def first_label(self) -> str | None:
        """The column name by which a reader recognises the header row."""
        return next(iter(self.label_names), None)

    @model_validator(mode="after")
    def _lines_are_votes(self) -> Self:
        if self.annotator is not None and not self.target.several_lines:
            raise SettingError("annotator", "needs --task votes.")
        return self


class Score(Options):
    """Scores for your own data."""

    input: ExistingPath
    """A table, a labelling tool's export, a folder of images or texts, or a `.npz` file."""
    header: bool = True
    """Whether the table has column names. Without them a column is named by its position from 1."""
    sheet: str | None = None
    """The sheet of a workbook."""
    encoding: Annotated[str, AfterValidator(known_encoding)] | None = None
    """Of the text in the input, the trusted set and the decisions. By default UTF-8."""
    trusted: ExistingPath | None = None
    """Samples whose labels are verified, in the same form as the input."""
    learner: str | None = None
    """A kind, a name from `learners`, or `FILE.py:FACTORY`. By default it suits the input."""
    predictions: ExistingPath | None = None
    """A folder of predictions files that were made elsewhere. Nothing is trained."""
    probabilities: ExistingPath | None = None
    """One out-of-sample matrix, in place of training: a `.npy` file whose columns are the sorted
    classes, or a table with the classes as headings."""
    reference: ExistingPath | None = None
    """Samples in the form of the input. Models learn from them alone, and judge the input.
    `geld score` also takes a file that `Fitted.save` wrote."""
    fail_above: Annotated[float, Field(ge=0, le=1)] | None = None
    """The run fails if a larger share of the scored rows is flagged, once its results are made."""
    decisions: tuple[ExistingPath, ...] = ()
    """Files of rows that people have checked. They refine the estimate, and train nothing."""

    @property
    def trains(self) -> bool:
        return self.predictions is None and self.probabilities is None

    def learning(self) -> Self:
        """The settings under which the rows that models learn from are the input."""
        if self.reference is None:
            return self
        return self.model_copy(update={"input": self.reference, "reference": None})

    def reading(self) -> dict[str, Any]:
        """The settings that the prepared data depends on."""
        later = {"repeats", "mu", "variance", "learner", "backbone", "side", "predictions"}
        return self.model_dump(
            mode="json", exclude=later | {"decisions", "text_backbone", "fail_above"}
        )

    @model_validator(mode="after")
    def _predictions_stand_alone(self) -> Self:
        training = ("learner", "backbone", "text_backbone", "trusted", "reference")
        given = [key for key in ("predictions", "probabilities") if getattr(self, key)]
        for key in (*training, *given[1:]) if given else ():
            if getattr(self, key) is not None:
                raise SettingError(key, f"cannot go with {given[0]}, which replace all training.")
        return self
