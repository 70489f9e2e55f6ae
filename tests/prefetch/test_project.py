"""`evidence_finder_root: project`."""

import pytest

from hermes_switchyard_prefetch import roots

QUESTION = "In notes.md, find the retry limit"


@pytest.fixture
def host(start, root, monkeypatch):
    monkeypatch.setattr(roots, "working_folder", lambda: root)
    return start(settings={"evidence_finder_root": "project"}).host


def test_it_follows_hermes_from_one_project_to_the_next(host, tmp_path, monkeypatch):
    assert "at most 7 times" in host.turn(QUESTION, platform="cli").context
    (tmp_path / "next").mkdir()
    (tmp_path / "next/notes.md").write_text("The retry limit is 3.\n")
    monkeypatch.setattr(roots, "working_folder", lambda: tmp_path / "next")
    assert "limit is 3" in host.turn(QUESTION, platform="cli").context


@pytest.mark.parametrize("platform", ["telegram", "api_server", "cron"])
def test_nobody_else_gets_passages_from_it(host, platform):
    assert host.turn(QUESTION, platform=platform).context == ""


def test_the_home_folder_is_no_project(host, root, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: root)
    assert host.turn(QUESTION, platform="cli").context == ""
    assert host.receipts("prefetch")[-1].reason == "no_project"
