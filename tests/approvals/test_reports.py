"""What the feature adds to `switchyard try`, `status` and `wow`."""

import json
from pathlib import Path

from hermes_switchyard import cli
from hermes_switchyard_approvals.verdict import SENTENCES


def test_try_explains_each_part_of_a_command_and_runs_none(switchyard, capsys, tmp_path, monkeypatch):
    host = switchyard(["approvals"])
    monkeypatch.chdir(tmp_path)
    assert cli.main(["try", "--json", "--command", "touch marker && ./publish-nothing.sh"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert shown["decisions"][0]["outcome"] == "consequential"
    assert shown["explanation"].splitlines() == [
        "`publish-nothing.sh` will publish changes where other people get them.",
        "`touch` on `marker` makes a local change that can be undone.",
        "The gate would ask you, if it were on.",
    ]
    assert not (tmp_path / "marker").exists()
    assert "marker" not in repr(host.receipts())


def test_try_refuses_an_empty_command(switchyard, capsys):
    switchyard(["approvals"])
    assert cli.main(["try", "--command", " "]) == 2
    assert "--command is empty" in capsys.readouterr().err


def test_status_gives_the_fix_when_hermes_uses_another_reviewer(switchyard, capsys):
    switchyard(["approvals"], {"smart_approval_provider": True})
    cli.main(["status", "--json"])
    assert "hermes config set auxiliary.approval.provider switchyard-approvals" in capsys.readouterr().out


def test_wow_counts_the_prompts(switchyard, capsys):
    host = switchyard(["approvals"], {"consequential_tool_gate": True})
    host.turn("go", platform="telegram").before_tool("terminal", {"command": "git push"})
    host.receipts()
    cli.main(["wow", "--json"])
    assert "Calls the gate asked about" in capsys.readouterr().out


def test_every_finding_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/features/approvals.md").read_text(encoding="utf-8")
    assert [reason for reason in SENTENCES if f"`{reason}`" not in manual] == []
