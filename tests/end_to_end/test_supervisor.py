import time

from hermes_switchyard.testing import Use


def last_messages(model):
    return [request["messages"][-1]["content"] for request in model.requests]


def test_loops_are_told_once_a_stuck_agent_advised_and_an_empty_claim_sent_back(hermes, model, jev):
    settings = {"loop_breaker": True, "cross_tool_stuck_detection": True, "verify_completion": True}
    # Hermes's review of a long turn would take steps from the script.
    config = {"agent": {"verify_on_stop": False}, "skills": {"creation_nudge_interval": 0}}
    hermes.configure(["supervisor"], settings, jev=jev, config=config)
    (hermes.cwd / "test.sh").write_text("echo ran >> runs.txt; echo 1 failed; exit 1")
    (hermes.cwd / "show.sh").write_text("echo total is 3")
    jev.answers = {"stuck": 0.97}
    test, show = (Use("terminal", {"command": f"sh {name}.sh"}) for name in ("test", "show"))
    edits = [Use("write_file", {"path": f"part{n}.py", "content": f"x = {n}\n"}) for n in range(6)]
    retries = [*[test] * 4, "I give up."]
    circles = [*(use for edit in edits[:5] for use in (edit, show)), "I am lost."]
    stuck = [Use("read_file", {"path": "absent.md"}), test, Use("read_file", {"path": "gone.md"})]
    piped = Use("terminal", {"command": "sh test.sh | tail -1"})
    model.script = [*retries, *circles, *stuck, edits[5], piped, "Fixed, and the tests pass.", "The test still fails."]

    replies = hermes.converse(["run the test", "make the total 4", "fix it"])

    seen = last_messages(model)
    assert "Tool loop warning" in seen[3]
    assert "Switchyard blocked this call" in seen[4]
    assert (hermes.cwd / "runs.txt").read_text().count("ran") == 5  # three, and two in the last turn
    assert [number for number, text in enumerate(seen) if "switchyard_advice" in text] == [15, 19]
    assert "the same result 5 times" in seen[15]
    assert "Several different tools have failed" in seen[19]
    assert "the last test run failed" in seen[22]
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


def test_a_check_that_a_script_or_a_subagent_runs_backs_the_claim(hermes, model):
    config = {"agent": {"verify_on_stop": False}, "skills": {"creation_nudge_interval": 0}}
    hermes.configure(["supervisor"], {"verify_completion": True}, config=config)
    hermes.env["HERMES_YOLO_MODE"] = "1"  # newer Hermes runs no script unattended
    (hermes.cwd / "test.sh").write_text('test -f "$(cat wanted)"')
    test = Use("terminal", {"command": "sh test.sh"})

    def fix(name):
        return [
            Use("terminal", {"command": f"echo {name} > wanted"}),
            test,
            Use("write_file", {"path": name, "content": ""}),
        ]

    in_a_script = Use("execute_code", {"code": "from hermes_tools import terminal\nterminal('sh test.sh')"})
    parent = [*fix("a.py"), in_a_script, "All tests pass.", *fix("b.py"), Use("delegate_task", {"goal": "run test.sh"})]
    child = [test, "It passed."]

    def respond(request):
        if "run test.sh" in request["messages"][1]["content"]:
            return child.pop(0)
        deadline = time.monotonic() + 30
        while not parent and child and time.monotonic() < deadline:  # newer Hermes delegates in the background
            time.sleep(0.05)
        return parent.pop(0) if parent else "All tests pass."

    model.respond = respond
    hermes.converse(["fix a", "fix b"])

    assert [receipt.reason for receipt in hermes.receipts("supervisor", "before_finish")] == ["checks_current"] * 2
