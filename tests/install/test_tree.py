"""The tree that users get: its manifest, its projects and its bootstrap."""

import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

import hermes_switchyard

ROOT = Path(__file__).parents[2]
PROJECTS = [ROOT / "kernel", *sorted(path.parent for path in ROOT.glob("features/*/pyproject.toml"))]


def test_the_tree_holds_no_symlink_and_no_executable_binary(published_files):
    assert [name for name in published_files if (ROOT / name).is_symlink()] == []
    assert [name for name in published_files if re.search(r"\.(so|dll|dylib|exe|bin|dat)$", name)] == []


def test_the_manifest_suits_old_and_new_installers():
    manifest = yaml.safe_load((ROOT / "plugin.yaml").read_text(encoding="utf-8"))
    assert "manifest_version" not in manifest
    assert (manifest["python_runtime"], manifest["version"]) == ("external", hermes_switchyard.__version__)


def test_the_bootstrap_starts_on_the_standard_library_alone():
    statements = [node for path in ROOT.glob("bootstrap/*.py") for node in ast.parse(path.read_bytes()).body]
    imported = {alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in statements if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


@pytest.mark.parametrize("project", PROJECTS, ids=lambda path: path.name)
def test_each_distribution_has_the_licence(project):
    assert (project / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()


@pytest.mark.parametrize("project", [ROOT, *PROJECTS], ids=lambda path: path.name)
def test_each_project_has_the_version_that_was_set(project):
    declared = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert declared["version"] == hermes_switchyard.__version__, "set it with .ci/set-version"


@pytest.mark.parametrize("project", PROJECTS[1:], ids=lambda path: path.name)
def test_a_features_folder_has_the_name_that_setup_installs_it_by(project):
    declared = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert list(declared["entry-points"]["hermes_switchyard.features"]) == [project.name]
