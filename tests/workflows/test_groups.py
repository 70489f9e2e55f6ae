"""Parallel and for-each groups, `set` steps and context modes."""

import threading
from unittest.mock import Mock

import pytest

from hermes_switchyard_workflows.agent_runs import RunError
from hermes_switchyard_workflows.problems import WorkflowError
from hermes_switchyard_workflows.references import References
from hermes_switchyard_workflows.runner import Run


class Echo:
    """Stands in for a conversation: it repeats the prompt, unless that says to fail or to hang."""

    model = "stand-in"

    def __init__(self, before_reply):
        self._stopped, self._before_reply = threading.Event(), before_reply

    def ask(self, message, system_prompt, seconds):
        self._before_reply(message)
        if "fail" in message:
            raise RunError("hermes_failed", "HTTP 500")
        if "hang" in message:
            raise RunError("stopped", "") if self._stopped.wait(seconds or 60) else TimeoutError
        return message

    def stop(self):
        self._stopped.set()

    def close(self):
        pass


@pytest.fixture
def run(loaded):
    def run(text, before_reply=lambda message: None, **inputs):
        attempt = Run(loaded(text), inputs, lambda runtime: Echo(before_reply), Mock())
        return attempt.finish(), attempt.outputs

    return run


EACH = """
workflow: {entry_point: each, HEADER}
agents: [{name: after, prompt: "{{ each.outputs | map(attribute='text') | join(',') }} {{ each.errors | list }}"}]
for_each:
  - name: each
    type: for_each
    source: workflow.input.items
    as: item
    OPTION
    agent: {prompt: "{{ _index }}{{ item }}"}
    routes: [{to: after}]
"""


def each(option="", header=""):
    return EACH.replace("OPTION", option).replace("HEADER", header)


def test_items_run_side_by_side_but_no_more_at_once_than_allowed(run):
    together, threads = threading.Barrier(3, timeout=20), set()

    def meet(message):
        if "," not in message:
            threads.add(threading.current_thread())
            together.wait()

    result, _ = run(each("max_concurrent: 3"), meet, items=list("abcdef"))
    assert (result["after"]["text"], len(threads)) == ("0a,1b,2c,3d,4e,5f []", 3)


def test_an_empty_list_runs_nothing_and_carries_on(run):
    assert run(each(), items=[])[0]["each"] == {"outputs": [], "errors": {}, "count": 0}


def test_continue_on_error_carries_on_unless_every_branch_failed(run):
    flow = each("failure_mode: continue_on_error")
    result, _ = run(flow, items=["a", "fail", "c"])
    assert result["after"]["text"] == "0a,2c ['1']"
    assert result["each"]["errors"]["1"] == {
        "error": "hermes_failed",
        "message": "HTTP 500",
        "index": 1,
        "item": "fail",
        "key": "1",
    }
    assert run(flow, items=["fail", "fail"])[0].code == "hermes_failed"


def test_all_or_nothing_finishes_every_branch_and_then_fails(run):
    failure, outputs = run(each("failure_mode: all_or_nothing\n    max_concurrent: 1"), items=["fail", "b", "fail"])
    assert (failure.step, failure.reason) == ("each", "`each[0]`: HTTP 500 (and 1 more: see `errors`)")
    assert outputs["each"]["outputs"] == [{"text": "1b"}]


def test_fail_fast_stops_the_others_and_keeps_what_had_finished(run):
    failure, outputs = run(each("max_concurrent: 2"), items=["hang", "b", "fail", "hang", "hang"])
    assert failure.reason == "`each[2]`: HTTP 500"
    assert (outputs["each"]["outputs"], list(outputs["each"]["errors"])) == ([{"text": "1b"}], ["2"])


def test_the_runs_timeout_ends_it_whatever_the_failure_mode(run):
    flow = each("failure_mode: continue_on_error", "limits: {timeout_seconds: 0.3}")
    failure, outputs = run(flow, items=["hang", "b"])
    assert (failure.code, outputs["each"]["outputs"], "after" in outputs) == ("timeout", [{"text": "1b"}], False)


@pytest.mark.parametrize(("items", "words"), [("abc", "is not a list"), (["a"] * 1_001, "at most 1,000")])
def test_a_source_that_cannot_run_is_named(run, items, words):
    failure, _ = run(each(), items=items)
    assert (failure.code, words in failure.reason) == ("invalid_source", True)


def test_key_by_names_the_outputs_and_loses_none(run):
    group = "{name: g, source: workflow.input.x, as: row, key_by: row.id, agent: {prompt: '{{ _key }}'}}"
    flow = f"workflow: {{}}\nfor_each: [{group}]"
    assert run(flow, x=[{"id": "k"}, {}])[0]["g"]["outputs"] == {"k": {"text": "k"}, "1": {"text": "1"}}
    assert run(flow, x=[{"id": "k"}] * 2)[0].code == "invalid_source"


def test_only_a_limit_in_the_file_counts_branches(run):
    assert "after" in run(each(), items=["a"] * 30)[0]
    assert run(each(header="limits: {max_iterations: 5}"), items=["a"] * 5)[0].code == "iteration_limit"


PANEL = """
workflow: {context: {mode: MODE}}
agents:
  - {name: brief, type: set, values: {topic: "{{ workflow.input.q | upper }}", n: "2"}, routes: [{to: panel}]}
  - {name: pro, input: [brief.output.topic], prompt: "for {{ brief.output.topic }}"}
  - {name: con, input: [brief.topic], prompt: "against {{ brief.output.topic }}"}
  - name: judge
    input: [panel.outputs.pro, "verdict.output?"]
    prompt: PROMPT
    routes: [{to: verdict}]
  - {name: verdict, type: set, input: [judge.output.text], value: "{{ judge.output.text }}"}
parallel:
  - {name: panel, agents: [pro, con], routes: [{to: judge, when: "panel.outputs | length == 2"}, {to: $end}]}
"""
SEEN = """"{{ panel.outputs | list }} {{ brief is defined }} {{ workflow.input | list }}" """


def panel(mode, prompt=SEEN):
    return PANEL.replace("MODE", mode).replace("PROMPT", prompt)


@pytest.mark.parametrize(
    ("mode", "seen"),
    [
        ("accumulate", "['pro', 'con'] True ['q']"),
        ("last_only", "['pro', 'con'] False ['q']"),
        ("explicit", "['pro'] False []"),
    ],
)
def test_the_context_mode_decides_what_an_agent_sees(run, mode, seen):
    result, _ = run(panel(mode), q="tea")
    assert result["brief"] == {"topic": "TEA", "n": 2}
    assert result["panel"]["outputs"] == {"pro": {"text": "for TEA"}, "con": {"text": "against TEA"}}
    assert result["verdict"] == seen


@pytest.mark.parametrize(
    ("mode", "reference", "words"),
    [
        ("explicit", "panel.outputs.con.text", "is not in the `input` of `judge`"),
        ("last_only", "brief.output.topic", "`brief` never runs directly before `judge`"),
        ("accumulate", "verdict.output", "`verdict` never runs before `judge`"),
        ("accumulate", "pro.output.text", "its result is `panel.outputs.pro`"),
    ],
)
def test_a_name_that_will_not_be_there_is_refused_before_any_model_runs(loaded, mode, reference, words):
    with pytest.raises(WorkflowError) as caught:
        loaded(panel(mode, f'"{{{{ {reference} }}}}"'))
    [problem] = caught.value.problems
    assert (problem.line, words in problem.message) == (8, True)


def test_a_step_that_may_be_skipped_is_pointed_out_unless_the_template_allows_for_it(loaded, run):
    flow = panel("accumulate") + "output: {said: '{{ verdict.outputGUARD }}'}"
    [warning] = References(loaded(flow.replace("GUARD", ""))).warnings
    assert (warning.line, "`verdict` may not run before" in warning.message) == (13, True)
    guarded = flow.replace("GUARD", '.text | default("nothing")').replace("== 2", "== 3")
    assert References(loaded(guarded)).warnings == []
    assert run(guarded, q="tea")[0] == {"said": "nothing"}


@pytest.mark.parametrize(
    ("step", "given", "value"),
    [
        ("value: '{{ workflow.input.x }}'", "42", 42),
        ("value: '{{ workflow.input.x }}'", '["a", 1]', ["a", 1]),
        ("value: '{{ workflow.input.x }}'", "Note: see below # now", "Note: see below # now"),
        ("value: '{{ workflow.input.x }}'", "2027-01-02", "2027-01-02"),
        ("value: '{{ workflow.input.x }}'", "", ""),
        ("value: '{{ workflow.input.x }}'", "42\n# Why", "42\n# Why"),
        ("value: '{{ workflow.input.x > \"a\" }}'", "b", True),
        ("value: '{{ workflow.input.x }}', output_type: string", "42", "42"),
        ("value: '{{ workflow.input.x }}', output_type: boolean", "Yes", True),
    ],
)
def test_a_set_step_gives_a_typed_value(run, step, given, value):
    assert run(f"workflow: {{}}\nagents: [{{name: a, type: set, {step}}}]", x=given)[0] == {"a": value}


def test_a_value_of_the_wrong_type_fails_with_its_line(run):
    failure, _ = run("workflow: {}\nagents: [{name: a, type: set, value: many, output_type: integer}]")
    assert (failure.code, failure.reason) == ("template_failed", "the value on line 2 is not of `output_type` integer")
