from unittest.mock import Mock

import pytest

from hermes_switchyard_workflows.agent_runs import RunError
from hermes_switchyard_workflows.runner import Failure, Run


class Script:
    """Stands in for Hermes: gives the replies in order, and keeps what it was asked."""

    def __init__(self, replies):
        self.replies, self.asked, self.allowed, self.open = iter(replies), [], [], 0

    def __call__(self, runtime):
        self.model = runtime.model or "default"
        self.open += 1
        return self

    def ask(self, message, system_prompt, seconds):
        self.asked.append(message)
        self.allowed.append(seconds)
        if isinstance(reply := next(self.replies), BaseException):
            raise reply
        return reply

    def close(self):
        self.open -= 1


@pytest.fixture
def run(loaded):
    def run(text, *replies, **inputs):
        script = Script(replies)
        attempt = Run(loaded(text), inputs, script, Mock())
        result = attempt.finish()
        assert script.open == 0
        return result, script, attempt.outputs

    return run


REVIEW = """
workflow: {limits: {max_iterations: 4}}
agents:
  - name: writer
    prompt: "Write.{% if critic is defined %} Scored {{ critic.output.score }}.{% endif %}"
    routes: [{to: critic}]
  - name: critic
    model: strict
    prompt: "Score: {{ writer.output.text }}"
    output: {score: {type: number}}
    routes: [{to: $end, when: "WHEN"}, {to: writer}]
"""


@pytest.mark.parametrize(
    "when",
    [
        "{{ output.score > 7 }}",
        "{{ critic.output.score > 7 }}",
        "score > 7",
        "{{ context.iteration == 4 }}",
        "{% if score > 7 %}yes{% else %}no{% endif %}",
    ],
)
def test_a_loop_runs_until_its_condition_holds(run, when):
    result, script, _ = run(REVIEW.replace("WHEN", when), "draft", '{"score": 3}', "better", '{"score": 9}')
    assert result == {"writer": {"text": "better"}, "critic": {"score": 9}}
    assert [script.asked[0], script.asked[2]] == ["Write.", "Write. Scored 3."]


def test_a_loop_that_never_ends_stops_at_the_limit(run):
    result, script, outputs = run(REVIEW.replace("WHEN", "false"), *["draft", '{"score": 3}'] * 9)
    assert (result.code, result.step, len(script.asked)) == ("iteration_limit", "writer", 4)
    assert set(outputs) == {"writer", "critic"}


def test_a_bad_reply_is_repaired_with_what_was_wrong(run):
    result, script, _ = run(REVIEW.replace("WHEN", "true"), "draft", '{"score": "high"}', '{"score": 9}')
    assert result["critic"] == {"score": 9}
    assert "'high' is not of type 'number'" in script.asked[2]


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        (["no"] * 4, "invalid_output"),
        ([TimeoutError()], "timeout"),
        ([RunError("hermes_failed", "HTTP 500")], "hermes_failed"),
        ([KeyboardInterrupt()], "interrupted"),
    ],
)
def test_a_failure_names_the_step_and_model_and_keeps_finished_outputs(run, replies, code):
    result, script, outputs = run(REVIEW.replace("WHEN", "true"), "draft", *replies)
    assert (result.code, result.step, result.model) == (code, "critic", "strict")
    assert outputs == {"writer": {"text": "draft"}}
    assert len(script.asked) == 1 + len(replies)


def test_a_step_with_no_matching_route_fails_after_keeping_its_output(run):
    result, _, outputs = run("workflow: {}\nagents: [{name: a, prompt: x, routes: [{to: a, when: false}]}]", "hi")
    assert (result.code, outputs) == ("no_route", {"a": {"text": "hi"}})


@pytest.mark.parametrize(("step", "whole"), [(5, 500), (500, 5)])
def test_a_step_and_its_repairs_share_the_earlier_deadline(run, step, whole):
    _, script, _ = run(
        f"""
        workflow: {{runtime: {{max_session_seconds: {step}}}, limits: {{timeout_seconds: {whole}}}}}
        agents: [{{name: a, prompt: x, output: {{n: {{type: number}}}}}}]
        """,
        "no",
        '{"n": 1}',
    )
    assert 5 >= script.allowed[0] >= script.allowed[1]


def test_the_workflows_output_keeps_json_types_and_leaves_text_as_text(run):
    result, _, _ = run(
        """
        workflow: {entry_point: b}
        agents:
          - {name: a, prompt: never}
          - {name: b, prompt: x, output: {items: {type: array}, code: {type: string}}}
        output:
          items: "{{ b.output.items }}"
          mapped: "{{ b.output.items | map('string') }}"
          code: "{{ b.output.code }}"
          constant: "{{ 1 + 2 }}"
          sentence: "{{ b.output.items | length }} items"
          branch: "{% if a is defined %}a{% else %}{{ b.output.items[0] }}{% endif %}"
          encoded: "{{ b.output.items | json(indent=None) }}"
        """,
        '{"items": [1, 2], "code": "42"}',
    )
    assert result == {
        "items": [1, 2],
        "mapped": ["1", "2"],
        "code": "42",
        "constant": 3,
        "sentence": "2 items",
        "branch": 1,
        "encoded": "[1, 2]",
    }


def test_inputs_and_replies_are_never_run_as_templates(run):
    _, script, _ = run(
        """
        workflow: {}
        agents:
          - {name: a, prompt: "{{ workflow.input.q }}", routes: [{to: b}]}
          - {name: b, prompt: "{{ a.output.text }}"}
        """,
        "{% raw <b>",
        "ok",
        q="{{ 7 * 7 }} ${HOME}",
    )
    assert script.asked == ["{{ 7 * 7 }} ${HOME}", "{% raw <b>"]


@pytest.mark.parametrize(
    "template",
    [
        "{{ ''.__class__ }}",
        "{{ workflow.input.update(q=1) }}",
        "{% include 'flow.yaml' %}",
        "{{ 1 / 0 }}",
        "{% if true %}{{ a.output.text }}{% endif %}",
    ],
)
@pytest.mark.parametrize("place", ["prompt", "output"])
def test_a_template_cannot_leave_the_sandbox_or_use_what_is_missing(run, template, place):
    prompt, output = (template, "x") if place == "prompt" else ("x", template)
    result, _, _ = run(
        f"""
        workflow: {{}}
        agents: [{{name: first, prompt: "{prompt}"}}, {{name: a, prompt: x}}]
        output: {{x: "{output}"}}
        """,
        "ok",
    )
    assert isinstance(result, Failure)
    assert result.code == "template_failed"
