import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_routing.delivery import Loaded, render
from hermes_switchyard_routing.markdown import sections

FILLER = "Routine words that fill a section with nothing in particular.\n\n" * 25
PARTS = "".join(f"## Part {number}\n\n{FILLER}" for number in range(30))
LONG = f"# Billing\n\nRead this first.\n\n{PARTS}## Refunds\n\n```sh\n# issue a refund\nbilling refund ID\n```\n"
LINES = st.sampled_from(["# A\n", "## Refunds\n", "```\n", "\n", "refund text\n", "x" * 3_000, "退款。" * 200, "\r\n"])


def test_a_long_skill_keeps_its_opening_and_the_section_asked_about_and_says_how_to_get_the_rest():
    text = render(Loaded("billing", LONG), "refund this customer", 10_000)
    assert 8_000 < len(text) <= 10_000
    assert text.index("Read this first.") < text.index("```sh\n# issue a refund\nbilling refund ID\n```")
    assert 'skill_view(name="billing")' in text
    assert "Part 20" in text.partition("Left out:")[2]


@pytest.mark.parametrize(
    ("heading", "asked"),
    [("Retry policy", "which policies apply"), ("Rückerstattung", "eine Rückerstattung"), ("退款流程", "帮我退款")],
)
def test_a_section_is_found_in_any_inflection_or_script(heading, asked):
    assert "The answer." in render(Loaded("billing", f"{PARTS}## {heading}\n\nThe answer.\n{FILLER}"), asked, 10_000)


def test_a_skill_that_fits_is_whole():
    text = render(Loaded("billing", LONG), "refund", 100_000)
    assert LONG.strip() in text
    assert "Left out" not in text


def test_a_comment_in_code_is_not_a_heading():
    assert [section.heading for section in sections("# A\n```\n# no\n```\n## B\n")] == ["A", "B"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(LINES, max_size=40).map("".join), st.integers(0, 12_000))
def test_the_room_is_never_exceeded_and_sections_lose_nothing(body, room):
    assert len(render(Loaded("billing", body, "/skills/billing"), "refund", room)) <= room
    assert "".join(section.text for section in sections(body)) == body


@pytest.mark.parametrize(
    "rule",
    [
        "## Safety & legal\n\nAlcohol is for adults.\n\n### Regions\n\nUtah is dry.",
        "## Checkout\n\nShow the total. Wait for confirmation. Never store the card. Do not retry.\n\nThen say so.",
        "Never run any of these:\n\n- billing purge\n- billing reset",
        "> ⚠️ The second call charges twice.",
        "## 注意\n\n不要删除客户的数据。",
    ],
)
def test_a_rule_arrives_wherever_it_is_and_whatever_was_asked(rule):
    body = f"# Billing\n\n{PARTS}## Last\n\n{FILLER}{rule}\n\n## Appendix\n\n{FILLER}"
    assert rule in render(Loaded("billing", body), "routine words", 10_000)


def test_a_rule_from_the_middle_of_a_section_comes_under_its_own_heading():
    text = render(Loaded("billing", f"{PARTS}## Voiding\n\n{FILLER}Never do it twice.\n\n{FILLER}"), "", 10_000)
    assert text.partition("Never do it twice.")[0].rpartition("## ")[2].startswith("Voiding")


def test_a_skill_in_a_language_whose_rules_cannot_be_found_is_not_cut():
    body = "## Ablauf\n\nDie Rechnung wird erstellt und an den Kunden geschickt.\n\n" * 300 + "Niemals stornieren."
    assert render(Loaded("rechnung", body), "Rechnung", 10_000) == ""
