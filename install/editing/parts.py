"""The pieces that we put into a client's files. Each can add itself to a text, and take itself out again."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from install.editing import jsonc, markdown, toml
from install.editing.jsonc import Document
from install.editing.tree import Key

# What a file's text cannot tell: for each JSON key that we made or filled, how it was written before (None: not there).
Earlier = dict[str, str | None]


class Part(Protocol):
    @property
    def path(self) -> Path: ...

    def add(self, text: str, earlier: Earlier) -> str: ...

    def remove(self, text: str, earlier: Earlier) -> str: ...


def load(path: Path, text: str) -> dict[str, Any]:
    return toml.load(text) if path.suffix == ".toml" else Document(text).data


@dataclass(frozen=True)
class Member:
    """A value under a name that is ours."""

    path: Path
    key: Key
    value: Any = None

    def add(self, text: str, earlier: Earlier) -> str:
        if self.path.suffix == ".toml":
            return toml.put(text, self.key, self.value)
        return _put(Document(text), self.key, self.value, earlier).text

    def remove(self, text: str, earlier: Earlier) -> str:
        if self.path.suffix == ".toml":
            return toml.remove(text, self.key)
        return _restore_parents(Document(text).remove(self.key), self.key, earlier).text


@dataclass(frozen=True)
class Setting:
    """A value under one of the client's own names. It is put back only if we set it, and it is still as we set it."""

    path: Path
    key: Key
    value: Any
    needed_by: Key = ()  # it stays while this is there

    def add(self, text: str, earlier: Earlier) -> str:
        document = Document(text)
        if document.get(self.key) == self.value:
            return text
        earlier[json.dumps(self.key)] = document.source(self.key) if document.has(self.key) else None
        return _put(document, self.key, self.value, earlier).text

    def remove(self, text: str, earlier: Earlier) -> str:
        document, name = Document(text), json.dumps(self.key)
        if (
            name not in earlier
            or document.get(self.key) != self.value
            or (self.needed_by and document.get(self.needed_by))
        ):
            return text
        return _restore_parents(_restore(document, self.key, earlier.pop(name)), self.key, earlier).text


@dataclass(frozen=True)
class Items:
    """Items of a list. They go last, and keep their place when they change: Codex trusts a hook by its position."""

    path: Path
    key: Key
    values: Sequence[Any]
    is_ours: Callable[[Any], bool] | None = None  # for items of ours that may differ from `values`

    def add(self, text: str, earlier: Earlier) -> str:
        document = Document(text)
        for value in self.values:
            listed = self._listed(document)
            if value not in listed:
                stale = (index for index, item in enumerate(listed) if self._owns(item) and item not in self.values)
                document = _put(document, (*self.key, next(stale, len(listed))), value, earlier)
        return document.text

    def remove(self, text: str, earlier: Earlier) -> str:
        document = Document(text)
        for index, item in reversed(list(enumerate(self._listed(document)))):
            if self._owns(item):
                document = document.remove((*self.key, index))
        return _restore_parents(document, (*self.key, 0), earlier).text

    def _listed(self, document: Document) -> list[Any]:
        listed = document.get(self.key)
        return listed if isinstance(listed, list) else []

    def _owns(self, item: Any) -> bool:
        return item in self.values or bool(self.is_ours and self.is_ours(item))


@dataclass(frozen=True)
class Rule:
    path: Path
    rule: str
    front_matter: str = ""  # for a file of our own

    def add(self, text: str, earlier: Earlier) -> str:
        return markdown.put(text or self.front_matter, self.rule)

    def remove(self, text: str, earlier: Earlier) -> str:
        rest = markdown.remove(text)
        return "" if rest.splitlines() == self.front_matter.splitlines() != [] else rest


@dataclass(frozen=True)
class OwnFile:
    """A file that is ours alone."""

    path: Path
    text: str = ""

    def add(self, text: str, earlier: Earlier) -> str:
        return self.text

    def remove(self, text: str, earlier: Earlier) -> str:
        return ""


def _put(document: Document, key: Key, value: Any, earlier: Earlier) -> Document:
    if document.is_blank:
        earlier["blank"] = document.text
        document = Document(jsonc.seeded(document.text))
    for parent in (key[:depth] for depth in range(len(key))):
        if not document.has(parent):
            earlier[json.dumps(parent)] = None
        elif _is_hollow(document, parent):
            earlier[json.dumps(parent)] = document.source(parent)
    return document.put(key, value)


def _restore_parents(document: Document, key: Key, earlier: Earlier) -> Document:
    """A parent that is empty again goes if we made it, and else is written as it was."""
    for parent in (key[:depth] for depth in reversed(range(len(key)))):
        if (name := json.dumps(parent)) in earlier and document.has(parent) and _is_hollow(document, parent):
            document = _restore(document, parent, earlier.pop(name))
    blank = earlier.get("blank")
    if blank is not None and document.text == jsonc.seeded(blank):
        del earlier["blank"]
        return Document(blank)
    return document


def _restore(document: Document, key: Key, source: str | None) -> Document:
    return document.remove(key) if source is None else document.with_source(key, source)


def _is_hollow(document: Document, key: Key) -> bool:
    """Whether it has nothing in it, not even a comment."""
    return not document.get(key) and "".join(document.source(key).split()) in ("{}", "[]", "null")
