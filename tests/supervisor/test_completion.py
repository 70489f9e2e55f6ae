import pytest

EDIT = ("patch", {"path": "app.py"}, {"success": True})
DOC_EDIT = ("write_file", {"path": "README.md"}, {"success": True})


def run(command, code=0, output="", **args):
    return "terminal", {"command": command, **args}, {"output": output, "exit_code": code}


@pytest.mark.parametrize(
    ("steps", "reply", "problem"),
    [
        ([EDIT, run("pytest -q", 1)], "Fixed. All tests pass.", "last test run failed"),
        ([EDIT, run("cd web && npm run build", 2)], "Done!", "last build run failed"),
        ([EDIT, run("uv run pytest | tail", 0, "2 failed, 1 passed")], "It works now.", "last test run failed"),
        ([EDIT, run(".venv/bin/pytest", 1), run("ruff check .")], "Done.", "last test run failed"),
        ([EDIT, run("time .venv/bin/python -m pytest", 1)], "Done.", "last test run failed"),
        ([run("cargo test"), EDIT], "Implemented, and the tests pass.", "edited after"),
        ([run("go test ./..."), EDIT, run("pytest --help")], "Done.", "edited after"),
        ([run("make"), EDIT, run("make", background=True)], "Done.", "edited after"),
        ([run("pytest", 1), EDIT, run("python -m pytest")], "Fixed.", None),
        ([EDIT, run("pytest"), DOC_EDIT], "Done.", None),
        ([EDIT, run("pytest", 1)], "I fixed the import, but one test still fails.", None),
        ([run("pytest"), EDIT], "Done, though I haven't run the tests again.", None),
        ([EDIT, run("pytest", 1)], "Which database should I use?", None),
        ([EDIT, run("cat pytest.ini", 1), run("pip install pytest", 1)], "Done.", None),
    ],
)
def test_a_claim_of_success_needs_a_current_passing_check(switchyard, steps, reply, problem):
    turn = switchyard(["supervisor"], {"verify_completion": True}).turn("fix it")
    for step in steps:
        turn.after_tool(*step)
    directive = turn.verify(reply, ["app.py"])
    assert problem in directive["message"] if problem else directive is None


def test_the_agent_is_sent_back_twice_at_most(switchyard):
    turn = switchyard(["supervisor"], {"verify_completion": True}).turn("fix it")
    turn.after_tool(*run("pytest", 1))
    assert [bool(turn.verify("Done.", ["app.py"], attempt)) for attempt in range(3)] == [True, True, False]
