"""Reading and changing settings.toml. A fault in the file is reported, and never stops a question."""

import functools
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from settings import fields, i18n, paths
from settings.errors import HandraiseError
from settings.fields import Key, Problem
from settings.i18n import _
from settings.schema import Settings


class SettingsError(HandraiseError):
    pass


class Loaded(NamedTuple):
    settings: Settings
    problems: tuple[Problem, ...]

    @property
    def may_be_supervised(self) -> bool:
        """Whether supervision is on, or might be if all of the file could be read."""
        unrelated = Settings.__dataclass_fields__.keys() - {"supervisor", "projects"}
        return self.settings.is_supervised or any(not unrelated & set(each.key[:1]) for each in self.problems)


def current() -> Settings:
    """The settings as the file has them now. The same object is returned until the file changes."""
    return load().settings


def load() -> Loaded:
    path = paths.settings_file()
    try:
        status = path.stat()
    except OSError:
        return _load(path, None)
    return _load(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=1)
def _load(path: Path, _stamp: object) -> Loaded:
    i18n.use("auto")
    try:
        text, table = _read(path)
    except SettingsError as error:
        return Loaded(Settings(), (Problem((), str(error)),))
    i18n.use(str(table.get("language", "auto")))  # before the defaults, which are translated
    problems: list[Problem] = []

    def report(key: Key, reason: str) -> None:
        where = _("{path}, line {line}").format(path=path, line=_line_of(text, key))
        problems.append(Problem(key, f"{where}: {spell(key)}: {reason}"))

    return Loaded(fields.build(Settings, table, report), tuple(problems))


def _read(path: Path) -> tuple[str, dict[str, Any]]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
        return text, tomllib.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        return "", {}
    except UnicodeDecodeError as error:
        raise SettingsError(_("{path} is not UTF-8 text. Save it as UTF-8.").format(path=path)) from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(f"{path}: {error}") from error


def _line_of(text: str, key: Key) -> int:
    """Find a key's line. No TOML reader tells positions, so mark the value and see where the mark lands."""
    import tomlkit

    document = tomlkit.parse(text)
    parent: Any = functools.reduce(lambda table, name: table[name], key[:-1], document)  # type: ignore[index]
    name = key[-1]
    while isinstance(parent[name], dict | tomlkit.items.AoT) and parent[name]:
        parent = parent[name]
        name = next(iter(parent)) if isinstance(parent, dict) else 0
    parent[name] = mark = "the value that is looked for"
    return document.as_string().partition(mark)[0].count("\n") + 1


def spell(key: Key) -> str:
    def part(name: str | int) -> str:
        if isinstance(name, int):
            return f"[{name}]"
        return f".{name}" if name.replace("-", "_").isidentifier() else f".'{name}'"

    return "".join(map(part, key)).lstrip(".")


def parse_key(spelled: str) -> tuple[str, ...]:
    """The parts of a dotted TOML key, such as `projects."/a/b.c".mode`."""
    try:
        table: Any = tomllib.loads(f"{spelled} = 0")
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{spelled}: {_('no such setting')}") from error
    key = []
    while isinstance(table, dict):
        name, table = table.popitem()
        key.append(name)
    return tuple(key)


def get(key: tuple[str, ...]) -> Any:
    value = fields.plain(current())
    for name in key:
        if not isinstance(value, dict) or name not in value:
            raise SettingsError(f"{spell(key)}: {fields.unknown(name, list(value) if isinstance(value, dict) else [])}")
        value = value[name]
    return value


def put(key: tuple[str, ...], value: Any) -> None:
    """Change one setting, or with None bring back its default. The rest of the file stays as it is."""
    import filelock
    import tomlkit

    from settings.atomic_write import write_atomically

    def refuse(bad: Key, reason: str) -> None:
        raise SettingsError(f"{spell(bad)}: {reason}")

    if value is not None:
        value = fields.plain(value)
        fields.build(Settings, functools.reduce(lambda inner, name: {name: inner}, reversed(key), value), refuse)
    path = paths.settings_file()
    try:
        with filelock.FileLock(paths.data_dir("locks") / "settings.lock", timeout=5):
            document = tomlkit.parse(_read(path)[0])
            table: Any = document
            for depth, name in enumerate(key[:-1], 1):
                if not isinstance(table.get(name), dict):
                    inline = isinstance(table, tomlkit.items.InlineTable)
                    table[name] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(key) - 1)
                table = table[name]
            if value is None:
                table.pop(key[-1], None)
            else:
                table[key[-1]] = value
            write_atomically(path, document.as_string().encode())
    except OSError as error:
        raise SettingsError(_("{path} could not be saved: {reason}").format(path=path, reason=error)) from error
