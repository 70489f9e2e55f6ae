"""Imports point one way: from a feature to the kernel's public API. Hermes is imported only by the adapters."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = sorted([*ROOT.glob("kernel/src/hermes_switchyard"), *ROOT.glob("features/*/src/hermes_switchyard_*")])
PUBLIC = {"hermes_switchyard", "hermes_switchyard.labelled", "hermes_switchyard.ranking"}
HERMES = {"agent", "cli", "gateway", "model_tools", "providers", "run_agent", "tools", "toolsets"}


def imports(package):
    """Each absolute import, with the file it is in."""
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path.relative_to(package).as_posix(), alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield path.relative_to(package).as_posix(), node.module


def is_hermes(module):
    return module.partition(".")[0] in HERMES or (module.startswith("hermes_") and "switchyard" not in module)


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_nothing_imports_a_feature_or_the_kernels_insides(package):
    ours = {(file, module) for file, module in imports(package) if module.startswith("hermes_switchyard")}
    assert {(file, module) for file, module in ours if module not in PUBLIC and file != "testing.py"} == set()


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_only_adapters_import_hermes(package):
    assert {file for file, module in imports(package) if is_hermes(module)} <= {"_hermes.py", "host/hermes.py"}
