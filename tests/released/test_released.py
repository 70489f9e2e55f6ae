"""What people have from 0.1.0 keeps working: its stores, its documented settings and its tutorial's feature."""

import json
import runpy
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from hermes_switchyard import Route
from hermes_switchyard.cli import setting_checks
from hermes_switchyard.testing import Host
from hermes_switchyard_effort.routes import Routes

HERE = Path(__file__).parent
SETTINGS = yaml.safe_load((HERE / "settings.yaml").read_text(encoding="utf-8"))
LOG = "".join(f"Compiling module_{n}.c\n" for n in range(400))


def rows(home, file, table):
    (path,) = home.rglob(file)
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"SELECT * FROM {table}").fetchall()


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Not started yet, on the profile that `write_profile.py` wrote."""
    with tarfile.open(HERE / "0.1.0.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    monkeypatch.setenv("HERMES_HOME", str(tmp_path))
    monkeypatch.setattr("hermes_switchyard.receipts.database.KEEP_DAYS", 36_500)  # the fixture ages
    host = Host(tmp_path)
    yield host
    host.close()


def test_every_store_opens_whole_and_takes_more(host):
    receipts = rows(host.path, "receipts.db", "receipts")
    vectors = rows(host.path, "vectors-v1.sqlite3", "vectors")
    ((evidence_id, _),) = rows(host.path, "evidence-v1.sqlite3", "evidence")
    (routes,) = host.path.glob("plugin-data/**/effort/routes.json")
    (learned,) = json.loads(routes.read_bytes())["routes"].values()

    host.start()
    host.prepare()
    earlier = host.receipts()
    assert len(earlier) >= len(receipts) > 20
    assert [receipt.reason for receipt in host.receipts("routing")[:3]] == [
        "local_match",
        "no_local_match",
        "trivial_turn",
    ]
    assert host.call_tool("jev_context_rehydrate", {"evidence_id": evidence_id})["content"] == LOG

    turn = host.turn("merge these two PDF files with qpdf", session="new")
    assert "Merge PDF files with qpdf." in turn.context
    route = Route(*(turn.route[field] for field in ("provider", "model", "base_url", "api_mode")))
    assert Routes(host.kit("effort")).about(route).thinking == learned["thinking"] != 1

    turn.finish()
    assert host.receipts()[: len(earlier)] == earlier != host.receipts()
    assert vectors
    assert set(rows(host.path, "vectors-v1.sqlite3", "vectors")) >= set(vectors)
    assert [receipt for receipt in host.receipts() if receipt.outcome == "failed"] == []
    assert list(host.path.rglob("*corrupt*")) == []
    assert "tool_output" not in yaml.safe_load((host.path / "config.yaml").read_bytes())


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_the_documented_settings_are_known_and_valid(switchyard, settings):
    configuration = switchyard(None, settings).profile.configuration
    assert [*setting_checks.invalid(configuration), *setting_checks.unknown(configuration)] == []
    assert [name for name, feature in configuration.features.items() if not feature.active] == []


def test_the_tutorials_feature_still_acts(switchyard, jev):
    module = SimpleNamespace(**runpy.run_path(str(HERE / "ask_first.py")))
    jev.answers = {"vague": 0.9}
    host = switchyard([], jev=jev, modules={"ask_first": module})
    host.prepare()
    assert "Ask one clarifying question" in host.turn("fix it").context
