import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_routing.delivery import Loaded, render
from hermes_switchyard_routing.skill import sections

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
