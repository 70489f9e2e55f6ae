"""How each statement is joined to the others: whose exit code survives, and what has happened before it runs.

The grammar's trees do not follow the shell's precedence (it puts the `cd` of `cd a && b 2>&1 | c` in the pipeline), so
statements are laid out in a row with their operators and grouped again here.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import Factory, define, evolve, frozen

from .state import FOLDER, State
from .words import UNKNOWN, text_of, word_of, words_of

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 32
_MAX_STATEMENTS = 20_000
_JOINING = {"list", "pipeline", "redirected_statement", "heredoc_redirect", "variable_assignments"}
_SIMPLE = {"command", "declaration_command", "unset_command", "variable_assignment", "test_command"}
_LOOPS = {"for_statement", "c_style_for_statement", "while_statement"}
_BRANCHES = {"if_statement", "elif_clause", "else_clause", "case_statement", "case_item", "function_definition"}
_GROUPS = {"subshell", "compound_statement", "do_group", "negated_command", "ERROR"}
_STATEMENTS = _SIMPLE | _LOOPS | _BRANCHES | _GROUPS
_OPERATORS = {"&&", "||", "|", "|&", "&"}
_READS_INTO_VARIABLES = {"read", "mapfile", "readarray", "getopts", "unset"}


@frozen
class Flow:
    state: State = Factory(State)
    decides_exit_code: bool = True
    piped: bool = False
    background: bool = False


@define
class _Pipeline:
    after: str
    """`&&` or `||`; empty for the first of a chain."""
    statements: list[Node] = Factory(list)


@define
class _Chain:
    pipelines: list[_Pipeline]
    background: bool = False


@define
class Flows:
    by_node: dict[int, Flow] = Factory(dict)
    too_large: bool = False
    _options: set[str] = Factory(set)
    _seen: int = 0

    def follow(self, node: Node, flow: Flow, depth: int = 0) -> State:
        """Notes the flow of each statement under `node`, and returns the state that they leave."""
        chains, state = _chains(node), flow.state
        for chain in chains:
            # `set -e` stops at a failure, unless it is that of a link in a chain.
            stops = "errexit" in self._options and len(chain.pipelines) == 1
            decides = flow.decides_exit_code and (chain is chains[-1] or stops) and not chain.background
            after = self._chain(chain, Flow(state, decides, flow.piped, flow.background or chain.background), depth)
            state = state if chain.background else after
        return state

    def _chain(self, chain: _Chain, flow: Flow, depth: int) -> State:
        pipelines, state, after_first = chain.pipelines, flow.state, flow.state
        # `a || exit 1` goes on only if `a` succeeded, as if the rest were joined to it by `&&`.
        leaves = pipelines[-1].after == "||" and _leaves(pipelines[-1].statements[0])
        fallbacks = [at for at, pipeline in enumerate(pipelines) if pipeline.after == "||"]
        for at, pipeline in enumerate(pipelines):
            if fallbacks and at >= fallbacks[0]:
                state = state.doubting(flow.state, "maybe") if not (leaves and len(fallbacks) == 1) else state
            decides = flow.decides_exit_code and at > max(fallbacks, default=-1)
            state = self._pipeline(pipeline.statements, evolve(flow, state=state, decides_exit_code=decides), depth)
            after_first = after_first if at else state
        if leaves and len(fallbacks) == 1:
            return state
        return state.doubting(after_first, "maybe").doubting(flow.state, "ran")

    def _pipeline(self, statements: list[Node], flow: Flow, depth: int) -> State:
        if len(statements) == 1:
            return self._statement(statements[0], flow, depth)
        decides = flow.decides_exit_code and "pipefail" in self._options
        for statement in statements[:-1]:
            self._statement(statement, evolve(flow, decides_exit_code=decides, piped=True), depth)
        self._statement(statements[-1], flow, depth)
        return flow.state

    def _statement(self, node: Node, flow: Flow, depth: int) -> State:
        self.by_node[node.id] = flow
        self._seen += 1
        self.too_large |= depth > MAX_DEPTH or self._seen > _MAX_STATEMENTS
        if self.too_large or node.type == "redirected_statement":
            return flow.state
        if node.type in _SIMPLE:
            return self._simple(node, flow.state)
        if node.type in ("subshell", "compound_statement", "do_group"):
            after = self.follow(node, flow, depth + 1)
            return flow.state if node.type == "subshell" else after
        inside = evolve(flow, decides_exit_code=False)
        after = self._loop(node, inside, depth) if node.type in _LOOPS else self._branches(node, inside, depth)
        return after.doubting(flow.state, "maybe")

    def _branches(self, node: Node, flow: Flow, depth: int) -> State:
        state = flow.state
        for chain in _chains(node):
            if chain.pipelines[0].statements[0].type in _BRANCHES:
                state = state.doubting(flow.state, "maybe")
            state = self._chain(chain, evolve(flow, state=state), depth + 1)
        return state

    def _loop(self, node: Node, flow: Flow, depth: int) -> State:
        state = flow.state
        if variable := node.child_by_field_name("variable"):
            values = [word for value in node.children_by_field_name("value") for word in words_of(value)]
            state = state.setting(text_of(variable), *values or [UNKNOWN])
        after = self.follow(node, evolve(flow, state=state), depth + 1)
        # What one round changes is unknown at the start of the next.
        again = state
        for name in dict.fromkeys(change.name for change in after.changes if change not in state.changes):
            again = again.setting(name, UNKNOWN)
        if again is state:
            return after
        return self.follow(node, evolve(flow, state=again.doubting(state, "maybe")), depth + 1)

    def _simple(self, node: Node, state: State) -> State:
        if node.type in ("variable_assignment", "declaration_command"):
            for part in (node, *node.named_children):
                state = _assigned(part, state) if part.type == "variable_assignment" else state
            return state
        name = node.child_by_field_name("name") or node.children[0]
        program = text_of(name)
        if program not in ("cd", "pushd", "popd", "set", *_READS_INTO_VARIABLES):
            return state
        words = [word_of(child) for child in node.named_children if child.start_byte > name.start_byte]
        operands = [word for word in words if word == "-" or not word.startswith("-")]
        if program == "set":
            self._set_options(words)
        elif program in _READS_INTO_VARIABLES:
            for variable in filter(str.isidentifier, operands):
                state = state.setting(variable, UNKNOWN)
        else:
            goes_back = program == "popd" or operands == ["-"]
            state = state.setting(FOLDER, UNKNOWN if goes_back else next(iter(operands), "~"))
        return state

    def _set_options(self, words: list[str]) -> None:
        change = self._options.add
        for word in words:
            if word.startswith(("-", "+")):
                change = self._options.add if word[0] == "-" else self._options.discard
                word = "errexit" if "e" in word else ""
            change(word)


def _assigned(node: Node, state: State) -> State:
    name, _, value = word_of(node).partition("=")
    # `$PWD` reads as `.`, which a later `cd` would move.
    if name.endswith("+") or "pwd" in text_of(node).partition("=")[2].lower():
        value = UNKNOWN + value
    return state.setting(name.rstrip("+"), value) if name != FOLDER else state


def _leaves(node: Node) -> bool:
    return text_of(node).rstrip("; }").rpartition(";")[2].split()[:1] in (["exit"], ["return"])


def _row(node: Node) -> Iterator[Node | str]:
    """Statements and operators in order. A stack of our own, as a chain is a tree as deep as it is long."""
    pending = node.children[::-1]
    while pending:
        child = pending.pop()
        if child.type == "redirected_statement" and child.child_by_field_name("body") is None:
            yield child
        elif child.type in _JOINING:
            pending += child.children[::-1]
        elif child.type in _OPERATORS:
            yield child.type
        elif child.type in _STATEMENTS:
            yield child


def _chains(node: Node) -> list[_Chain]:
    chains: list[_Chain] = []
    operator = ""
    for item in _row(node):
        if isinstance(item, str):
            operator = item
            if item == "&" and chains:
                chains[-1].background = True
            continue
        if not chains or operator in ("", "&"):
            chains.append(_Chain([_Pipeline("")]))
        elif operator in ("&&", "||"):
            chains[-1].pipelines.append(_Pipeline(operator))
        chains[-1].pipelines[-1].statements.append(item)
        operator = ""
    return chains
