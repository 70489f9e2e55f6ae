"""The tree that users get: what Hermes's scanner and its `plugins doctor` make of it."""

import ast
import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from tools.skills_guard import scan_file

import hermes_switchyard

ROOT = Path(__file__).parents[2]
PROJECTS = [ROOT / "kernel", *sorted(path.parent for path in ROOT.glob("features/*/pyproject.toml"))]

# What newer Hermes's `plugins doctor --ci` does: load a copy in an empty home, with no network.
DOCTOR = """
import json, socket, sys
from pathlib import Path
from hermes_cli.plugins import PluginManager

socket.socket.connect = socket.create_connection = None
manager = PluginManager()
(manifest,) = manager._scan_directory(Path(sys.argv[1]), source="user")
manager._load_plugin(manifest)
(loaded,) = manager._plugins.values()
print(json.dumps({
    "error": loaded.error, "enabled": loaded.enabled, "kind": manifest.kind,
    "tools": [loaded.tools_registered, manifest.provides_tools],
    "hooks": [loaded.hooks_registered, manifest.provides_hooks],
    "commands": list(manager._cli_commands),
}))
"""


@pytest.fixture(scope="module")
def findings(published_files):
    return [finding for name in published_files for finding in scan_file(ROOT / name, name)]


def test_the_scanner_finds_nothing_critical_outside_tests(findings):
    critical = [f for f in findings if f.severity == "critical" and not f.file.startswith("tests/")]
    assert [f"{f.file}:{f.line} {f.pattern_id}" for f in critical] == []


def test_security_md_explains_every_critical_finding_that_remains(findings):
    explained = (ROOT / "SECURITY.md").read_text(encoding="utf-8")
    files = {finding.file for finding in findings if finding.severity == "critical"}
    assert {
        file for file in files if not any(f"`{place}`" in explained for place in (file, f"{Path(file).parent}/"))
    } == set()


def test_the_tree_holds_no_symlink_and_no_executable_binary(published_files):
    assert [name for name in published_files if (ROOT / name).is_symlink()] == []
    assert [name for name in published_files if re.search(r"\.(so|dll|dylib|exe|bin|dat)$", name)] == []


def test_a_copy_loads_offline_and_registers_just_what_its_manifest_declares(hermes, published_files):
    plugins = hermes.path / "plugins"
    for name in published_files:
        (target := plugins / "any-name" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, target)
    report = json.loads(hermes._run([sys.executable, "-c", DOCTOR, str(plugins)], True, "").stdout)
    assert report == {
        "error": None,
        "enabled": True,
        "kind": "standalone",
        "tools": [[], []],
        "hooks": [[], []],
        "commands": ["switchyard"],
    }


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


@pytest.mark.parametrize("project", PROJECTS[1:], ids=lambda path: path.name)
def test_a_features_folder_has_the_name_that_setup_installs_it_by(project):
    declared = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert list(declared["entry-points"]["hermes_switchyard.features"]) == [project.name]
