from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from hermes_switchyard_workflows.inputs import bind
from hermes_switchyard_workflows.problems import WorkflowError
from hermes_switchyard_workflows.references import References
from hermes_switchyard_workflows.workflow import Runtime

EXAMPLE = (Path(__file__).parents[2] / "examples/workflows/triage.yaml").read_text(encoding="utf-8")
HEAD = "workflow: {name: t}\nagents:\n  - name: a\n    prompt: hi\n"
ONE_AGENT = "agents: [{name: a, prompt: hi}]\n"


def problems(call, *args):
    with pytest.raises(WorkflowError) as caught:
        call(*args)
    return caught.value.problems


def with_runtime(text):
    return f"workflow:\n  runtime:\n    {text}\n{ONE_AGENT}"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEAD + "hooks: []", 5, "unknown key `hooks`"),
        (HEAD + "parallel: [{name: g, agents: [a, b]}]", 5, "unknown agent `b`"),
        (HEAD + "    routes: [{to: g}]\nparallel: [{name: g, agents: [a]}]", 5, "cannot have routes"),
        (HEAD + "for_each: [{name: g, source: a.output.text, as: output, agent: {prompt: x}}]", 5, "already taken"),
        (HEAD + "for_each: [{name: g, source: a.output.txt, as: x, agent: {prompt: x}}]", 5, "did you mean `text`?"),
        (HEAD + "for_each: [{name: g, source: a, as: x, agent: {prompt: x}}]", 5, "with dots"),
        (HEAD + "  - {name: b, type: set}", 5, "either `value`"),
        (HEAD + "  - {name: b, type: set, value: x, prompt: y}", 5, "unknown key `prompt`"),
        (HEAD + "    input: [b.output]", 5, "unknown name `b`"),
        ("workflow: {context: {max_tokens: 9}}\n" + ONE_AGENT, 1, "unknown key `max_tokens`"),
        ("workflow: {}", 1, "there is no step"),
        (HEAD + "    retry: {max_attempts: 2}", 5, "unknown key `retry`"),
        (HEAD + "    modle: x", 5, "did you mean `model`?"),
        (HEAD + "  - name: b\n    type: script\n    command: ls", 6, "step type `script`"),
        (HEAD + "    tools: [web]", 5, "hermes_toolsets"),
        (HEAD + "    routes:\n      - to: $end\n        on_error: true", 7, "unknown key `on_error`"),
        (HEAD + "    routes:\n      - to: nobody", 6, "unknown agent `nobody`"),
        (HEAD + "    routes:\n      - to: a\n        when: '{{ text }} == 1'", 7, "whole condition"),
        (HEAD + "    routes:\n      - to: a\n        when: {{ text }}", 7, "in quotes"),
        (HEAD + "    routes:\n      - to: a\n        when: output.scor > 1", 7, "unknown name `scor`"),
        (HEAD + "    output:\n      x: {type: text}", 6, "cannot be `text`"),
        (HEAD + "    output:\n      x: {type: string, pattern: '('}", 6, "regex"),
        (HEAD + "    max_agent_iterations: many", 5, "must be a whole number"),
        (HEAD + "    prompt: again", 5, "`prompt` is given twice"),
        (HEAD + "    system_prompt: !file system.md", 5, "`!file` is not supported"),
        (HEAD + "    system_prompt: '{{ oops'", 5, "invalid template"),
        (HEAD + "    system_prompt: '{{ 1 | shout }}'", 5, "shout"),
        (HEAD + "  - {name: a, prompt: again}", 5, "`a` is already taken"),
        (HEAD + "  - {name: workflow, prompt: x}", 5, "`workflow` is already taken"),
        (HEAD + "  - {name: b}", 5, "'prompt' is a required property"),
        (HEAD + "output:\n  x: '{{ b.output.text }}'", 6, "unknown name `b`"),
        (HEAD + "\tmodel: x", 5, "invalid YAML"),
        (with_runtime("mcp_servers: {}"), 3, "`mcp_servers` is not supported"),
        (with_runtime("provider: copilot"), 3, "`copilot`"),
        (with_runtime("provider: {name: hermes, hermes_toolsets: [web, fiel]}"), 3, "unknown toolset `fiel`"),
        (with_runtime("provider: {name: hermes, api_key: '${KEY}'}"), 3, "`KEY` is not set"),
        (with_runtime("provider: {name: hermes, base_url: 'localhost:1'}"), 3, "must start with http"),
        ("workflow: {entry_point: b}\n" + ONE_AGENT, 1, "unknown agent `b`"),
        ("- a list", 1, "the file must be a mapping"),
        ("# nothing", 0, "is empty"),
        (b"workflow: {name: caf\xe9}", 0, "invalid YAML"),
    ],
)
def test_a_fault_is_refused_by_name_with_its_line(loaded, text, line, words):
    [problem] = problems(loaded, text)
    assert words in problem.message
    assert problem.line == line


def test_all_unsupported_keys_are_reported_together(loaded):
    found = problems(loaded, HEAD + "    retry: 1\n    dialog: 1\nhooks: []")
    assert [problem.line for problem in found] == [5, 6, 7]


@pytest.mark.parametrize(
    "provider",
    [
        "{name: hermes, api_key: [hunter2hunter2]}",
        "{name: hermes, api_key: hunter2hunter2, api_key: hunter2hunter2}",
        "{name: hermes, api_key: 'hunter2hunter2}",
        "[{name: hermes, api_key: hunter2hunter2}]",
    ],
)
def test_a_key_written_in_the_file_is_not_quoted_in_errors(loaded, provider):
    assert "hunter2" not in str(problems(loaded, with_runtime(f"provider: {provider}")))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: " + "[" * 2000 + "]" * 2000, "nested"),
        ("a: &a [*a]", "nested"),
        ("k0: &k0 [1]\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(30)), "values"),
        ("#" * 1_000_001, "larger"),
    ],
    ids=["deep", "circular", "aliases", "long"],
)
def test_files_beyond_the_limits_are_refused(loaded, text, words):
    assert words in problems(loaded, text)[0].message


@pytest.mark.parametrize("saved", [EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"), EXAMPLE.encode("utf-16")])
def test_files_saved_on_windows_give_the_same_prompts(loaded, saved):
    scope = {"workflow": {"input": {"message": "é"}}}
    prompts = [loaded(text).steps["sorter"].prompt.text(scope) for text in (EXAMPLE, saved)]
    assert prompts == ["Is this support message a bug report or a question?\n\né"] * 2


def test_an_agents_settings_override_the_runtimes(loaded):
    workflow = loaded(
        """
        workflow:
          runtime:
            provider: {name: hermes, base_url: "${URL:-http://localhost/v1}", api_key: "${KEY}", hermes_toolsets: [web]}
            default_model: big
            default_reasoning_effort: high
            max_agent_iterations: 25
            temperature: 0
        agents:
          - &plain {name: plain, prompt: "echo ${KEY}"}
          - {<<: *plain, name: light, model: small, max_agent_iterations: 2, tools: [], reasoning: {effort: low}}
        """,
        KEY="secret",
    )
    shared = {"base_url": "http://localhost/v1", "api_key": "secret", "temperature": 0}
    plain, light = workflow.steps.values()
    assert plain.runtime == Runtime(model="big", toolsets=["web"], effort="high", max_iterations=25, **shared)
    assert light.runtime == Runtime(model="small", toolsets=[], effort="low", max_iterations=2, **shared)
    assert plain.prompt.text({}) == "echo ${KEY}"
    assert "secret" not in repr(workflow)
    assert References(workflow).warnings == [(0, "no route leads to `light`, so it never runs")]


def test_a_minimal_file_leaves_everything_to_hermes(loaded):
    workflow = loaded(with_runtime("provider: hermes"))
    assert workflow.entry_point == "a"
    assert workflow.steps["a"].runtime == Runtime(toolsets=None, max_iterations=None)


DECLARED = (
    """
workflow:
  input:
    code: {type: string}
    count: {type: number, default: 2}
    strict: {type: boolean, required: false}
    day: {default: 2026-01-31}
"""
    + ONE_AGENT
)


def test_declared_inputs_get_their_types_and_defaults(loaded):
    workflow = loaded(DECLARED)
    assert bind(workflow, {"code": "007"}) == {
        "code": "007",
        "count": 2,
        "strict": False,
        "day": "2026-01-31",
    }
    given = bind(workflow, {"code": "", "count": "1.5", "strict": "True"})
    assert (given["code"], given["count"], given["strict"]) == ("", 1.5, True)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "--input code=VALUE"),
        ({"code": "x", "cuont": "1"}, "did you mean `count`?"),
        ({"code": "x", "count": "NaN"}, "`count` must be a JSON number"),
    ],
)
def test_inputs_that_do_not_match_their_declarations_are_named(loaded, given, words):
    assert words in problems(bind, loaded(DECLARED), given)[0].message


def test_an_undeclared_input_is_needed_only_where_it_is_sure_to_be_used(loaded):
    prompt = "{{ workflow.input.a.strip() }} {{ workflow.input.b | default('') }}"
    workflow = loaded(HEAD + f'  - {{name: later, prompt: "{prompt}"}}')
    assert bind(workflow, {"a": "1", "extra": "true"}) == {"a": "1", "extra": "true"}
    assert problems(bind, workflow, {}) == [(5, "the input `a` is needed: pass --input a=VALUE")]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(derandomize=True, max_examples=120, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data(), st.sampled_from([None, True, 0, 1.5, "", "x", "{{", [], [1], [{}], {}, {1: 2}, {"type": []}]))
def test_any_wrong_value_is_a_problem_and_never_a_crash(loaded, tmp_path, data, wrong):
    yaml = YAML(typ="safe")
    document = yaml.load(EXAMPLE)
    parent, key = data.draw(st.sampled_from(list(places(document))))
    parent[key] = wrong
    yaml.dump(document, tmp_path / "changed.yaml")
    with suppress(WorkflowError):
        assert loaded((tmp_path / "changed.yaml").read_bytes()).steps
