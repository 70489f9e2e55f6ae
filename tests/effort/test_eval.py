"""`switchyard eval effort FILE`."""

import json
from argparse import ArgumentParser

import pytest

from hermes_switchyard import UsageError
from hermes_switchyard_effort.plugin import commands


@pytest.fixture
def evaluate(switchyard, tmp_path, capsys):
    def run(rows, *arguments):
        path = tmp_path / "turns.jsonl"
        path.write_text("".join(json.dumps(row) + "\r\n" for row in rows), encoding="utf-8-sig")
        (command,) = commands(switchyard(["effort"]).kit("effort"))
        command.add_arguments(parser := ArgumentParser())
        assert command.run(parser.parse_args([str(path), *arguments])) == 0
        return capsys.readouterr().out

    return run


def test_it_counts_what_was_lowered_for_each_label(evaluate):
    rows = [
        {"text": "ok", "previous": "fix the typo in the README title", "label": "low", "kind": "follow-up"},
        {"text": "ok", "previous": "deploy to production", "label": "keep"},
        {"text": "hi", "previous": None, "label": "Keep "},
    ]
    labels = json.loads(evaluate(rows, "--json"))["labels"]
    assert [(counts["lowered"], counts["rows"]) for counts in labels.values()] == [(1, 1), (0, 0), (1, 2)]
    table = evaluate(rows, "--by", "kind")
    assert "1/2 (50.0%)" in table
    assert '"follow-up"' in table


@pytest.mark.parametrize(
    ("row", "field"),
    [({"label": "low"}, "text"), ({"text": "hi", "label": []}, "label"), ({"text": "", "previous": 3}, "previous")],
)
def test_a_bad_row_is_named(evaluate, row, field):
    with pytest.raises(UsageError, match=f"row 2: `{field}`"):
        evaluate([{"text": "hi", "label": "low"}, row])
