"""`uninstall` undoes what is Switchyard's, and touches nothing else."""

import io
import json

import pytest
import yaml

CONFIG = """\
# my own notes
auxiliary:
  approval:
    provider: switchyard-approvals
plugins:
  enabled:
    - other  # keep this
    - hermes-switchyard
  entries:
    hermes-switchyard:
      settings:
        smart_approval_provider: true
"""
THEIRS = {"openrouter": [{"id": "a", "access_token": "theirs"}], "switchyard-other": [{"id": "b"}]}


@pytest.fixture
def home(start):
    home = start(modules={}).path
    (home / "config.yaml").write_text(CONFIG)
    pool = {**THEIRS, "switchyard-approvals": [{"id": "c"}]}
    (home / "auth.json").write_text(json.dumps({"version": 1, "providers": {}, "credential_pool": pool}))
    for name in ("hermes-switchyard/packages/build-a/code.py", "hermes-switchyard/effort/routes.json", "other/kept"):
        (home / "plugin-data" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "plugin-data" / name).write_text("")
    return home


@pytest.fixture
def data(home):
    return home / "plugin-data" / "hermes-switchyard"


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("answer", ["", "\n", "no\n"])
def test_it_lists_what_it_would_do_and_needs_a_yes(home, run, monkeypatch, answer):
    run("guide")  # Hermes furnishes a home as it first reads it
    before = files(home)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    done = run("uninstall", "--purge")
    listed = done.out.partition("Go ahead?")[0]
    assert all(step in listed for step in ("disable", "approval.provider", "auth.json", "packages", "receipts"))
    assert (done.code, files(home)) == (1, before)


def test_it_keeps_settings_what_was_learned_and_what_is_not_ours(home, data, run):
    done = run("uninstall", "--yes")
    expected = CONFIG.replace("auxiliary:\n  approval:\n    provider: switchyard-approvals\n", "")
    expected = expected.replace("    - hermes-switchyard\n", "") + "  disabled:\n    - hermes-switchyard\n"
    assert (done.code, (home / "config.yaml").read_text()) == (0, expected)
    assert json.loads((home / "auth.json").read_text())["credential_pool"] == THEIRS
    assert ((data / "packages").exists(), (data / "effort/routes.json").exists()) == (False, True)
    assert "hermes-switchyard-kernel" in done.out

    before = files(home)
    assert ("nothing to undo" in run("uninstall").out, files(home)) == (True, before)


def test_settings_that_hermes_deletes_with_the_plugin_come_back_once(home, run):
    def settings_after_setup(config):
        (home / "config.yaml").write_text(config)
        run("setup", "--yes")
        return yaml.safe_load((home / "config.yaml").read_text())["plugins"].get("entries")

    (home / "config.yaml").write_text(CONFIG + "        public_or_sanitized_data_ack: off\n")
    run("uninstall", "--yes")
    settings = {"smart_approval_provider": True, "public_or_sanitized_data_ack": False}
    assert settings_after_setup("") == {"hermes-switchyard": {"settings": settings}}
    assert settings_after_setup("") is None


@pytest.mark.parametrize("link", ["packages", "packages/build-b", "model"])
def test_purge_follows_no_link(home, data, run, tmp_path, link):
    (shared := tmp_path / "shared").mkdir()
    (shared / "model.onnx").write_text("")
    if (data / link).exists():
        (data / link).rename(shared / "moved")
    (data / link).symlink_to(shared)
    assert run("uninstall", "--yes", "--purge").code == 0
    assert [path.name for path in data.parent.iterdir()] == ["other"]
    assert (shared / "model.onnx").exists()


def test_a_damaged_auth_file_is_left_alone(home, run):
    (home / "auth.json").write_text('{"credential_pool": {"switchyard-approvals": [')
    assert run("uninstall", "--yes").code == 0
    assert (home / "auth.json").read_text().endswith("[")


def test_nothing_is_deleted_if_the_plugin_cannot_be_disabled(home, data, run):
    (home / "config.yaml").write_text(CONFIG + "a: [b\n")
    done = run("uninstall", "--yes", "--purge")
    assert (done.code, "not valid YAML" in done.err, (data / "packages").exists()) == (1, True, True)


def test_a_setting_made_by_hand_is_named_and_left(home, run):
    (home / "config.yaml").write_text(CONFIG + "context:\n  engine: jev\n")
    assert "hermes config unset context.engine" in run("uninstall", "--yes").out
    assert "engine: jev" in (home / "config.yaml").read_text()
