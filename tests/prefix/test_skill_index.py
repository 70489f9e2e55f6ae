"""The skill index: every name stays, and only unused stock skills lose their description."""

import json

import pytest

from hermes_switchyard_prefix._hermes import unused_stock_skills
from hermes_switchyard_prefix.skill_index import shorten

LONG = "A description that takes up a good deal of room."
INDEX = f"""<available_skills>
  art: Making pictures.
    - ascii: {LONG}
    - mine: {LONG}
  code:
    - plan: {LONG}
    - review: [project] {LONG}
    - spike: {LONG}
  music [names only]: chords, lyrics
  web:
    - forms: {LONG}
</available_skills>"""
STOCK = {"ascii", "plan", "review", "spike", "chords", "forms"}


def test_unused_stock_skills_go_by_name_and_the_rest_stays():
    short = shorten(f"Before.\n{INDEX}\nAfter.", STOCK)
    assert short.old == INDEX
    assert short.new.splitlines()[1:-1] == [
        "  art: Making pictures.",
        f"    - mine: {LONG}",
        "    - by name only: ascii",
        "  code:",
        f"    - review: [project] {LONG}",
        "    - by name only: plan spike",
        "  music [names only]: chords, lyrics",
        "  other:",
        "    - by name only: forms",
    ]


@pytest.mark.parametrize(
    "system",
    [
        "No index at all.",
        f"{INDEX}\n{INDEX}",
        INDEX.removesuffix("</available_skills>"),
        INDEX.replace("    - ", "      * "),
        f"<available_skills>\n<skill><name>plan</name>{LONG}</skill>\n</available_skills>",
    ],
)
def test_a_prompt_of_another_shape_is_left_alone(system):
    assert shorten(system, STOCK) is None


def test_stock_is_what_came_from_hermes_and_use_of_any_kind_counts(tmp_path):
    (tmp_path / "skills/.hub").mkdir(parents=True)
    (tmp_path / "skills/.bundled_manifest").write_text("idle:1\r\nused:2\r\nedited:3\r\npinned\r\n", "utf-8-sig")
    installed = {"optional": {"source": "official"}, "chosen": {"source": "github"}}
    (tmp_path / "skills/.hub/lock.json").write_text(json.dumps({"installed": installed}))
    usage = {
        "idle": {"use_count": 0},
        "used": {"view_count": 1},
        "edited": {"patch_count": 1},
        "pinned": {"pinned": True},
    }
    (tmp_path / "skills/.usage.json").write_text(json.dumps(usage))
    assert unused_stock_skills(tmp_path) == {"idle", "optional"}

    (tmp_path / "skills/.usage.json").write_text('{"used": {"view')
    assert unused_stock_skills(tmp_path) == set()
