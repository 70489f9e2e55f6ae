"""A turn through the kernel: tools, Jev, refusals, lines and the slash command."""

import pytest

from hermes_switchyard_effort.heads import Head
from hermes_switchyard_effort.judge import judge

# Found rather than fixed, so that retraining does not break these tests.
VAGUE = (f"{opening} the {thing}" for opening in ("look at", "check", "open", "tidy") for thing in ("notes", "draft"))
UNSURE = next(text for text in VAGUE if (verdict := judge(Head.best(None), text)).worth_asking and verdict.ease > 0.5)
HARD = "find the race condition"
PREFIX = "adaptive_reasoning_effort"


def level(turn, cap="high"):
    return turn.request({"reasoning_effort": cap})["reasoning_effort"]


def reasons(host):
    return [receipt.reason for receipt in host.receipts("effort", "before_request")]


class RefusedError(Exception):
    status_code = 400


def refuse(turn):
    def provider(request):
        raise RefusedError

    with pytest.raises(ConnectionError):
        turn.execute(provider)
    resent = level(turn)
    turn.execute(lambda request: "ok")
    return resent


def test_the_level_in_each_request_is_the_cap(switchyard):
    host = switchyard(["effort"])
    assert [level(host.turn(HARD), cap) for cap in ("medium", "ultra")] == ["medium", "ultra"]
    assert [level(host.turn("hi"), cap) for cap in ("medium", "ultra")] == ["low", "low"]


def test_a_routine_task_goes_to_medium(switchyard):
    assert level(switchyard(["effort"]).turn("write a short email asking my manager for Friday off")) == "medium"


def test_a_message_with_an_image_keeps_the_cap(switchyard):
    parts = [{"type": "text", "text": "hi"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    assert level(switchyard(["effort"]).turn(parts)) == "high"


@pytest.mark.parametrize(
    ("tool", "result", "reason"),
    [("terminal", {"exit_code": 1}, "after_tool_failure"), ("write_file", {"bytes_written": 3}, "after_write")],
)
def test_a_failure_or_a_write_restores_the_cap_for_the_rest_of_the_turn(switchyard, tool, result, reason):
    host = switchyard(["effort"])
    turn = host.turn("show me the README")
    levels = [level(turn)]
    for call in (("read_file", {}, "text"), (tool, {}, result), ("read_file", {}, "text")):
        turn.after_tool(*call)
        levels.append(level(turn))
    assert levels == ["low", "low", "high", "high"]
    assert reasons(host) == ["local_trivial", "cached", f"kept_requested_{reason}"]
    assert level(host.turn("thanks")) == "low"


def test_raising_lasts_only_while_the_latest_round_has_failed(switchyard):
    turn = switchyard(["effort"], {f"{PREFIX}_allow_raise": True}).turn(HARD)
    turn.after_tool("terminal", {}, {"exit_code": 1})
    turn.after_tool("read_file", {}, "a parallel call")
    assert level(turn, "medium") == "high"
    turn.after_tool("terminal", {}, {"exit_code": 0})
    assert level(turn, "medium") == "medium"


@pytest.mark.parametrize(
    ("text", "steps", "last"), [(UNSURE, True, "medium"), (UNSURE, False, "high"), (HARD, True, "high")]
)
def test_a_probably_routine_turn_steps_down_while_it_only_reads(switchyard, text, steps, last):
    turn = switchyard(["effort"], {f"{PREFIX}_step_adaptation": steps}).turn(text)
    levels = []
    for _ in range(3):
        turn.after_tool("read_file", {}, "text")
        levels.append(level(turn))
    assert levels == ["high", "high", last]


@pytest.mark.parametrize(
    ("choice", "stakes", "sent"),
    [("low", 0.1, "low"), ("medium", 0.1, "medium"), ("high", 0, "high"), ("low", 0.5, "high")],
)
def test_jev_settles_an_unsure_turn_from_the_message_alone(switchyard, jev, choice, stakes, sent):
    jev.answers = {"level": choice, "stakes": stakes}
    host = switchyard(["effort"], {f"{PREFIX}_deadline_seconds": 1.5}, jev=jev)
    host.prepare()
    host.turn(HARD).finish()
    assert level(host.turn(UNSURE)) == sent
    assert [request["state"] for request in jev.requests] == [{"request": UNSURE}]


@pytest.mark.parametrize("fault", ["hang", "nonsense", 500])
def test_without_an_answer_the_whole_turn_is_plain_hermes(switchyard, jev, fault):
    jev.fault = fault
    host = switchyard(["effort"], jev=jev)
    turn = host.turn(UNSURE)
    for _ in range(4):
        assert level(turn) == "high"
        turn.after_tool("read_file", {}, "text")
    assert reasons(host) == ["kept_requested_on_jev_failure"]


@pytest.mark.parametrize(
    ("settings", "config"),
    [
        ({PREFIX: False}, {}),
        ({f"{PREFIX}_mode": "pinned"}, {}),
        ({f"{PREFIX}_exclude_models": ["MOCK-*"]}, {}),
        ({}, {"agent": {"reasoning_effort": "low"}}),
    ],
)
def test_jev_is_not_asked_when_the_settings_leave_nothing_to_change(switchyard, jev, settings, config):
    host = switchyard(["effort"], settings, jev=jev, config=config)
    host.prepare()
    host.turn(UNSURE)
    assert jev.requests == []
    assert level(host.turn("hi")) == ("high" if settings else "low")


def test_jev_is_not_asked_about_sure_turns_go_aheads_or_a_route_with_no_level(switchyard, jev):
    host = switchyard(["effort"], jev=jev)
    host.prepare()
    for text in ("hi", HARD, "yes, do it"):
        host.turn(text).finish()
    host.turn("hi").request({"messages": []})
    host.turn(UNSURE)
    assert jev.requests == []


def test_a_refusal_is_remembered_for_that_route_across_restarts(switchyard):
    host = switchyard(["effort"])
    turn = host.turn("hi")
    assert (level(turn), refuse(turn)) == ("low", "high")
    restarted = type(host)(host.path)
    restarted.start()
    assert level(restarted.turn("hi")) == "high"
    assert reasons(restarted)[-1] == "route_refused_change"
    assert restarted.turn("hi").request(model="another")["reasoning_effort"] == "low"
    restarted.close()


def test_a_refused_raise_does_not_stop_lowering(switchyard):
    host = switchyard(["effort"], {f"{PREFIX}_allow_raise": True})
    for expected in ("xhigh", "high"):
        turn = host.turn("hi")
        assert level(turn) == "low"
        turn.after_tool("terminal", {}, {"exit_code": 1})
        assert level(turn) == expected
        if expected == "xhigh":
            refuse(turn)


@pytest.mark.parametrize("stored", [b"\xff", b"[]", b'{"version": 1, "routes": {"a": {"used_at": "x"}}}'])
def test_a_damaged_memory_is_ignored(switchyard, stored):
    host = switchyard(["effort"])
    (host.kit("effort").data_dir / "routes.json").write_bytes(stored)
    assert level(host.turn("hi")) == "low"


def line_under(host, text, cap="high", wrote=False):
    turn = host.turn(text, platform="telegram")
    level(turn, cap)
    if wrote:
        turn.after_tool("patch", {}, "ok")
        level(turn, cap)
    return turn.finish("Done.").removeprefix("Done.").strip()


def test_each_line_says_what_happened_and_never_goes_back_to_the_model(switchyard):
    host = switchyard(["effort"], {f"{PREFIX}_receipt_mode": "always"})
    lines = [line_under(host, "hi"), line_under(host, "hi", wrote=True), line_under(host, HARD)]
    lines.append(line_under(host, "hi", "low"))
    host.slash("effort pin")
    lines.append(line_under(host, "hi"))
    assert lines == [
        "Reasoning: high→low · local decision",
        "Reasoning: high→low→high · after a write",
        "Reasoning: kept at high — looks hard",
        "Reasoning: not adapted — no lower level would do",
        "Reasoning: high · pinned",
    ]
    own_words = "Reasoning: high prices cut demand."
    stored = [{"role": "assistant", "content": f"Done.\n\n{line}"} for line in [*lines, own_words]]
    sent = host.turn("hi").request({"messages": stored})["messages"]
    assert [message["content"] for message in sent] == ["Done."] * 5 + [f"Done.\n\n{own_words}"]


def test_a_reason_for_not_adapting_is_shown_once(switchyard):
    host = switchyard(["effort"])
    assert [bool(line_under(host, "hi", None)) for _ in range(2)] == [True, False]


def test_a_level_that_did_not_change_gets_no_line(switchyard):
    host = switchyard(["effort"])
    assert not line_under(host, HARD)
    assert not line_under(host, "hi", "low")


def test_a_refused_change_is_not_reported_as_made(switchyard):
    turn = switchyard(["effort"]).turn("hi", platform="telegram")
    level(turn)
    refuse(turn)
    assert "high→low" not in turn.finish()


def test_the_slash_command_pins_reports_and_saves(switchyard):
    host = switchyard(["effort"])
    host.slash("effort pin")
    assert level(host.turn("hi")) == "high"
    host.slash("effort auto")
    assert level(host.turn("hi")) == "low"
    status = host.slash("effort status")
    assert "Effort: auto · cap: high" in status
    assert "high→low · local decision (local_trivial)" in status
    assert "1 lowered, 0 kept, 0 raised, 1 not adapted" in host.slash("effort summary")
    host.slash("effort receipt off")
    assert line_under(host, "hi") == ""
    assert host.slash("effort receipt loud").startswith("Usage:")


def test_shadow_records_the_decision_and_claims_no_saving(switchyard):
    host = switchyard(["effort"], {"features": {"effort": "shadow"}})
    turn = host.turn("hi")
    assert level(turn) == "high"
    turn.respond(input_tokens=100, output_tokens=100)
    assert [receipt.outcome for receipt in host.receipts("effort")] == ["judged_easy", "lowered"]


@pytest.mark.parametrize("in_a_script", [False, True])
@pytest.mark.parametrize(
    ("command", "level"),
    [
        ("sed -i s/a/b/ app.py", "high"),
        ("cat > notes.txt <<'E'\nhi\nE", "high"),
        ("git commit -am wip", "high"),
        ("git log 2>/dev/null | head", "low"),
        ("source .venv/bin/activate && export A=1 && pytest -q", "low"),
    ],
)
def test_a_shell_command_that_changes_something_is_a_write(switchyard, in_a_script, command, level):
    turn = switchyard(["effort"]).turn("hi")
    assert turn.request()["reasoning_effort"] == "low"
    (turn.script() if in_a_script else turn).after_tool("terminal", {"command": command}, {"exit_code": 0})
    assert turn.request()["reasoning_effort"] == level
