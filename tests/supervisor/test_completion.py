import pytest

EDIT = ("patch", {"path": "app.py"}, {"success": True})
DOC_EDIT = ("write_file", {"path": "README.md"}, {"success": True})
ALL_PASS = "All tests pass."
IN_BACKGROUND = [
    ("terminal", {"command": "pytest", "background": True}, {"session_id": "p1", "exit_code": 0}),
    ("process", {"action": "wait", "session_id": "p1"}, {"status": "exited", "exit_code": 0, "output": "9 passed"}),
]


def run(command, code=0, output="", **args):
    return "terminal", {"command": command, **args}, {"output": output, "exit_code": code}


def script(code, output=""):
    return "execute_code", {"code": code}, {"status": "success", "output": output}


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
        ([EDIT, run("pytest | tail", 0, "+++++ Timeout +++++")], ALL_PASS, "last test run failed"),
        ([EDIT, run("pytest | tail", 0, "ImportError: no name x")], ALL_PASS, "last test run failed"),
        ([EDIT, run("pytest -q > log; echo exit=$?", 0, "exit=1")], ALL_PASS, "last test run failed"),
        ([EDIT, run("mvn test | tail", 0, "[INFO] BUILD FAILURE")], ALL_PASS, "last test run failed"),
        ([EDIT, run("pytest | head -2", 0, "collected 9 items")], ALL_PASS, "neither its own exit code"),
        ([EDIT, run("pytest | tail -1; echo $?", 0, "....\n0")], ALL_PASS, "neither its own exit code"),
        ([EDIT, run("pytest || true")], ALL_PASS, "neither its own exit code"),
        ([run("pytest", 1), EDIT, run("pytest tests/test_a.py")], ALL_PASS, "does not cover"),
        ([run("pytest", 1), EDIT, run("pytest -q -k total")], ALL_PASS, "does not cover"),
        ([run("go test ./...", 1), EDIT, run("go test ./cart/...")], ALL_PASS, "does not cover"),
        ([run("npm run test:e2e", 1), EDIT, run("npm test")], ALL_PASS, "does not cover"),
        ([run("cd api && pytest", 1), EDIT, run("cd cli && pytest")], ALL_PASS, "does not cover"),
        ([EDIT, run("pytest", 1), run('git commit -m "wip; pytest later"')], "Done.", "last test run failed"),
        ([EDIT, run("pytest"), run("grep -rl a . | xargs sed -i s/a/b/")], "Done.", "edited after"),
        ([EDIT, run("cat app.py")], ALL_PASS, "no tests were run"),
        ([EDIT, run("pytest", 1)], "Login did not work, so I fixed it. All tests pass.", "last test run failed"),
        ([EDIT, run("pytest", 1)], "Fixed the 3 failing tests, and no tests fail.", "last test run failed"),
        ([EDIT, run("pytest", 1)], "Listo: todas las pruebas pasan.", "last test run failed"),
        ([EDIT, run("pytest", 1)], "已修复，测试全部通过。", "last test run failed"),
        ([EDIT, run("pytest", 1)], "Arreglado, pero las pruebas no pasan.", None),
        ([EDIT, run("pytest", 1)], "I couldn't make the tests pass.", None),
        ([EDIT, run("pytest", 1)], "I wasn’t able to get it working.", None),
        ([EDIT, run("pytest", 1)], "Run them again to see whether the tests pass.", None),
        ([EDIT, run("pytest -q; echo exit=$?", 0, "exit=0")], ALL_PASS, None),
        ([EDIT, run("pytest | tail", 0, "ERROR retrying\n9 passed in 1s")], ALL_PASS, None),
        ([EDIT, run("pytest && git push", 1, "9 passed\nerror: no remote")], ALL_PASS, None),
        ([EDIT, run("go build ./... 2>&1 | head")], "The build passes.", None),
        ([run("pytest tests/a.py::x", 1), EDIT, run("pytest --tb short -n 4 tests/")], ALL_PASS, None),
        ([run("pytest", 127), EDIT, run("python -m pytest tests/a.py")], ALL_PASS, None),
        ([run("pytest", 1), EDIT, run("make test")], ALL_PASS, None),
        ([run("pytest", 1), EDIT, run("pytest tests/test_a.py")], "The tests in test_a.py pass.", None),
        ([run("pytest", 1), EDIT, *IN_BACKGROUND], ALL_PASS, None),
        ([run("pytest", 1), EDIT, run("python -m pytest")], "Fixed.", None),
        ([run("pytest", 1), EDIT, script("subprocess.run([sys.executable, '-m', 'pytest'])", "0")], ALL_PASS, None),
        ([run("npm test"), EDIT, script("c = f'cd {app} && npm test'; os.system(c)")], ALL_PASS, None),
        ([EDIT, script("pytest.main(['-q'])", "2 failed")], ALL_PASS, "last test run failed"),
        ([EDIT, run("pytest", 1), script("subprocess.run(['cat', 'pytest.ini'])")], ALL_PASS, "last test run failed"),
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


@pytest.mark.parametrize("helper", ["script", "subagent"])
def test_what_a_script_or_a_subagent_edits_and_checks_counts(switchyard, helper):
    host = switchyard(["supervisor"], {"verify_completion": True})
    turn = host.turn("fix it")
    if helper == "subagent":
        host.fire("subagent_start", parent_session_id="session", child_session_id="child")
    inner = turn.script() if helper == "script" else host.turn("test it", session="child", platform="subagent")
    turn.after_tool(*run("pytest", 1))
    turn.after_tool(*EDIT)
    sent_back = []
    for step in (run("pytest"), EDIT, run("pytest", 1)):
        inner.after_tool(*step)
        sent_back.append(bool(turn.verify("Done.", ["app.py"])))
    assert sent_back == [False, True, True]


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("steps", "sent_back"), [([EDIT, run("pytest")], False), ([EDIT], True)])
def test_a_restart_does_not_change_what_a_claim_about_tests_needs(switchyard, restarts, steps, sent_back):
    first = switchyard(["supervisor"], {"verify_completion": True})
    first.turn("run the tests").after_tool(*run("pytest"))
    host = type(first)(first.path) if restarts else first
    if restarts:
        host.start()
    turn = host.turn("fix it")
    for step in steps:
        turn.after_tool(*step)
    assert bool(turn.verify(ALL_PASS, ["app.py"])) == sent_back
    host.close()
