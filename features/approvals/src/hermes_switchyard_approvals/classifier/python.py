"""What a Python script would do. It only reads if every module and function that it can reach is known to."""

from __future__ import annotations

import ast
import builtins
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain

from attrs import Factory, define, frozen

from hermes_switchyard.shell import FileUse, snippets, source, verbs
from hermes_switchyard.shell.addresses import is_loopback
from hermes_switchyard.shell.steps import Use
from hermes_switchyard.shell.walk import MAX_CHARS
from hermes_switchyard.shell.words import EXPANDED, UNKNOWN

from ..verdict import Finding
from .python_names import names

_SCRIPT = "The Python code"
_ALWAYS_BOUND = {*dir(builtins), "__file__"}
_USUALLY = {"Path": "pathlib.Path", "rmtree": "shutil.rmtree", "requests": "requests", "httpx": "httpx"}
_FILE_USES: tuple[Use, ...] = ("remove", "overwrite", "create", "permit", "read")
_CHANGES_FOLDER = re.compile(r"chdir|\bcwd\b|\bworkdir\b|\bdir_fd\b")
_PATH_BUILDERS = {"pathlib.Path", "os.path.join", "os.path.expanduser", "os.path.abspath", "str"}


@frozen
class Files:
    uses: list[FileUse]
    subject: str


Found = Finding | Files | str
"""A string is a command that the script hands to a shell."""


def changes_folder(code: str) -> bool:
    return bool(_CHANGES_FOLDER.search(code))


def read(code: str, *, tools_checked: bool) -> Iterator[Found]:
    if len(code) > MAX_CHARS:
        yield Finding("too_large", _SCRIPT)
        return
    try:
        nodes = list(ast.walk(ast.parse(code)))
        yield from _Script(tools_checked).read(nodes)
    except (SyntaxError, ValueError):
        yield Finding("unparsed", _SCRIPT)
    except (RecursionError, MemoryError):
        yield Finding("too_large", _SCRIPT)


@define
class _Script:
    tools_checked: bool
    imports: dict[str, str] = Factory(dict)
    constants: dict[str, ast.expr] = Factory(dict)
    """Names that are bound once, by a plain assignment."""
    has_client: bool = False
    """It imports something that may talk to a service."""

    def read(self, nodes: list[ast.AST]) -> Iterator[Found]:
        yield Finding("reads", _SCRIPT)
        yield from self._bind(nodes)
        calls = {id(node.func): node for node in nodes if isinstance(node, ast.Call)}
        # Only a whole dotted name is judged: `os` alone hands out all of `os`, but in `os.getcwd` it does not.
        inner = {id(node.value) for node in nodes if isinstance(node, ast.Attribute)}
        for node in nodes:
            if isinstance(node, ast.Subscript) and self._name(node.value) == "os.environ":
                inner.add(id(node.value))
                yield self._variable(node.slice)
            elif isinstance(node, ast.Attribute | ast.Name) and id(node) not in inner:
                yield from self._reference(node, calls.get(id(node)))
            if isinstance(node, ast.Attribute) and _is_back_door(node):
                yield Finding("dynamic", _SCRIPT)

    def _bind(self, nodes: list[ast.AST]) -> Iterator[Finding]:
        bound = Counter(n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
        bound.update(node.arg for node in nodes if isinstance(node, ast.arg))
        for node in nodes:
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if bound[name] == 1:
                    self.constants[name] = value
                case ast.Import(names=aliases):
                    for alias in aliases:
                        root = alias.name.partition(".")[0]
                        yield self._import(alias.asname or root, alias.name if alias.asname else root)
                case ast.ImportFrom(module=module, names=aliases):
                    yield from (self._import(alias.asname or alias.name, f"{module}.{alias.name}") for alias in aliases)
        # A newer Hermes keeps a script's names for the next one, as any prompt does.
        defined = {getattr(node, "name", None) for node in nodes}
        used = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
        for name in used:
            if not (name in bound or name in self.imports or name in defined or name in _ALWAYS_BOUND):
                yield Finding("dynamic", _SCRIPT)
                if target := _USUALLY.get(name, name if name in sys.stdlib_module_names else None):
                    yield self._import(name, target)

    def _import(self, local: str, target: str) -> Finding:
        root = target.partition(".")[0]
        self.has_client |= root in names("network") or not (root in sys.stdlib_module_names or root in names("local"))
        if local == "*" or self.imports.setdefault(local, target) != target:
            return Finding("dynamic", _SCRIPT)
        return Finding("reads" if root in sys.stdlib_module_names or root in names("provided") else "builds", _SCRIPT)

    def _name(self, node: ast.expr) -> str:
        """The dotted name with aliases undone; `.method` if it belongs to some object."""
        match node:
            case ast.Name(id=name):
                return self.imports.get(name, name)
            case ast.Attribute(value=ast.Call(func=ast.Name(id="__import__"), args=[module]), attr=attr):
                return f"{self._text(module)}.{attr}"
            case ast.Attribute(value=value, attr=attr):
                root = value
                while isinstance(root, ast.Attribute):
                    root = root.value
                imported = isinstance(root, ast.Name) and root.id in self.imports
                return f"{self._name(value)}.{attr}" if imported else f".{attr}"
        return ""

    def _text(self, node: ast.expr | None, depth: int = 0) -> str:
        """A string, path or list of words, with a marker for each part that is only known at run time."""

        def text(part: ast.expr) -> str:
            return self._text(part, depth + 1)

        match node if depth < 8 else None:
            case ast.Constant(value=value):
                return str(value)
            case ast.Name(id=name) if name in self.constants:
                bound = self.constants[name]
                # A list may have grown since it was bound.
                return f"{self._text(bound)} {UNKNOWN}" if isinstance(bound, ast.List) and not depth else text(bound)
            case ast.JoinedStr(values=parts):
                return "".join(map(text, parts[:16]))
            case ast.FormattedValue(value=value) if depth < 3:
                return text(value)
            case ast.List(elts=words) | ast.Tuple(elts=words) if depth == 0:
                return shlex.join(map(text, words))
            case ast.BinOp(left=left, op=ast.Add() | ast.Div() as operator, right=right):
                return text(left) + "/" * isinstance(operator, ast.Div) + text(right)
            case ast.Call(func=function, args=parts) if self._name(function) in _PATH_BUILDERS and len(parts) < 5:
                return "/".join(map(text, parts)) or "."
            case ast.Call(func=ast.Attribute(value=value, attr="expanduser" | "resolve" | "home" as method)):
                return "~" if method == "home" else text(value)
        return UNKNOWN

    def _variable(self, name: ast.expr | None) -> Finding:
        text = self._text(name)
        return Finding("uses_credential" if verbs.names_secret(text) or EXPANDED in text else "reads", _SCRIPT)

    def _reference(self, node: ast.Attribute | ast.Name, call: ast.Call | None) -> Iterator[Found]:
        name = self._name(node)
        subject = f"Python's `{name.lstrip('.')[:60]}`"
        given = [*call.args, *(keyword.value for keyword in call.keywords)] if call else []
        # A method such as `Path.unlink` acts on its object, a function on its first argument.
        if isinstance(node, ast.Attribute) and name in names("path_methods"):
            given.insert(0, node.value)
        first = given[0] if given else None
        if self.tools_checked and name in names("gated"):
            yield Finding("delegates", subject)
        elif name in names("shell"):
            text = self._text(first)
            yield from [Finding("dynamic", subject)] if EXPANDED in text else []
            yield source(text)
        elif name in ("os.getenv", "os.environ.get"):
            yield self._variable(first)
        elif uses := self._uses(name, call, given):
            yield Files(uses, subject)
        elif name in names("sql") and call:
            yield Finding("dynamic" if EXPANDED in self._text(first) else snippets.sql(self._text(first)), subject)
        elif name.startswith(".") or isinstance(node, ast.Attribute) or node.id in self.imports:
            reason, address = self._by_name(name, called=call is not None), self._text(first)
            # A web framework's routes and its test client are given a path, and send nothing.
            stays = address.startswith("/") or is_loopback(address)
            yield Finding("script" if reason == "sends" and stays else reason, subject)
        elif name in names("dynamic"):
            yield Finding("dynamic", subject)

    def _uses(self, name: str, call: ast.Call | None, given: list[ast.expr]) -> list[FileUse]:
        if name in names("open"):
            keywords = {keyword.arg: keyword.value for keyword in call.keywords} if call else {}
            positional = len(given) - len(keywords)
            mode = given[1] if positional > 1 else keywords.get("mode")
            plain = call and None not in keywords and not any(isinstance(part, ast.Starred) for part in given)
            letters = set(self._text(mode) if mode else "r") if plain else {"w"}
            use: Use = "read" if letters <= set("rbt") else "edit" if letters <= set("rbtax+") else "overwrite"
            return [FileUse(use, self._text(next(iter(given), None)))]
        # Strings have `replace` too, but theirs takes two arguments.
        if name == ".replace" and (call is None or len(given) != 2):
            return []
        for kind in _FILE_USES:
            if name in names(kind):
                return [FileUse(kind, self._text(next(iter(given), None)))]
        if call and name.rpartition(".")[2] in names("savers"):
            named = (keyword.value for keyword in call.keywords if keyword.arg in names("path_keywords"))
            path = next(chain(named, call.args[1:] if name == "torch.save" else call.args), None)
            return [FileUse("overwrite", self._text(path))] if path else []
        if name in names("transfer"):
            origin, target, *_ = [*map(self._text, given[:2]), UNKNOWN, UNKNOWN]
            return [
                FileUse("read" if "copy" in name else "move", origin),
                FileUse("overwrite", target, sources=(origin,)),
            ]
        return []

    def _by_name(self, name: str, *, called: bool) -> str:
        root, *parts = name.split(".")
        if name in ("os.environ", "os.environ.items", "os.environ.values"):
            return "credentials"
        if name in names("dynamic") or names("gateways").intersection(parts):
            return "dynamic"
        if name in names("constructors") or names("pure").intersection(accumulate([root, *parts], "{}.{}".format)):
            return "reads"
        if called and parts and (alarm := self._by_verb(parts[-1])):
            return alarm
        # Any object comes from a name that is judged too, and a library's constants do nothing.
        if not root or not (called or root in sys.stdlib_module_names):
            return "reads"
        return "builds" if root in names("data") else "script"

    def _by_verb(self, function: str) -> str | None:
        """With a client library in play, `delete_bucket` or `post` means what it says."""
        if not self.has_client or function in names("container_methods"):
            return None
        found = ["sends"] if function in names("send") else verbs.actions(function)[:1]
        return next((reason for reason in found if reason not in verbs.HARMLESS), None)


def _is_back_door(node: ast.Attribute) -> bool:
    """Private attributes and re-exported modules lead from a harmless object to everything else."""
    private = node.attr.startswith(("_", "f_", "gi_", "tb_")) and node.attr not in names("public_dunders")
    own = isinstance(node.value, ast.Name) and node.value.id == "self" and not node.attr.startswith("__")
    return (private and not own) or node.attr in names("gateways")
