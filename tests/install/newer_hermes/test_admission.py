"""The tree that users get, before Hermes's own scanner, checks and installer."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from tools.plugin_guard import scan_plugin

from hermes_switchyard.testing.terminal import Terminal

PLUGIN = "hermes-switchyard"
SECURITY = Path(__file__).parents[3] / "SECURITY.md"
# Hermes's last step downloads a Python to rebuild its own environment. Only that is replaced.
OFFLINE_HERMES = """
import shutil, pm.client
from hermes_cli.main import main

def publish(*_, plugins, **__):
    shutil.rmtree(plugins.data["target"], ignore_errors=True)
    shutil.move(plugins.data["staged"], plugins.data["target"])

pm.client.sync_venv = publish
main()
"""


def test_the_scanner_objects_only_to_what_security_md_explains(repository):
    explained = re.findall(r"^\| `(\w+)` \| `(.+?)` \|", SECURITY.read_text(encoding="utf-8"), re.MULTILINE)
    findings = scan_plugin(repository.path).findings
    assert [f"{f.file}:{f.line} {f.pattern_id}" for f in findings if f.severity == "critical"] == []
    assert sorted((f.pattern_id, f.file) for f in findings if f.severity == "high") == sorted(explained)


@pytest.mark.parametrize("check", [("doctor", "--ci"), ("validate",)], ids=["doctor", "validate"])
def test_hermes_own_checks_pass(hermes, repository, check):
    hermes.configure([])
    done = hermes.run("plugins", check[0], str(repository.path), *check[1:], check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_documented_update_asks_and_keeps_settings_and_data(hermes, repository):
    hermes.configure([], {"public_or_sanitized_data_ack": False})
    plugins = yaml.safe_load((hermes.path / "config.yaml").read_text())["plugins"]
    checkout = shutil.copytree(repository.path, hermes.path / "plugins" / PLUGIN)
    record = {PLUGIN: {"source": repository.url, "revision": "0" * 40, "pinned": False}}
    (checkout.parent / ".install-metadata.json").write_text(json.dumps(record))
    (kept := hermes.path / "plugin-data" / PLUGIN / "kept").mkdir(parents=True)
    (repository.path / "NEW.md").write_text("New.")
    repository.commit()

    checkout.rename(hermes.path / "switchyard-before")
    command = [str(hermes.interpreter), "-c", OFFLINE_HERMES, "plugins", "install", repository.url]
    with Terminal(command, hermes.cwd, hermes.env) as terminal:
        assert "CAUTION" in terminal.wait_for("Install anyway?").upper()
        terminal.enter("y")
        terminal.wait_for("hermes switchyard setup")
        terminal.wait_for("plugin selection was not changed")

    assert (checkout / "NEW.md").exists()
    assert kept.exists()
    assert yaml.safe_load((hermes.path / "config.yaml").read_text())["plugins"] == plugins
