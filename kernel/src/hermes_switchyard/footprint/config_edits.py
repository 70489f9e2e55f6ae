"""Editing a profile's `config.yaml`, leaving everything else in it as the user wrote it."""

from __future__ import annotations

import io
from collections.abc import Mapping, MutableMapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import SingleQuotedScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from ..storage import StorageError, dig, write_atomically

_YAML_1_1_BOOLEANS = frozenset({"on", "off", "yes", "no"})  # Hermes reads YAML 1.1, and ruamel writes 1.2


def load(home: Path) -> Mapping[str, Any]:
    """The file as `update` understands it."""
    path = home / "config.yaml"
    try:
        config = _yaml().load(path.read_text("utf-8-sig")) if path.exists() else None
    except (OSError, UnicodeDecodeError, YAMLError) as error:
        raise StorageError("unavailable", f"cannot read {path}: {_cause(error)}") from None
    return config if isinstance(config, Mapping) else {}


def update(home: Path, changes: Mapping[tuple[str, ...], object]) -> None:
    """Set values by key path; `None` unsets. The file is replaced in one step, or left alone if not understood."""
    path = (home / "config.yaml").resolve()
    try:
        original = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        edited = original.replace("\r\n", "\n")
        if values := {keys: value for keys, value in changes.items() if value is not None}:
            edited = _edit(edited, values)
        for keys in changes.keys() - values.keys():
            edited = _remove(edited, keys)
        edited = edited.replace("\n", "\r\n") if "\r\n" in original else edited
        if edited != original:
            write_atomically(path, edited)
    except (OSError, UnicodeDecodeError, YAMLError, TypeError) as error:
        raise StorageError("unavailable", f"cannot update {path}: {_cause(error)}") from None


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 2**16
    return yaml


def _edit(text: str, changes: Mapping[tuple[str, ...], object]) -> str:
    yaml = _yaml()
    config = yaml.load(text)
    preamble = text if config is None else ""  # a file of nothing but comments loads as nothing
    config = {} if config is None else config
    for (*parents, key), value in changes.items():
        section = config
        for name in (*parents, None):
            if not isinstance(section, MutableMapping):
                raise TypeError(f"{'.'.join(parents) or 'the file'} is not a mapping")
            if name is not None:
                if section.get(name) is None:
                    section[name] = {}
                section = section[name]
        if isinstance(value, list) and isinstance(section.get(key), list):
            _edit_list(section[key], value)
            continue
        quoted = isinstance(value, str) and value.lower() in _YAML_1_1_BOOLEANS
        section[key] = SingleQuotedScalarString(str(value)) if quoted else value
    head = preamble.rstrip("\n") + "\n" if preamble.strip() else ""
    return head + _closed_up(text, _dump(yaml, config, text))


def _closed_up(before: str, after: str) -> str:
    """Move new lines up to their section: ruamel adds them below the comments that introduce the next one."""
    lines = after.split("\n")
    for change, _, _, start, end in SequenceMatcher(None, before.split("\n"), after.split("\n")).get_opcodes():
        if change == "insert" and (depth := _indent(lines[start])):
            place = start
            while place and _is_outside(lines[place - 1], depth):
                place -= 1
            lines[place:end] = lines[start:end] + lines[place:start]
    return "\n".join(lines)


def _is_outside(line: str, depth: int) -> bool:
    return not line or (line.lstrip(" ").startswith("#") and _indent(line) < depth)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _edit_list(items: list[object], wanted: list[object]) -> None:
    """In place, so that the comments on the items that stay are kept."""
    for index in reversed(range(len(items))):
        if items[index] not in wanted:
            del items[index]
    items.extend([item for item in wanted if item not in items])


def _dump(yaml: YAML, config: object, text: str) -> str:
    """In the layout of `text`."""
    indents = (_indent(line) for line in text.splitlines() if line.lstrip(" ")[:1].isalnum())
    mapping = min(filter(None, indents), default=2)
    offset = load_yaml_guess_indent(text)[2] or 0
    yaml.indent(mapping=mapping, sequence=offset + 2, offset=offset)
    yaml.explicit_start = text.startswith("---")
    if ": null" in text:
        yaml.representer.add_representer(
            type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null")
        )
    output = io.StringIO()
    yaml.dump(config, output)
    return output.getvalue()


def _remove(text: str, keys: tuple[str, ...]) -> str:
    """Take out a key, and each section that held nothing else."""
    yaml = _yaml()
    config = yaml.load(text)
    sections = [dig(config, keys[:depth]) for depth in range(len(keys))]
    entries: list[tuple[Any, str]] = []
    for section, key in zip(reversed(sections), reversed(keys), strict=True):
        if not (isinstance(section, Mapping) and key in section):
            return text
        entries.append((section, key))
        if len(section) > 1:
            break
    if any(section.fa.flow_style() or key not in (section.lc.data or ()) for section, key in entries):
        section, key = entries[0]
        del section[key]
        return _dump(yaml, config, text)
    # By line, because ruamel would drop the comments that follow the key along with it.
    section, key = entries[0]
    doomed = {section.lc.value(key)[0], *(section.lc.key(key)[0] for section, key in entries)}
    return "\n".join(line for number, line in enumerate(text.split("\n")) if number not in doomed)


def _cause(error: Exception) -> str:
    """A YAML error's own text quotes the line, which may hold a key."""
    if mark := getattr(error, "problem_mark", None):
        return f"it is not valid YAML at line {mark.line + 1}"
    return "it is not UTF-8 text" if isinstance(error, UnicodeDecodeError) else str(error)
