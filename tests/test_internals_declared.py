"""No shipped code reaches into Hermes except through a table of internals."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
HERMES = {"acp_adapter", "agent", "cli", "cron", "gateway", "hermes_cli", "hermes_constants", "hermes_state"}
HERMES |= {"model_tools", "providers", "run_agent", "tools", "toolsets", "tui_gateway"}
# The table's own look-up, and the guess at what this process is for, which takes nothing from a module.
MAY_SEE_MODULES = {"contract/internals.py", "hermes/process.py"}


def bypasses(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names) if any(is_hermes(alias.name) for alias in names):
                yield node
            case ast.ImportFrom(str(module), _, 0) if is_hermes(module):
                yield node
            case ast.Attribute(ast.Name("sys"), "modules"):
                yield node
            case ast.Call(ast.Name("find_in_hermes")):
                yield node
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str(module)), *_]):
                if name in ("find", "import_module", "__import__") and is_hermes(module):
                    yield node


def is_hermes(module):
    return module.partition(".")[0] in HERMES


def test_each_kind_of_bypass_is_recognised():
    ways = "import tools.a; from agent.b import c; sys.modules.get(m); find_in_hermes(m, n); import_module('cli')"
    assert len(list(bypasses(ways))) == 5
    assert not list(bypasses("from .tools import run; import json"))


def test_every_look_up_goes_through_a_table():
    sources = [*ROOT.glob("kernel/src/**/*.py"), *ROOT.glob("features/*/src/**/*.py")]
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in sources
        if "testing" not in path.parts and "/".join(path.parts[-2:]) not in MAY_SEE_MODULES
        for node in bypasses(path.read_text("utf-8"))
    ]
    assert len(sources) > 100
    assert found == []
