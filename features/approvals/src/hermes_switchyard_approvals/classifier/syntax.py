"""Shell text as the flat list of simple commands it would run, by way of tree-sitter-bash."""

from __future__ import annotations

import re
from itertools import pairwise

import tree_sitter_bash
from attrs import Factory, define
from tree_sitter import Language, Node, Parser

MAX_CHARS = 128_000
MAX_DEPTH = 32

EXPANDED = "\0"
"""Stands for `$` where a word is expanded, as no real word holds a NUL. The variable's name follows in braces."""
OUTPUT = EXPANDED + "()"
"""Stands for the output of a command."""
SILENT = ([":"], ["true"], ["cat", "/dev/null"], ["echo", "-n"], ["echo", "-n", ""])
"""Commands that print nothing."""

_BASH = Language(tree_sitter_bash.language())
_SIMPLE = {"command", "declaration_command", "unset_command"}
_REDIRECTS = {"file_redirect", "herestring_redirect", "heredoc_redirect"}
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\\\\)*(?:`|\$\()")
_ESCAPED = re.compile(r"\\(?:\n|(.))")
_ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
_VARIABLE = re.compile(r"(?<!\\)\$(?:(\w+)|\{(\w*)[^{}]*\})|(?<!\\)(?:\$\(|`)")
_BRACES = re.compile(r"([^{}]{0,200})\{([^{},]*+,[^{}]*+)\}([^{}]{0,200})")
_HERE = r"""(<<[<-]? ?(?:'[^'\n]{0,999}'|"[^"\n]{0,999}"|[\w$]{1,99}))"""
_REDIRECTION = r"((?: [\d&]?>>?&? ?[^\s|;&<>]{1,999}){1,4})"
# Everyday shell that the grammar rejects, with a spelling of the same commands that it accepts.
_RESPELLINGS = (
    (re.compile(_HERE + _REDIRECTION), r"\2 \1"),
    (re.compile(_REDIRECTION + " (?=<<<)" + _HERE), r" \2\1"),
    (re.compile(_HERE + r" ?; (?=\w)"), r"\1 && "),
    (re.compile(r"(?<=[\w/ ])[!@+?]\((?=[\w-]{0,99}[*.])[\w*.|-]{1,200}\)"), "*"),
    (re.compile(r"` +`"), "`'' ''`"),
)


@define(eq=False)
class Command:
    words: list[str] = Factory(list)
    """Without quotes and escapes."""
    reads: list[str] = Factory(list)
    writes: list[str] = Factory(list)
    stdin: str | None = None
    """The text of a here-document or here-string."""
    upstream: Command | None = None
    """The command piped into this one."""
    substituted: list[Command] = Factory(list)
    """Commands whose output becomes part of this one."""
    depth: int = 0
    """How many substitutions it is inside."""
    bare: bool = False
    """A redirection with no command, as opposed to one on a loop or group."""


@define
class Script:
    commands: list[Command] = Factory(list)
    assignments: list[tuple[str, str]] = Factory(list)
    defines_function: bool = False
    parsed: bool = True
    """False if some of the text was not understood. The rest is still listed."""


def parse(text: str) -> Script:
    script = _Reader().read(text)
    if script.parsed:
        return script
    for spelling, equivalent in _RESPELLINGS:
        text = spelling.sub(equivalent, text)
    respelled = _Reader().read(text)
    return respelled if respelled.parsed else script


def source(word: str) -> str:
    """A word as text again, for a program that hands it to another shell or interpreter."""
    return word.replace(OUTPUT, "${_}").replace(EXPANDED, "$")


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _variable(name: str) -> str:
    return {"HOME": "~", "PWD": ".", "TMPDIR": "/tmp"}.get(name, f"{EXPANDED}{{{name}}}")


def _word(node: Node) -> str:
    text = _text(node)
    match node.type:
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1].encode().decode("unicode_escape", errors="replace")
        case "string":
            return _quoted(node)
        case "simple_expansion" | "expansion":
            return _variable(next((_text(name) for name in node.named_children[:1]), "_"))
        case "command_substitution":
            return "." if text in ("$(pwd)", "`pwd`") else OUTPUT
        case "process_substitution" | "arithmetic_expansion":
            return _variable("_")
        case "concatenation" | "command_name" | "variable_assignment" | "translated_string":
            return "".join(map(_word, node.children))
    return _ESCAPED.sub(r"\1", text)


def _quoted(node: Node) -> str:
    # Line breaks fall between the children, so take the text around the expansions instead.
    raw, at, parts = node.text or b"", 1, []
    for child in node.named_children:
        if child.type != "string_content":
            start = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
            parts += [raw[at:start].decode(errors="replace"), _word(child)]
            at = child.end_byte - node.start_byte
    return _ESCAPED_IN_QUOTES.sub(r"\1", "".join(parts) + raw[at:-1].decode(errors="replace"))


def _words(node: Node) -> list[str]:
    word = _word(node)
    braces = node.type == "concatenation" and b"'" not in (node.text or b"") and _BRACES.fullmatch(word)
    return [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else [word]


class _Reader:
    """Walks with a stack of its own: a long `&&` chain is a tree as deep as it is long."""

    def __init__(self) -> None:
        self._script = Script()
        self._by_node: dict[int, Command] = {}
        self._pending: list[tuple[Node, Command | None]] = []

    def read(self, text: str) -> Script:
        self._push(text, None)
        while self._pending:
            node, outer = self._pending.pop()
            children = node.children
            if node.type in _SIMPLE:
                outer = self._simple(node, outer)
                if outer.depth > MAX_DEPTH:
                    continue
            elif node.type == "heredoc_body":
                continue
            else:
                self._note(node)
            self._pending += [(child, outer) for child in reversed(children)]
        return self._script

    def _push(self, text: str, outer: Command | None) -> None:
        # The grammar joins a line that starts with a backslash to the one before, unless it is indented.
        root = Parser(_BASH).parse(text.replace("\n\\", "\n \\").encode(errors="replace")).root_node
        self._script.parsed &= not root.has_error and EXPANDED not in text
        self._pending.append((root, outer))

    def _command(self, node: Node | None, end: int = -1) -> Command:
        """The command at one end of a statement, which is the one its pipes and redirections reach."""
        while node and node.type in ("list", "pipeline", "negated_command", "redirected_statement"):
            body = node.child_by_field_name("body") if node.type == "redirected_statement" else None
            node = body or next(iter(node.named_children[end:]), None)
        if node is None or node.id not in self._by_node:
            self._script.commands.append(command := Command(bare=node is None))
            return self._by_node.setdefault(node.id, command) if node else command
        return self._by_node[node.id]

    def _simple(self, node: Node, outer: Command | None) -> Command:
        command = self._command(node)
        parts = [child for child in node.children if child.type not in (*_REDIRECTS, "comment")]
        if node.type == "command":
            parts = [child for child in parts if child.type != "variable_assignment"]
        command.words[:0] = [word for part in parts for word in _words(part)]
        # The grammar splits a word at a line continuation, where the shell would not.
        raw, start = node.text or b"", node.start_byte
        self._script.parsed &= all(
            raw[a.end_byte - start : b.start_byte - start] != b"\\\n" for a, b in pairwise(parts)
        )
        for child in node.children:
            self._redirect(child, command)
        if outer:
            outer.substituted.append(command)
            command.depth = outer.depth + 1
        return command

    def _note(self, node: Node) -> None:
        match node.type:
            case "redirected_statement" | "function_definition" | "command_substitution":
                self._script.defines_function |= node.type == "function_definition"
                for child in node.children:
                    if child.type in _REDIRECTS:
                        self._redirect(child, self._command(node.child_by_field_name("body")))
            case "pipeline":
                for left, right in pairwise(n for n in node.named_children if n.type != "comment"):
                    feeder = self._command(left)
                    self._command(right, 0).upstream = feeder
            case "variable_assignment":
                name, _, value = _word(node).partition("=")
                self._script.assignments.append((name.rstrip("+"), value))
            case "for_statement":
                variable = _text(node.named_children[0])
                self._script.assignments += [(variable, _word(v)) for v in node.children_by_field_name("value")]
            case "test_command":
                # Between single brackets `>` is a redirection, which the grammar takes for a comparison.
                self._script.parsed &= not re.match(r"\[\s[^>]*\s>", _text(node))
            case "word" | "regex" | "string_content" | "``":
                # Where the grammar overlooks a substitution or the start of a line, it leaves it in a leaf.
                text = _text(node)
                self._script.parsed &= not _SUBSTITUTION.search(text) and not text.startswith("\n")

    def _redirect(self, node: Node, command: Command) -> None:
        if node.type == "herestring_redirect":
            command.stdin = _word(node.children[-1])
        elif node.type == "heredoc_redirect":
            self._heredoc(node, command)
        elif node.type == "file_redirect" and (targets := node.children_by_field_name("destination")):
            # The grammar counts the arguments after a redirection among its targets.
            target, *arguments = map(_word, targets)
            command.words += arguments
            operator = next(child.type for child in node.children if not child.is_named)
            if operator.endswith("-"):
                command.words.append(target)
            elif not (operator.endswith("&") and target.isdigit()):
                (command.writes if ">" in operator else command.reads).append(target)

    def _heredoc(self, node: Node, command: Command) -> None:
        command.words += map(_word, node.children_by_field_name("argument"))
        expands = True
        for child in node.children:
            self._redirect(child, command)
            if child.type == "pipeline":
                self._command(child, 0).upstream = command
            elif child.type == "heredoc_start":
                expands = not set(_text(child)) & set("'\"\\")
            elif child.type == "heredoc_body":
                command.stdin = self._expand(_text(child), command) if expands else _text(child)

    def _expand(self, body: str, command: Command) -> str:
        if _SUBSTITUTION.search(body):
            # The grammar misses some substitutions in a here-document, but none between double quotes.
            self._push(': "{}"'.format(body.replace('"', " ")), command)
        return _ESCAPED_IN_QUOTES.sub(r"\1", _VARIABLE.sub(lambda m: _variable(m[1] or m[2] or "_"), body))
