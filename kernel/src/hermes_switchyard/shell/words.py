"""A word of shell without its quotes and escapes, with a marker for each part that is only known when it runs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

EXPANDED = "\0"
"""Stands for `$` where a word is expanded, as no real word holds a NUL. The variable's name follows in braces."""
OUTPUT = EXPANDED + "()"
"""Stands for the output of a command."""
UNKNOWN = EXPANDED + "{_}"
EXPANSION = re.compile(EXPANDED + r"\{(\w+)\}")
NEW_TEMPORARY = "/tmp/tmp.XXXXXXXXXX"
"""Stands for the path that `mktemp` prints."""

_MKTEMP = re.compile(r"(?:\$\(|`) *mktemp(?: +[\w./-]+)* *[)`]")
_ESCAPED = re.compile(r"\\(?:\n|(.))")
_ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
_VARIABLE = re.compile(r"(?<!\\)\$(?:(\w+)|\{(\w*)([^{}]*)\})|(?<!\\)(?:\$\(|`)")
_BRACES = re.compile(r"([^{}]{0,200})\{([^{},]*+,[^{}]*+)\}([^{}]{0,200})")
_FOLDERS = {"HOME": "~", "PWD": ".", "TMPDIR": "/tmp"}


def is_literal(word: str) -> bool:
    """False if part of the word comes from a variable or a command, and so is not known."""
    return EXPANDED not in word


def source(word: str) -> str:
    """A word as text again, to show it or to hand it to another shell or interpreter."""
    return word.replace(OUTPUT, "${_}").replace(EXPANDED, "$")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def word_of(node: Node) -> str:
    text = text_of(node)
    match node.type:
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1].encode().decode("unicode_escape", errors="replace")
        case "string":
            return _quoted(node)
        case "simple_expansion" | "expansion":
            name = next((text_of(child) for child in node.named_children[:1]), "_")
            return _variable(name, altered=text.strip().strip("${}") not in (name, "TMPDIR:-/tmp"))
        case "command_substitution":
            return "." if text in ("$(pwd)", "`pwd`") else NEW_TEMPORARY if _MKTEMP.fullmatch(text) else OUTPUT
        case "process_substitution" | "arithmetic_expansion" | "array":
            return UNKNOWN
        case "concatenation" | "command_name" | "variable_assignment" | "translated_string":
            return "".join(map(word_of, node.children))
    return _ESCAPED.sub(r"\1", text)


def words_of(node: Node) -> list[str]:
    """`a.{c,h}` is two words."""
    word = word_of(node)
    braces = node.type == "concatenation" and b"'" not in (node.text or b"") and _BRACES.fullmatch(word)
    return [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else [word]


def expanded(document: str) -> str:
    """The body of a here-document whose end marker is not quoted."""
    marked = _VARIABLE.sub(lambda found: _variable(found[1] or found[2] or "_", altered=bool(found[3])), document)
    return _ESCAPED_IN_QUOTES.sub(r"\1", marked)


def _variable(name: str, *, altered: bool) -> str:
    value = _FOLDERS.get(name, f"{EXPANDED}{{{name}}}")
    return value + UNKNOWN if altered and name != "_" else value


def _quoted(node: Node) -> str:
    # Line breaks fall between the children, so take the text around the expansions instead.
    raw, at, parts = node.text or b"", 1, []
    for child in node.named_children:
        if child.type != "string_content":
            start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
            parts += [raw[at:start].decode(errors="replace"), word_of(child)]
            at = child.end_byte - node.start_byte
    return _ESCAPED_IN_QUOTES.sub(r"\1", "".join(parts) + raw[at:-1].decode(errors="replace"))
