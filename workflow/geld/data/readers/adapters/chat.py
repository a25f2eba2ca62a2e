"""Conversations as lists of messages, as spelt by OpenAI, Anthropic, Gemini and ShareGPT."""

import re
from typing import Any, NamedTuple

import pandas as pd

from geld.base.text import cell_text, normalise
from geld.core.targets.votes.lists import Vote
from geld.data.readers.adapters.base import Adapter, column_named
from geld.data.readers.adapters.nesting import as_list, first_item, nested_columns
from geld.data.readers.grid import Table
from geld.data.readers.records import valid_text
from geld.data.settings import Options

_ROLE_KEYS = ("role", "from", "speaker", "author")
_CONTENT_KEYS = ("content", "value", "parts", "text")
_ASSISTANT = ("assistant", "gpt", "model", "bot", "ai", "chatbot")
_INSTRUCTIONS = ("system", "developer")


class _Turn(NamedTuple):
    role: str
    text: str


def _key(message: Any, keys: tuple[str, ...]) -> str | None:
    return (
        next((key for key in keys if key in message), None) if isinstance(message, dict) else None
    )


def is_message(item: Any) -> bool:
    return bool(_key(item, _ROLE_KEYS) and _key(item, _CONTENT_KEYS))


def _turns(cell: Any) -> list[_Turn]:
    return [
        _Turn(
            normalise(cell_text(each[_key(each, _ROLE_KEYS)])),
            _text(each[_key(each, _CONTENT_KEYS)]),
        )
        for each in as_list(cell)
        if is_message(each)
    ]


def _text(content: Any) -> str:
    """Content is text, or a list of parts, of which only those with text are read."""
    parts = as_list(content) if pd.api.types.is_list_like(content) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return str(valid_text("\n".join(filter(None, map(cell_text, texts))).strip()))


def _reply(turns: list[_Turn]) -> str | None:
    return turns[-1].text if turns and turns[-1].role in _ASSISTANT else None


def _repeats(reply: str, label: str) -> bool:
    """Whether the reply is the label, or gives it in its first words."""
    opening, name = " ".join(reply.split()[:6]), re.escape(normalise(label))
    return reply == label or bool(re.search(rf"(?<!\w){name}(?!\w)", normalise(opening)))


def transcripts(cells: "pd.Series[Any]", labels: list[Any]) -> "pd.Series[str]":
    """Each conversation as one text.

    Left out are instructions that all share, and the assistant's last turn if it mostly repeats
    the label, since it would vouch for a wrong one.
    """
    chats = list(map(_turns, cells))
    pairs = zip(map(_reply, chats), map(cell_text, labels), strict=True)
    repeats = [_repeats(reply, label) for reply, label in pairs if reply and label]
    if 2 * sum(repeats) > len(repeats):
        chats = [turns if _reply(turns) is None else turns[:-1] for turns in chats]
    if len({turn.text for turns in chats for turn in turns if turn.role in _INSTRUCTIONS}) == 1:
        chats = [[turn for turn in turns if turn.role not in _INSTRUCTIONS] for turns in chats]
    texts = [
        turns[0].text if len(turns) == 1 else "\n".join(f"{role}: {text}" for role, text in turns)
        for turns in chats
    ]
    return pd.Series(texts, index=cells.index, dtype=str)


def chat_columns(frame: pd.DataFrame) -> list[str]:
    return [
        str(name) for name, head in nested_columns(frame).items() if is_message(first_item(head))
    ]


def with_transcripts(frame: pd.DataFrame, labels: list[Any]) -> pd.DataFrame:
    return frame.assign(**{name: transcripts(frame[name], labels) for name in chat_columns(frame)})


class Chat(Adapter):
    """Conversations with a column of labels, or with the assistant's last turn as the label."""

    @staticmethod
    def _label_column(frame: pd.DataFrame, settings: Options) -> str | None:
        """The column of labels, or the column of conversations that end in them."""
        if named := column_named(frame, settings.first_label or "label"):
            return named
        if settings.first_label and normalise(settings.first_label) not in _ASSISTANT:
            return None
        chats = chat_columns(frame)
        replying = (name for name in chats if any(_reply(_turns(c)) for c in frame[name].head(50)))
        return next(replying, chats[0])

    @classmethod
    def recognises(cls, frame: pd.DataFrame, settings: Options) -> bool:
        has_chats = chat_columns(frame) and len(settings.label_names) < 2 and not settings.annotator
        return bool(has_chats and cls._label_column(frame, settings))

    def __init__(self, source: Table, frame: pd.DataFrame, settings: Options) -> None:
        super().__init__(source, frame)
        column = str(self._label_column(frame, settings))
        self._chats, self._is_reply = frame[column], column in chat_columns(frame)
        if self._is_reply:
            self.layout = "conversations, with the assistant's last turn as the label"
            self.label, self.features = "assistant", frame
        else:
            self.layout = "conversations"
            self.label, self.features = column, frame.drop(columns=column)

    def answers(self) -> list[list[Vote]]:
        labels = (_reply(_turns(cell)) for cell in self._chats) if self._is_reply else self._chats
        return [[Vote("", label)] for label in labels]

    def corrected(self, line: int, label: Any) -> dict[str, Any]:
        """A conversation that the assistant has not answered gets a turn like the others'."""
        if not self._is_reply:
            return super().corrected(line, label)
        messages = as_list(self._chats.iloc[line])
        if _reply(_turns(messages)) is None:
            answered = (as_list(cell)[-1] for cell in self._chats if _reply(_turns(cell)))
            messages.append(next(answered, {"role": "assistant", "content": ""}))
        key, text = str(_key(messages[-1], _CONTENT_KEYS)), cell_text(label)
        content: Any = text
        if not isinstance(old := messages[-1][key], str | None):
            part = first_item([old])
            content = [part | {"text": text} if isinstance(part, dict) else text]
        return {str(self._chats.name): [*messages[:-1], messages[-1] | {key: content}]}
