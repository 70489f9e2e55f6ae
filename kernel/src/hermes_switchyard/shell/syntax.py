"""Shell text as the flat list of simple commands it would run, by way of tree-sitter-bash."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from attrs import Factory, define

from .flow import MAX_DEPTH, Flow, Flows
from .state import State
from .steps import FileUse, Use
from .words import EXPANDED, expanded, text_of, word_of, words_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_SIMPLE = {"command", "declaration_command", "unset_command"}
_REDIRECTS = {"file_redirect", "herestring_redirect", "heredoc_redirect"}
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\\\\)*(?:`|\$\()")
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
class Simple:
    """A simple command."""

    words: list[str] = Factory(list)
    """Without quotes and escapes."""
    unquoted: list[str] = Factory(list)
    """Those that are a bare variable, whose value the shell splits at spaces."""
    settings: list[tuple[str, str]] = Factory(list)
    """Variables that are set for this command alone."""
    redirections: list[FileUse] = Factory(list)
    flow: Flow = Factory(Flow)
    stdin: str | None = None
    """The text of a here-document or here-string."""
    upstream: Simple | None = None
    """The command piped into this one."""
    substituted: list[Simple] = Factory(list)
    """Commands whose output becomes part of this one."""
    depth: int = 0
    """How many substitutions it is inside."""
    bare: bool = False
    """A redirection with no command, as opposed to one on a loop or group."""

    @property
    def is_fed(self) -> bool:
        return self.stdin is not None or bool(self.upstream) or any(file.use == "read" for file in self.redirections)

    @property
    def state(self) -> State:
        state = self.flow.state
        for name, value in self.settings:
            state = state.setting(name, value)
        return state


@define
class Script:
    commands: list[Simple] = Factory(list)
    assignments: list[tuple[str, str]] = Factory(list)
    defines_function: bool = False
    parsed: bool = True
    """False if some of the text was not understood. The rest is still listed."""
    too_large: bool = False


def parse(text: str, flow: Flow) -> Script:
    script = _Reader().read(text, flow)
    if script.parsed or script.too_large:
        return script
    for spelling, equivalent in _RESPELLINGS:
        text = spelling.sub(equivalent, text)
    respelled = _Reader().read(text, flow)
    return respelled if respelled.parsed else script


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class _Reader:
    """Walks with a stack of its own: a long `&&` chain is a tree as deep as it is long."""

    def __init__(self) -> None:
        self._script = Script()
        self._by_node: dict[int, Simple] = {}
        self._flows = Flows()
        self._roots: list[Node] = []  # kept, as the ids of a freed tree's nodes are used again
        self._pending: list[tuple[Node, Simple | None, Flow]] = []

    def read(self, text: str, flow: Flow) -> Script:
        self._push(text, None, flow)
        while self._pending and not self._script.too_large:
            node, outer, flow = self._pending.pop()
            flow = self._flows.by_node.get(node.id, flow)
            if node.type in _SIMPLE:
                outer = self._simple(node, outer, flow)
                self._script.too_large |= outer.depth > MAX_DEPTH
            elif node.type == "heredoc_body":
                continue
            elif node.type in ("command_substitution", "process_substitution"):
                self._flows.follow(node, Flow(flow.state, False, True, flow.background))
            self._note(node, flow)
            # A pipe or a redirection makes a command before its turn, so it is listed only when it is reached.
            if node.id in self._by_node:
                self._script.commands.append(self._by_node[node.id])
            self._pending += [(child, outer, flow) for child in reversed(node.children)]
        self._script.too_large |= self._flows.too_large
        return self._script

    def _push(self, text: str, outer: Simple | None, flow: Flow) -> None:
        from tree_sitter import Parser

        # The grammar joins a line that starts with a backslash to the one before, unless it is indented.
        root = Parser(_bash()).parse(text.replace("\n\\", "\n \\").encode(errors="replace")).root_node
        self._script.parsed &= not root.has_error and EXPANDED not in text
        self._roots.append(root)
        self._flows.follow(root, flow)
        self._pending.append((root, outer, flow))

    def _command(self, node: Node | None, end: int = -1) -> Simple:
        """The command at one end of a statement, which is the one its pipes and redirections reach."""
        while node and node.type in ("list", "pipeline", "negated_command", "redirected_statement"):
            body = node.child_by_field_name("body") if node.type == "redirected_statement" else None
            node = body or next(iter(node.named_children[end:]), None)
        if node is None:
            self._script.commands.append(command := Simple(bare=True))
            return command
        if node.id not in self._by_node:
            self._by_node[node.id] = Simple(flow=self._flows.by_node.get(node.id, Flow()))
        return self._by_node[node.id]

    def _simple(self, node: Node, outer: Simple | None, flow: Flow) -> Simple:
        command = self._command(node)
        command.flow = flow
        parts = [child for child in node.children if child.type not in (*_REDIRECTS, "comment")]
        if node.type == "command":
            settings = (word_of(child).partition("=") for child in parts if child.type == "variable_assignment")
            command.settings = [(name, value) for name, _, value in settings]
            parts = [child for child in parts if child.type != "variable_assignment"]
        command.unquoted = [word_of(part) for part in parts if text_of(part).startswith("$")]
        command.words[:0] = [word for part in parts for word in words_of(part)]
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

    def _note(self, node: Node, flow: Flow) -> None:
        match node.type:
            case "redirected_statement" | "function_definition" | "command_substitution":
                self._script.defines_function |= node.type == "function_definition"
                self._redirect_body(node, self._flows.by_node.get(node.id, flow))
            case "pipeline":
                for left, right in pairwise(n for n in node.named_children if n.type != "comment"):
                    feeder = self._command(left)
                    self._command(right, 0).upstream = feeder
            case "variable_assignment":
                name, _, value = word_of(node).partition("=")
                self._script.assignments.append((name.rstrip("+"), value))
            case "for_statement":
                variable = text_of(node.named_children[0])
                self._script.assignments += [(variable, word_of(v)) for v in node.children_by_field_name("value")]
            case "test_command":
                # Between single brackets `>` is a redirection, which the grammar takes for a comparison.
                self._script.parsed &= not re.match(r"\[\s[^>]*\s>", text_of(node))
            case "word" | "regex" | "string_content" | "``":
                # Where the grammar overlooks a substitution or the start of a line, it leaves it in a leaf.
                text = text_of(node)
                self._script.parsed &= not _SUBSTITUTION.search(text) and not text.startswith("\n")

    def _redirect_body(self, node: Node, flow: Flow) -> None:
        for child in node.children:
            if child.type in _REDIRECTS:
                command = self._command(node.child_by_field_name("body"))
                command.flow = flow if command.bare else command.flow
                self._redirect(child, command)

    def _redirect(self, node: Node, command: Simple) -> None:
        if node.type == "herestring_redirect":
            command.stdin = word_of(node.children[-1])
        elif node.type == "heredoc_redirect":
            self._heredoc(node, command)
        elif node.type == "file_redirect" and (targets := node.children_by_field_name("destination")):
            # The grammar counts the arguments after a redirection among its targets.
            target, *arguments = map(word_of, targets)
            command.words += arguments
            operator = next(child.type for child in node.children if not child.is_named)
            if operator.endswith("-"):
                command.words.append(target)
            elif not (operator.endswith("&") and target.isdigit()):
                use: Use = "edit" if ">>" in operator else "overwrite" if ">" in operator else "read"
                command.redirections.append(FileUse(use, target, redirected=True))

    def _heredoc(self, node: Node, command: Simple) -> None:
        command.words += map(word_of, node.children_by_field_name("argument"))
        expands = True
        for child in node.children:
            self._redirect(child, command)
            if child.type == "pipeline":
                self._command(child, 0).upstream = command
            elif child.type == "heredoc_start":
                expands = not set(text_of(child)) & set("'\"\\")
            elif child.type == "heredoc_body":
                command.stdin = self._expand(text_of(child), command) if expands else text_of(child)

    def _expand(self, body: str, command: Simple) -> str:
        if _SUBSTITUTION.search(body):
            # The grammar misses some substitutions in a here-document, but none between double quotes.
            self._push(': "{}"'.format(body.replace('"', " ")), command, Flow(command.flow.state, False, True))
        return expanded(body)
