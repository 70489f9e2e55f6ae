import time

from hermes_switchyard.testing import Use


def last_messages(model):
    return [request["messages"][-1]["content"] for request in model.requests]


def test_a_loop_is_blocked_a_stuck_agent_advised_and_an_empty_claim_sent_back(hermes, model, jev):
    settings = {"loop_breaker": True, "cross_tool_stuck_detection": True, "verify_completion": True}
    hermes.configure(["supervisor"], settings, jev=jev, config={"agent": {"verify_on_stop": False}})
    (hermes.cwd / "test.sh").write_text("echo ran >> runs.txt; echo broken; exit 1")
    jev.answers = {"stuck": 0.97}
    test = Use("terminal", {"command": "sh test.sh"})
    model.script = [
        *[test] * 4,
        "I give up.",
        *[Use("read_file", {"path": "absent.md"}), test, Use("read_file", {"path": "gone.md"})],
        Use("write_file", {"path": "app.py", "content": "x = 1\n"}),
        "Fixed, and the tests pass.",
        "The test still fails.",
    ]

    replies = hermes.converse(["run the test", "fix it"])

    seen = last_messages(model)
    assert "failed the same way 3 times" in seen[3]
    assert "Switchyard blocked this call" in seen[4]
    assert (hermes.cwd / "runs.txt").read_text().count("ran") == 4  # three, and one in the next turn
    assert "Several different tools have failed" in seen[8]
    assert "the last test run failed" in seen[10]
    assert replies[-1].startswith("The test still fails.")


def test_a_background_review_of_a_reported_event_reaches_the_model(hermes, model, jev):
    hermes.configure(["supervisor"], {"background_supervision": True}, jev=jev)
    jev.answers = {"control": "ESCALATE"}
    model.script = [Use("jev_nervous_event", {"type": "decision", "goal": "rewrite the history"})]

    def look_around(request):
        time.sleep(0.3)
        done = "ESCALATE" in request["messages"][-1]["content"] or len(model.requests) > 20
        return "I will ask first." if done else Use("terminal", {"command": f"echo {len(model.requests)}"})

    model.respond = look_around
    hermes.converse(["tidy the repository"])

    assert "suggests ESCALATE" in "".join(last_messages(model))
    assert hermes.receipts("supervisor", "admission")[0].reason == "turn_classified"
