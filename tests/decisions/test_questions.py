import json
import re
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard import MAX_REQUEST_BYTES, Noul, VerificationPassed, hookimpl
from hermes_switchyard.testing.planted import planted_secrets
from hermes_switchyard_decisions.asking import MAX_BATCH, batches

NOUL = {"type": "noul", "instructions": "Is it?"}
ASKED = {"state": "The build is green", "instructions": "Judge it"}
MODELS = [{"id": "a", "description": "Small", "approved": True, "cost": 1}]
CARDS = [{"session_id": "a", "snippet": "one"}, {"session_id": "b", "snippet": "two"}]
GOOD = {
    "jev_assess": {"state": "s", "questions": {"q": NOUL}},
    "jev_decide": {**ASKED, "choices": ["a", "b"]},
    "jev_rank": {**ASKED, "items": {"a": "A", "b": "B"}},
    "jev_verify": ASKED,
    "jev_model_route": {"task": "t", "candidates": MODELS},
}


def assess(**question):
    return {"state": "s", "questions": {"q": question}}


def nouls(count):
    return {"state": "s", "questions": {f"q{number}": NOUL for number in range(count)}}


def test_every_kind_of_question_is_answered_in_one_request(host, jev):
    jev.answers = {"team": "billing", "bare": "b", "impact": 2, "bug": 0.9, "sides": 0.1}
    questions = {
        "team": {"type": "choice", "instructions": "Who?", "criteria": {"app": "Bugs", "billing": None}},
        "bare": {"type": "choice", "instructions": {"goal": "Pick"}, "criteria": ["a", "b"]},
        "impact": {"type": "score", "instructions": "How bad?", "criteria": ["low", "mid", "high"]},
        "bug": NOUL,
        "sides": {**NOUL, "criteria": {"true": "It is", "false": "It is not"}},
    }
    result = host.call_tool("jev_assess", {"state": {"n": [1]}, "questions": questions, "contract": "v1"})

    answers = result["answers"]
    assert (answers["team"]["choice"], answers["bare"]["choice"]) == ("billing", "b")
    assert answers["impact"]["legend"] == {"0": "low", "1": "mid", "2": "high"}
    assert answers["impact"]["probabilities"]["2"] == 0.96
    assert (answers["bug"], answers["sides"]["noul"]) == ({"type": "noul", "noul": 0.9}, 0.1)
    [request] = jev.requests
    assert request["state"] == {"n": [1]}
    assert request["questions"] == {**questions, "bare": {**questions["bare"], "criteria": {"a": None, "b": None}}}


def test_a_noul_may_describe_only_one_side(host, jev):
    result = host.call_tool("jev_assess", {"state": "s", "questions": {"q": {**NOUL, "criteria": {"true": "It is"}}}})
    assert jev.requests[0]["questions"]["q"]["criteria"] == {"true": "It is", "false": None}
    assert result["total_usage"] == result["usage"]


@pytest.mark.parametrize("tool", GOOD)
def test_a_result_names_its_receipt_and_the_model_that_gave_it(host, tool):
    result = host.call_tool(tool, GOOD[tool])
    [receipt] = host.receipts("decisions")
    assert (result["receipt_id"], result["tier"], result["model"]) == (receipt.id, "jev", "jev-stand-in")
    assert "green" not in repr(receipt)


def test_a_large_batch_is_split_and_sent_at_the_same_time(host, jev):
    together = threading.Barrier(3, timeout=20)

    def decide(state, name, question):
        if int(name[1:]) % MAX_BATCH == 0:
            together.wait()
        return int(name[1:]) / 1000

    jev.decide = decide
    result = host.call_tool("jev_assess", nouls(600))
    assert [answer["noul"] for answer in result["answers"].values()] == [number / 1000 for number in range(600)]
    assert result["request_count"] == 3
    assert result["usage"]["input_tokens"] == sum(len(raw) // 4 for raw in jev.raw_requests)


def test_answers_already_paid_for_come_back_with_the_error(host, jev):
    jev.answers = {"q300": {"type": "noul", "noul": 7}}
    result = host.call_tool("jev_assess", nouls(301))
    assert result["error"]["code"] == "invalid_response"
    assert (len(result["answers"]), result["partial_accounting"]["request_count"]) == (300, 2)


def test_no_more_batches_are_sent_once_one_has_failed(host, jev):
    jev.fault = 500
    assert host.call_tool("jev_assess", nouls(20 * MAX_BATCH))["error"]["code"] == "execution_failed"
    assert len(jev.requests) <= 8


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 20_000), st.lists(st.integers(1, 3_000), min_size=1, max_size=60), st.sampled_from('a"é漢'))
def test_batches_keep_every_question_in_order_and_fit_a_request(state_size, sizes, char):
    state = char * state_size
    questions = {f"q{number}": Noul(char * size) for number, size in enumerate(sizes)}
    split = batches(state, questions)
    assert [name for batch in split for name in batch] == list(questions)
    for batch in split:
        wire = {name: {"type": "noul", "instructions": noul.instructions} for name, noul in batch.items()}
        assert len(json.dumps({"state": state, "questions": wire}, ensure_ascii=False).encode()) <= MAX_REQUEST_BYTES


def test_a_decision_sends_each_choices_criteria(host, jev):
    jev.decide = lambda *_: "wait"
    result = host.call_tool("jev_decide", {**ASKED, "choices": ["ship", "wait"], "criteria": {"ship": "Ready"}})
    assert (result["value"], result["probabilities"]) == ("wait", {"ship": 0.04, "wait": 0.96})
    assert jev.requests[0]["questions"]["choices"]["criteria"] == {"ship": "Ready", "wait": None}


def test_a_ranking_holds_every_item_best_first(host, jev):
    jev.decide = lambda *_: {"type": "choice", "choice": "d", "probabilities": {"a": 0, "b": 0.3, "c": 0, "d": 0.7}}
    result = host.call_tool("jev_rank", {**ASKED, "items": dict.fromkeys("abcd", "text")})
    assert [tuple(item.values()) for item in result["ranking"]] == [("d", 0.7), ("b", 0.3), ("a", 0), ("c", 0)]


@pytest.mark.parametrize("verdict", ["PASS", "RETRY", "REPLAN", "ESCALATE"])
def test_only_a_pass_is_announced(switchyard, jev, verdict):
    heard = []

    @hookimpl
    def on_event(event):
        heard.append(event)

    host = switchyard(["decisions"], jev=jev, modules={"listener": SimpleNamespace(on_event=on_event)})
    jev.decide = lambda *_: verdict
    assert host.call_tool("jev_verify", ASKED)["value"] == verdict
    passed = VerificationPassed(host.kit("decisions").conversation("session"))
    assert heard == ([passed] if verdict == "PASS" else [])


@pytest.mark.parametrize(
    ("tool", "args", "field"),
    [
        ("jev_assess", {"questions": {"q": NOUL}}, "state"),
        ("jev_assess", {**nouls(1), "state": 7}, "state"),
        ("jev_assess", {**nouls(1), "state": "x " * 50_000}, "state"),
        ("jev_assess", nouls(0), "questions"),
        ("jev_assess", nouls(16_321), "questions"),
        ("jev_assess", {**nouls(1000), "state": "x " * 47_500}, "questions"),
        ("jev_assess", assess(type="essay", instructions="?"), "questions.q.type"),
        ("jev_assess", assess(type="noul", instructions="x " * 50_000), "`q`"),
        ("jev_assess", assess(type="choice", instructions="?"), "criteria"),
        ("jev_assess", assess(type="choice", instructions="?", criteria={}), "questions.q.criteria"),
        ("jev_assess", assess(type="score", instructions="?", criteria=["one"]), "questions.q.criteria"),
        ("jev_assess", assess(**NOUL, criteria={"yes": "y"}), "questions.q.criteria"),
        ("jev_decide", {**ASKED, "choices": ["a"]}, "choices"),
        ("jev_decide", {**ASKED, "choices": ["a", "a"]}, "choices"),
        ("jev_decide", {**ASKED, "choices": ["a", "b"], "criteria": {"c": "C"}}, "criteria"),
        ("jev_rank", {**ASKED, "items": ["a", "b"]}, "items"),
        ("jev_verify", {"state": "s"}, "instructions"),
        ("jev_verify", {**ASKED, "deadline_seconds": 601}, "deadline_seconds"),
        ("jev_model_route", {"task": "t", "candidates": MODELS * 2}, "candidates"),
        ("jev_model_route", {"task": "t", "candidates": [{**MODELS[0], "cost": "1"}]}, "candidates[0].cost"),
        ("jev_model_route", {**GOOD["jev_model_route"], "requirements": {"budgte": 1}}, "budgte"),
        ("jev_model_route_approved", {}, "task"),
        ("jev_session_search_rerank", {"query": "q", "candidates": CARDS * 17}, "candidates"),
        ("jev_session_search_rerank", {"query": " "}, "query"),
        ("jev_stats", {"section": "everything"}, "section"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_are_named_before_any_request(host, jev, tool, args, field):
    result = host.call_tool(tool, args)
    assert (result["status"], result["error"]["code"]) == ("error", "invalid_request")
    assert field in result["error"]["reason"]
    assert not jev.requests


@pytest.mark.parametrize("tool", GOOD)
@pytest.mark.parametrize(
    ("fault", "code"), [(500, "execution_failed"), ("hang", "execution_failed"), ("nonsense", "invalid_response")]
)
def test_a_failing_jev_gives_an_error_and_never_a_guess(host, jev, tool, fault, code):
    jev.fault = fault
    result = host.call_tool(tool, {**GOOD[tool], "deadline_seconds": 0.2 if fault == "hang" else 60})
    assert (result["status"], result["error"]["code"]) == ("error", code)


@pytest.mark.parametrize(("setting", "argument"), [(True, False), (False, True)])
def test_a_call_can_withhold_consent_but_not_grant_it(switchyard, jev, setting, argument):
    host = switchyard(["decisions"], {"public_or_sanitized_data_ack": setting}, jev=jev)
    for tool, args in GOOD.items():
        result = host.call_tool(tool, {**args, "public_or_sanitized_data_ack": argument})
        assert result["error"]["code"] == "ack_required"
    assert not jev.requests


def test_a_marked_turn_keeps_its_tool_calls_on_the_device(host, jev):
    host.turn("COMPANY CONFIDENTIAL: check the merger plan")
    assert host.call_tool("jev_verify", ASKED)["error"]["reason"] == "restricted_marking"
    assert not jev.requests


def test_no_tool_lets_a_secret_out_from_any_argument(host, jev):
    for secret in planted_secrets()[::4]:
        text = secret.text
        asked = {"state": {"log": [text]}, "instructions": text}
        choice = {"type": "choice", "instructions": text, "criteria": {text: text, "other": None}}
        calls = {
            "jev_assess": {"state": text, "questions": {text: choice}},
            "jev_decide": {**asked, "choices": [text, "other"]},
            "jev_rank": {**asked, "items": {"a": text, text: "b"}},
            "jev_verify": asked,
            "jev_model_route": {"task": text, "candidates": [{**MODELS[0], "description": text}]},
            "jev_session_search_rerank": {"query": text, "candidates": [{**card, "snippet": text} for card in CARDS]},
        }
        results = {tool: host.call_tool(tool, args) for tool, args in calls.items()}
        assert {result["tier"] for result in results.values()} == {"jev"}
        assert results["jev_decide"]["value"] == text
        assert not secret.shows_in(b"".join(jev.raw_requests).decode())


def test_only_tools_that_work_on_the_device_are_offered_without_a_key(switchyard):
    assert set(switchyard(["decisions"]).visible_tools()) == {"jev_session_search_rerank", "jev_stats"}


def test_each_description_makes_its_point_in_60_characters(host):
    tools = host.visible_tools()
    assert len(tools) == 8
    assert all("." in schema["description"][:60] for schema in tools.values())


def test_the_skill_covers_every_tool_and_its_example_works(host):
    skill = host.ctx.skills["decisions"][0].read_text(encoding="utf-8")
    assert set(re.findall(r"`(jev_\w+)`", skill)) == set(host.visible_tools())
    example = json.loads(re.search(r"```json\n(.*?)```", skill, re.DOTALL)[1])
    assert host.call_tool("jev_assess", example)["answers"].keys() == example["questions"].keys()


def test_the_caller_is_told_which_words_jev_did_not_see(switchyard, jev):
    arguments = {**ASKED, "state": "The total is 4821937, says ann@example.com"}

    result = switchyard(["decisions"], jev=jev).call_tool("jev_verify", arguments)

    assert jev.requests[0]["state"] == "The total is [number 1], says [name 2]@example.com"
    assert result["sent_as_aliases"] == ["4821937", "ann"]
