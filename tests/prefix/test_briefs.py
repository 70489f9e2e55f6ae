"""What a brief keeps, what its manual has, and which calls may run without one."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from hermes_switchyard.prompt import ToolSpec
from hermes_switchyard_prefix.briefs import brief
from hermes_switchyard_prefix.effects import changes_nothing
from hermes_switchyard_prefix.manuals import Manual
from hermes_switchyard_prefix.schemas import bare

NAMES = st.sampled_from(["description", "title", "examples", "default", "required", "properties", "path"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)
PROSE = {"description": st.just("PROSE"), "title": st.just("PROSE"), "examples": st.just(["PROSE"])}
CHECKS = {
    "type": st.sampled_from(["object", "array", "string", "integer"]),
    "required": st.lists(NAMES, max_size=2, unique=True),
    "const": VALUES,
    "enum": st.lists(VALUES, min_size=1, max_size=2),
    "default": VALUES,
}


def schemas_of(keywords):
    """A few keywords at a time, or hardly any input would be accepted."""
    some = st.sets(st.sampled_from(sorted(keywords)), min_size=1, max_size=2)
    return some.flatmap(lambda own: st.fixed_dictionaries({name: keywords[name] for name in own}, optional=PROSE))


def holding(inner):
    one = dict.fromkeys(["items", "additionalProperties", "not", "contains"], inner)
    several = dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], st.lists(inner, min_size=1, max_size=2))
    named = dict.fromkeys(
        ["properties", "patternProperties", "dependentSchemas"], st.dictionaries(NAMES, inner, max_size=3)
    )
    return schemas_of(one | several | named)


def constants(schema):
    if isinstance(schema, dict):
        yield from [schema["const"]] if "const" in schema else []
        yield from (constant for member in schema.values() for constant in constants(member))
    elif isinstance(schema, list):
        yield from (constant for member in schema for constant in constants(member))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.recursive(schemas_of(CHECKS) | st.booleans(), holding, max_leaves=5), st.lists(VALUES, min_size=4, max_size=4)
)
def test_a_bare_schema_accepts_exactly_the_same_inputs(schema, inputs):
    before = copy.deepcopy(schema)
    short = bare(schema)
    assert schema == before
    assert "PROSE" not in str(short)
    for value in [*inputs, *constants(schema)]:
        assert Draft202012Validator(short).is_valid(value) == Draft202012Validator(schema).is_valid(value)


def test_a_property_or_a_value_named_description_is_not_prose():
    data = {"description": "data"}
    schema = {
        "properties": {"description": {"type": "string", "description": "Prose."}, "kind": {"const": data}},
        "$defs": {"title": {"enum": [data], "default": data, "title": "Prose"}},
        "required": ["description"],
    }
    assert bare(schema) == {
        "properties": {"description": {"type": "string"}, "kind": {"const": data}},
        "$defs": {"title": {"enum": [data]}},
        "required": ["description"],
    }


def test_a_schema_nested_past_the_limit_is_kept_as_it_is_from_there():
    schema = innermost = {"description": "Deep."}
    for _ in range(200):
        schema = {"items": schema, "description": "Prose."}
    short = bare(schema)
    assert "description" not in short
    while "items" in short:
        short = short["items"]
    assert short is innermost


def tool(description, name="tool", **properties):
    return ToolSpec(name, description, {"type": "object", "properties": properties})


FILLER = "There is a great deal more to say about it. " * 3


@pytest.mark.parametrize(
    ("description", "kept"),
    [
        (f"Send a fax, e.g. To a bank. {FILLER}", "Send a fax, e.g. To a bank."),
        (
            f"Send a fax. {FILLER}Use this when the user names a number.",
            "Send a fax. Use this when the user names a number.",
        ),
        (
            f"Keep facts.\n\nHOW: {FILLER}\n\nWHEN: the user states one. {FILLER}",
            "Keep facts. When: the user states one.",
        ),
        (
            f"Split work.\n\nWHEN TO USE:\n- Long reading\n- Parallel jobs\n\n{FILLER}",
            "Split work. When: Long reading, Parallel jobs.",
        ),
        (f"Send a fax. Call it any time one is due. {FILLER}", "Send a fax. Call it any time one is due."),
        (f"Send a fax. {FILLER}Never call this when offline.", "Send a fax."),
        (f"Ask the user when you need a decision (of any kind). {FILLER}", "Ask the user when you need a decision."),
        (f"发送传真。{'还有很多要说的。' * 20}", "发送传真。"),
    ],
)
def test_a_brief_says_what_a_tool_is_for_and_when_to_use_it(description, kept):
    assert brief(tool(description)).description.rstrip(".") == kept.rstrip(".")


@pytest.mark.parametrize("description", ["Tell the time.", "Send a fax. " + "More. " * 6_000], ids=["small", "huge"])
def test_a_tool_stays_whole_if_a_brief_saves_little_or_its_manual_might_be_cut(description):
    assert brief(tool(description)) is None


def test_every_deferred_tool_stays_in_hermess_list_of_them():
    listing = "clock tools (2):\n- alarm: Set an alarm.\n- timer: Count down.\nmail tools (2):\nsend, read"
    short = brief(tool(f"Search 4 tools. {FILLER}\n\nCatalog:\n{listing}", "tool_search")).description
    assert short.endswith("- alarm: Set an alarm.\n- timer: Count down.\nmail tools (2):\nsend, read")


def test_a_manual_has_all_that_the_brief_leaves_out():
    page = {"type": "object", "properties": {"text": {"description": "Plain text.", "examples": ["Hi"]}}}
    whole = tool(
        f"Send a fax. {FILLER}", to={"title": "To", "description": "Digits.", "default": "0"}, pages={"items": page}
    )
    assert Manual.of(whole).body.splitlines() == [
        whole.description.strip(),
        "Parameters:",
        '- to: Digits. Default: "0"',
        "- pages[].text: Plain text. Examples: ['Hi']",
    ]


@pytest.mark.parametrize(
    ("name", "description", "arguments", "may_run"),
    [
        ("session_search", "", {"query": "delete"}, True),
        ("cronjob", "", {"action": "list"}, True),
        ("cronjob", "", {"action": "run"}, False),
        ("cronjob", "", {"action": ["list"]}, False),
        ("memory", "Read and write facts.", {}, False),
        ("browser_console", "Get console output.", {"expression": "form.submit()"}, False),
        ("mcp__jira__jira_get_issue", "Gets an issue.", {"key": "A-1"}, True),
        ("mcp__web__fetch", "Fetch a URL.", {"method": "GET"}, True),
        ("mcp__web__fetch", "Fetch a URL.", {"method": "DELETE"}, False),
        ("mcp__mail__mark_read", "Mark a message as read.", {}, False),
        ("mcp__mail__get_message", "Get a message.", {"mark_as_read": True}, False),
        ("mcp__search__purge", "Search index purge.", {}, False),
        ("mcp__docs__find_and_archive", "Find old pages.", {}, False),
        ("mcp__db__read_query", "Read from the database.", {"query": "DROP TABLE users"}, False),
        ("mcp__db__drop_view", "Drop a view.", {}, False),
        ("mcp__docs__get_page", "Get a page.", {"savePath": "page.html"}, False),
        ("frobnicate", "", {}, False),
    ],
)
def test_only_a_call_that_is_sure_to_change_nothing_may_run_on_a_brief(name, description, arguments, may_run):
    assert changes_nothing(tool(description, name), arguments) is may_run


def test_an_empty_list_of_required_arguments_stays_since_kimi_refuses_a_schema_without_it():
    from agent.moonshot_schema import sanitize_moonshot_tool_parameters as for_kimi

    short = bare(for_kimi({"type": "object", "properties": {"to": {"type": "object", "description": "Who."}}}))
    assert for_kimi(short) == short


@pytest.mark.parametrize(
    ("member", "stays"),
    [({"items": {"type": "string"}}, False), ({"items": [{"type": "string"}]}, True), ({"$ref": "#"}, True)],
)
def test_the_dialect_is_named_only_where_it_decides_what_is_accepted(member, stays):
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"to": member}}
    assert ("$schema" in brief(ToolSpec("fax", f"Send a fax. {FILLER}", schema)).parameters) is stays
