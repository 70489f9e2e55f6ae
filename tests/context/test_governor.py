import copy
import json
import re

import pytest
from agent.context_compressor import ContextCompressor
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hermes_switchyard import VerificationPassed
from hermes_switchyard.testing.planted import planted_secrets

ENGINE = {"context": {"engine": "jev"}}
SUMMARY = [{"role": "user", "content": "Hermes's summary"}]
FAILURE = {"output": "the deploy was rolled back\n" * 200, "exit_code": 1}


@pytest.fixture(autouse=True)
def summariser(monkeypatch):
    """Hermes's compressor would call a model. The end-to-end test runs the real one."""
    monkeypatch.setattr(ContextCompressor, "compress", lambda self, messages, current_tokens=None: SUMMARY)


def use(key, tool, args, result):
    call = {"id": key, "type": "function", "function": {"name": tool, "arguments": json.dumps(args)}}
    content = result if isinstance(result, str) else json.dumps(result)
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": key, "content": content, "_db_persisted": True},
    ]


def read(name, key=None, lines=200):
    return use(key or name, "read_file", {"path": f"{name}.py"}, {"content": f"the {name} module\n" * lines})


def conversation(*early, reads=12, request="Carry on."):
    middle = [message for n in range(reads) for message in read(f"part{n}")]
    chat = [{"role": role, "content": "ok"} for role in ("assistant", "user", "assistant", "user", "assistant")]
    opening = [{"role": "user", "content": "Tidy the project."}, *(message for pair in early for message in pair)]
    return [*opening, *middle, *chat, {"role": "user", "content": request}]


def compress(host, messages):
    with host.serving():
        engine = copy.deepcopy(host.ctx.context_engine)
        engine.on_session_start("session")
        return engine.compress(messages, force=True)


def anchored(messages):
    """The evidence id of each anchored result, by call id."""
    found = ((m, re.match(r"\[JEV_CONTEXT_ANCHOR evidence_id=(\w+)", m["content"])) for m in messages)
    return {message["tool_call_id"]: anchor[1] for message, anchor in found if anchor}


def rehydrate(host, key):
    return host.call_tool("jev_context_rehydrate", {"evidence_id": key})["content"]


def answering(**values):
    return lambda state, name, question: next((v for aspect, v in values.items() if name.endswith(aspect)), 0.0)


def verify(host):
    kit = host.kit("context")
    kit.announce(VerificationPassed(kit.conversation("session")))


def test_the_engine_takes_hermess_slot_only_when_chosen(switchyard):
    assert switchyard(["context"], {"context_governor": True}).ctx.context_engine is None
    engine = switchyard(["context"], config={**ENGINE, "compression": {"threshold": 0.8}}).ctx.context_engine
    engine.update_model("mock-1", 200_000)
    assert (engine.name, engine.threshold_tokens) == ("jev", 160_000)


def test_compaction_changes_only_tool_results_and_each_comes_back(switchyard):
    host = switchyard(["context"], config=ENGINE)
    steps = st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from([1, 100, 400])), min_size=4, max_size=70)

    @settings(derandomize=True, max_examples=12, deadline=None, suppress_health_check=list(HealthCheck))
    @given(steps)
    def check(steps):
        before = conversation(*(read(name, f"call{n}", lines) for n, (name, lines) in enumerate(steps)))
        untouched = copy.deepcopy(before)
        once = compress(host, before)
        assert before == untouched
        assert 0 < len(anchored(once)) <= 48
        twice = compress(host, once)
        after = once if twice == SUMMARY else twice
        for old, new in zip(before, after, strict=True):
            key = anchored([new]).get(new.get("tool_call_id"))
            old.pop("_db_persisted", None)
            assert {**new, "content": rehydrate(host, key) if key else new["content"]} == old

    check()


def test_at_most_48_results_are_anchored_at_a_time(switchyard):
    assert len(anchored(compress(switchyard(["context"], config=ENGINE), conversation(reads=150)))) == 48


def test_estimates_keep_what_the_goal_names_and_recency_does_not(switchyard):
    messages = conversation(read("billing"), request="Now fix the rounding in billing.py")
    assert "billing" not in anchored(compress(switchyard(["context"], config=ENGINE), messages))
    by_age = switchyard(["context"], {"context_ranking": "recency"}, config=ENGINE)
    assert "billing" in anchored(compress(by_age, messages))


def test_a_repeated_read_supersedes_the_first_unless_it_only_points_back(switchyard):
    host, request = switchyard(["context"], config=ENGINE), "Now fix billing.py"
    note = use("again", "read_file", {"path": "billing.py"}, {"status": "unchanged"})
    assert "billing" not in anchored(compress(host, conversation(read("billing"), note, request=request)))
    keys = anchored(compress(host, conversation(read("billing"), read("billing", "again", 300), request=request)))
    assert "billing" in keys
    assert "again" not in keys


def test_the_users_words_inside_tool_results_are_protected(switchyard):
    steered = "x" * 900 + "\n[OUT-OF-BAND USER MESSAGE]\nUse tabs."
    messages = conversation(use("asked", "clarify", {}, "Blue. " * 200), use("steered", "terminal", {}, steered))
    assert not {"asked", "steered"} & anchored(compress(switchyard(["context"], config=ENGINE), messages)).keys()


def test_results_the_model_has_not_read_are_protected(switchyard):
    batch = [read(f"new{n}") for n in range(9)]
    calls = {"role": "assistant", "content": "", "tool_calls": [pair[0]["tool_calls"][0] for pair in batch]}
    messages = [*conversation(), calls, *(pair[1] for pair in batch)]
    keys = anchored(compress(switchyard(["context"], config=ENGINE), messages))
    assert keys
    assert not any(key.startswith("new") for key in keys)


def test_a_failure_is_leased_until_a_later_verification_passes(switchyard):
    host = switchyard(["context"], config=ENGINE)
    messages = conversation(use("deploy", "terminal", {"command": "./deploy"}, FAILURE))
    assert "deploy" not in anchored(compress(host, messages))
    verify(host)
    assert "deploy" in anchored(compress(host, messages))
    host.fire("post_tool_call", session_id="session", tool_call_id="deploy", result=json.dumps(FAILURE))
    assert "deploy" not in anchored(compress(host, messages))


def test_rehydrated_evidence_is_anchored_to_its_first_id(switchyard):
    host = switchyard(["context"], config=ENGINE)
    key = anchored(compress(host, conversation()))["part0"]
    args = {"evidence_id": key}
    again = use("again", "jev_context_rehydrate", args, host.call_tool("jev_context_rehydrate", args))
    assert anchored(compress(host, conversation(again)))["again"] == key


def test_jev_sees_redacted_previews_and_its_estimates_count(switchyard, jev):
    secret = planted_secrets()[0]
    jev.decide = lambda state, name, question: float("ledger" in str(state["items"]["_".join(name.split("_")[:2])]))
    host = switchyard(["context"], jev=jev, config=ENGINE)
    leak = use("leak", "terminal", {"command": "./show"}, f"token {secret.text}\n" + "filler\n" * 900)
    keys = anchored(compress(host, conversation(leak, read("ledger"))))
    assert "leak" in keys
    assert "ledger" not in keys
    previews = [item["preview"] for request in jev.requests for item in request["state"]["items"].values()]
    assert max(map(len, previews)) <= 1_200
    assert not secret.shows_in(str(jev.requests) + rehydrate(host, keys["leak"]))


@pytest.mark.parametrize(
    ("chosen", "opening"),
    [
        ({"public_or_sanitized_data_ack": False}, "Hello"),
        ({"context_ranking": "recency"}, "Hello"),
        ({}, "CONFIDENTIAL"),
    ],
)
def test_compaction_stays_on_the_device_when_it_must(switchyard, jev, chosen, opening):
    host = switchyard(["context"], chosen, jev=jev, config=ENGINE)
    assert anchored(compress(host, [{"role": "user", "content": opening}, *conversation()]))
    assert jev.requests == []


@pytest.mark.parametrize("fault", [500, "nonsense", None])
def test_hermess_compressor_takes_over_when_jev_fails_or_keeps_everything(switchyard, jev, fault):
    jev.fault, jev.decide = fault, answering(needed_again=0.9)
    host = switchyard(["context"], jev=jev, config=ENGINE)
    assert compress(host, conversation()) == SUMMARY
    assert host.receipts("context")[0].outcome == "delegated"


def test_the_messages_are_unchanged_when_that_fails_too(switchyard, monkeypatch):
    host = switchyard(["context"], config=ENGINE)
    (host.kit("context").data_dir / "evidence-v1.sqlite3").mkdir()
    monkeypatch.setattr(ContextCompressor, "compress", lambda self, messages: 1 / 0)
    assert compress(host, conversation()) == conversation()
    assert host.receipts("context")[0].reason == "store_unavailable"


@pytest.mark.parametrize(("name", "anchors"), [("claude-opus-5-5", False), ("gpt-6", False), ("claude-opus-4-7", True)])
def test_the_engine_changes_nothing_that_thinking_is_bound_to(switchyard, name, anchors):
    host, messages = switchyard(["context"], config=ENGINE), conversation()
    messages[-2]["reasoning_details"] = [{"type": "thinking", "thinking": "hm", "signature": "signed"}]
    host.ctx.context_engine.update_model(name, 200_000)
    assert (compress(host, messages) != SUMMARY) == anchors


def test_shadow_records_its_plan_and_leaves_compaction_to_hermes(switchyard):
    host = switchyard(["context"], {"features": {"context": "shadow"}}, config=ENGINE)
    assert compress(host, conversation()) == SUMMARY
    assert [(receipt.outcome, receipt.shadow) for receipt in host.receipts("context")] == [("compacted", True)]


def curate(host, *items, **options):
    entries = [{"id": str(n), "content": f"item {n} " * 200, **item} for n, item in enumerate(items)]
    return host.call_tool("jev_context_curate", {"goal": "Ship it", "items": entries, "preserve_tail": 0, **options})


def actions(result):
    return [decision["action"] for decision in result["decisions"]]


@pytest.mark.parametrize(
    ("estimates", "item", "action"),
    [
        ({"superseded": 0.9}, {"recoverable": True}, "DROP"),
        ({"superseded": 0.9}, {}, "ANCHOR"),
        ({"needed_again": 0.8}, {}, "KEEP_EXACT"),
        ({"exact_required": 0.6}, {}, "KEEP_EXACT"),
        ({"conflict": 0.8}, {}, "PIN"),
        ({"superseded": 1}, {"recoverable": True, "kind": "user"}, "PIN"),
        ({"superseded": 1}, {"recoverable": True, "pinned": True}, "PIN"),
        ({}, {"content": "short"}, "KEEP_EXACT"),
    ],
)
def test_code_picks_the_action_from_jevs_estimates(switchyard, jev, estimates, item, action):
    jev.decide = answering(**estimates)
    assert actions(curate(switchyard(["context"], {"context_governor": True}, jev=jev), item)) == [action]


def test_curating_needs_no_key_and_loses_nothing(switchyard):
    host = switchyard(["context"], {"context_governor": True})
    copied = {"content": "same " * 300, "recoverable": True}
    result = curate(host, copied, {}, {"kind": "error"}, copied, preserve_tail=1)
    assert actions(result) == ["DROP", "ANCHOR", "PIN", "PIN"]
    assert [item["id"] for item in result["curated_items"]] == ["1", "2", "3"]
    originals = [rehydrate(host, decision["evidence_id"]) for decision in result["decisions"][:2]]
    assert originals == ["same " * 300, "item 1 " * 200]
    assert curate(host, result["curated_items"][0])["curated_items"] == result["curated_items"][:1]
    verify(host)
    assert actions(curate(host, {}, {}, {"kind": "error"})) == ["ANCHOR"] * 3


@pytest.mark.parametrize("option", ["anchor_chars", "stub_chars"])
def test_the_caller_chooses_how_much_an_anchor_quotes(switchyard, option):
    result = curate(switchyard(["context"], {"context_governor": True}), {}, **{option: 42})
    assert result["curated_items"][0]["content"].endswith(f"]\n{'item 0 ' * 6}…")


def test_curate_can_only_propose(switchyard):
    result = curate(switchyard(["context"], {"context_governor": True}), {}, mode="shadow")
    assert result["decisions"][0]["proposed_action"] == "ANCHOR"
    assert result["stats"]["chars_after"] == result["stats"]["chars_before"]


@pytest.mark.parametrize("items", [[], [{}] * 49, [{"id": "a"}, {"id": "a"}], [{"content": 3}]])
def test_bad_items_are_refused(switchyard, items):
    assert curate(switchyard(["context"], {"context_governor": True}), *items)["error"]["code"] == "invalid_request"
