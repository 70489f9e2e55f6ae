"""Scripted traces, written for these tests. Their commands are text and are never run."""

import pytest


def sh(command, output="", code=0):
    return "terminal", {"command": command}, {"output": output, "exit_code": code, "error": None}


def tool(name, result, **args):
    return name, args, result


def edit(number):
    return tool("patch", {"success": True}, path="app.py", new_string=f"attempt {number}")


def times(count, *steps):
    return [step(n) if callable(step) else step for n in range(count) for step in steps]


FAILING_TEST = sh("pytest", "FAILED test_app.py::test_total - assert 3 == 4", 1)
REFUSED = "curl: (7) Failed to connect to localhost port 8000: Connection refused"
HITS = "src/app.py:12:retry_limit = 3\nsrc/net.py:40:retry_limit += 1"
PIPES = ["", " | head", " 2>/dev/null", " 2>&1 | head -50", " | sort", " | cat"]
QUERIES = ["httpx retry limit", "httpx retry limit docs", "retry limit in httpx", "httpx max retry", "httpx retry"]

# Each loop with the number of calls in one round of it.
LOOPS = {
    "failing test": (1, times(6, FAILING_TEST)),
    "missing module": (1, times(6, sh("python run.py", "ModuleNotFoundError: No module named 'yaml'", 1))),
    "changing duration": (1, times(6, lambda n: sh("pytest", f"1 failed in {n}.{n * 7}1s", 1))),
    "changing time": (1, times(6, lambda n: sh("./sync", f"2027-01-02T10:0{n}:11Z fatal: no remote", 128))),
    "changing id": (1, times(6, lambda n: sh("./push", f"denied (request {'abcdef'[n]}3f{n}e-77a{n})", 1))),
    "changing temp name": (1, times(6, lambda n: sh("./pack", f"cannot open /tmp/tmp{'abcdef'[n] * 8}", 2))),
    "changing address": (1, times(6, lambda n: sh("./a.out", f"segfault at 0x7ff{n}bc", 139))),
    "changing spacing": (1, times(6, lambda n: sh("npm" + " " * (n + 1) + "test", "1 failing", 1))),
    "refused connection": (1, times(6, sh("curl localhost:8000", REFUSED, 7))),
    "silent failure": (1, times(6, sh("./check", "", 1))),
    "missing file": (1, times(6, tool("read_file", {"error": "File not found"}, path="gone.md"))),
    "patch that misses": (1, times(6, tool("patch", {"success": False, "error": "no match"}, path="a.py"))),
    "code that raises": (1, times(6, tool("execute_code", {"status": "error", "error": "KeyError"}, code="x"))),
    "failing MCP tool": (1, times(6, tool("mcp_jira_create_issue", {"error": "bad project"}, project="X"))),
    "looking between": (2, times(6, FAILING_TEST, sh("cat app.py", "total = 3"))),
    "reading between": (2, times(6, FAILING_TEST, lambda n: tool("read_file", {"content": str(n)}, path=f"{n}.py"))),
    "same edit between": (2, times(6, edit(0), FAILING_TEST)),
    "two failures in turn": (2, times(6, FAILING_TEST, sh("make", "no rule", 2))),
    "search with new pipes": (1, times(6, lambda n: sh(f"grep -rn retry_limit src{PIPES[n]}", HITS))),
    "empty search, new flags": (1, times(6, lambda n: sh(f"grep -r{'niwlIs'[n]} retry_limit src", "", 1))),
    "same search": (1, times(6, tool("search_files", {"matches": [{"path": "a.py"}]}, pattern="retry"))),
    "reworded web search": (1, times(5, lambda n: tool("web_search", {"q": QUERIES[n], "r": ["Docs"]}, q=QUERIES[n]))),
    "failure, respelled": (1, times(6, lambda n: sh(f"python{'3' * (n % 2)} -{'uBEsIO'[n]} run.py", "No yaml", 1))),
    "sleeping on a syntax error": (1, times(6, sh("sleep 2 && python app.py", "SyntaxError: invalid syntax", 1))),
    "failure beside pending tests": (1, times(6, sh("mocha", "1 pending\n1 failing", 1))),
    "polling a process that is gone": (1, times(6, tool("process", {"error": "No process with ID p"}, action="poll"))),
    "reinstalling between": (2, times(6, lambda n: sh("npm ci", f"added 90 packages in {n}s"), FAILING_TEST)),
    "test with new pipes": (1, times(6, lambda n: sh(f"pytest{PIPES[n]}", "1 failed"))),
}

HEALTHY = {
    "edit and test": [*times(4, edit, FAILING_TEST), sh("pytest", "4 passed")],
    "fewer failures": times(5, edit, lambda n: sh("pytest", f"{5 - n} failed", 1)),
    "installing what is missing": times(
        6, lambda n: sh(f"pip install lib{n}", "ok"), lambda n: sh("./run", f"No module named lib{n + 1}", 1)
    ),
    "sleep then probe": times(8, sh("sleep 5; curl localhost:8000", REFUSED, 7)),
    "probe, sleep, probe": times(8, sh("curl localhost:8000", REFUSED, 7), sh("sleep 5")),
    "polling a process": times(10, tool("process", {"status": "running"}, action="poll", session_id="p")),
    "polling checks": times(8, sh("gh pr checks", "build pending", 8)),
    "polling pods": times(8, sh("kubectl get pods", "web 0/1 Init")),
    "tailing a log": times(8, sh("tail -n 5 build.log", "compiling")),
    "re-reading after edits": times(6, edit, tool("read_file", {"content": "same"}, path="app.py")),
    "re-reading": times(5, tool("read_file", {"content": "same"}, path="app.py")),
    "paging": times(8, lambda n: tool("read_file", {"content": f"page {n}"}, path="big.log", offset=n * 100)),
    "searching for other things": times(6, lambda n: sh(f"grep -rn name{n} src", "", 1)),
    "searching in other files": times(6, lambda n: sh(f"grep -n retry part{n}.py", "", 1)),
    "empty file searches": times(6, lambda n: tool("search_files", {"total_count": 0}, pattern=f"name{n}", path=".")),
    "fruitful web searches": times(5, lambda n: tool("web_search", {"r": [f"Result {n}"]}, q=QUERIES[n])),
    "quiet commands": times(8, lambda n: sh(f"mkdir -p out/{n}")),
    "appending": times(8, lambda n: sh(f"echo row >> part{n}.csv")),
    "looking in several places": times(5, lambda n: tool("read_file", {"error": "File not found"}, path=f"{n}/.rc")),
    "flaky then fine": times(3, *[sh("git fetch", "connection reset", 128)] * 2, sh("git fetch")),
    "different errors": [sh("make", error, 2) for error in ("no rule", "bad flag", "link error", "disk full")],
    "status between commits": times(5, lambda n: sh(f"git commit -m part{n}", "1 file"), sh("git status", "clean")),
    "bisecting": times(6, FAILING_TEST, lambda n: sh("git bisect bad", f"Now at: change {'abcdef'[n]}")),
    "waiting for a database": times(5, sh("pg_isready", "/tmp:5432 - no response", 2)),
    "probing several pages": times(6, lambda n: sh(f"curl -f localhost/page{n}", "curl: (22) error 404", 22)),
    "resumable job": times(8, lambda n: sh("python backfill.py --resume", f"stopped at row {n}000: deadlock", 1)),
    "resuming by date": times(8, lambda n: sh("./export", f"failed after 2026-03-0{n + 1}T00:00:00", 1)),
    "resuming by key": times(8, lambda n: sh("./copy", f"error after object 5f3a{n}c9e", 1)),
    "resumed download": times(8, lambda n: sh("curl -C - -O h/x", f"curl: (18) {9 - n}00 bytes remaining", 18)),
    "rollout": times(8, lambda n: sh("kubectl rollout status deploy/a", f"{n} of 9 updated\nerror: timed out", 1)),
    "skipping commits": times(8, lambda n: sh("git rebase --skip", f"error: could not apply a{n}c3f9e... wip", 1)),
    "fixing in passes": times(8, lambda n: sh("eslint --fix .", f"{90 - n} problems ({90 - n} errors)", 1)),
    "progress as a field": times(8, lambda n: tool("mcp_sync", {"error": "cut off", "rows": n * 50})),
    "service starting": times(8, sh("systemctl is-active app", "activating", 3)),
    "a state of any name": times(8, sh("docker inspect -f '{{.State}}' db", "warmup", 1)),
    "a script that reports a state": times(8, sh("./status.sh", "status: provisioning", 1)),
    "tests stay green": times(8, edit, sh("pytest", "4 passed"), sh("mise run fmt", "$ gofmt -w .")),
    "redrawing a chart": times(8, edit, sh("python plot.py", "Saved chart.png")),
    "nothing left to find": times(8, edit, sh("grep -rn TODO src", "", 1), sh("git status -s", "M app.py")),
    "failing between passes": times(6, edit, FAILING_TEST, lambda n: edit(-n - 1), sh("pytest", "4 passed")),
    "scrolling": times(8, tool("browser_scroll", {"success": True, "scrolled": "down"}, direction="down")),
    "same edit to many files": times(8, lambda n: tool("write_file", {"ok": "yes"}, path=f"{n}.py", content="x")),
}


def first_interruption(turn, trace):
    for number, (name, args, result) in enumerate(trace, 1):
        if turn.before_tool(name, args) or "switchyard_advice" in turn.after_tool(name, args, result):
            return number
    return None


@pytest.fixture
def turn(switchyard):
    return switchyard(["supervisor"], {"loop_breaker": True, "cross_tool_stuck_detection": True}).turn("fix it")


@pytest.mark.parametrize(("round_length", "trace"), LOOPS.values(), ids=LOOPS)
def test_a_loop_is_stopped_by_its_fourth_repeat(turn, round_length, trace):
    assert 2 * round_length < first_interruption(turn, trace) <= 4 * round_length


@pytest.mark.parametrize("trace", HEALTHY.values(), ids=HEALTHY)
def test_healthy_work_is_never_interrupted(turn, trace):
    assert first_interruption(turn, trace) is None


def test_the_failing_call_is_blocked_until_something_else_is_done(turn):
    name, args, _ = FAILING_TEST
    assert first_interruption(turn, times(3, FAILING_TEST)) == 3
    turn.after_tool(name, args, {"error": "blocked"}, status="blocked")
    assert turn.before_tool(name, args)["action"] == "block"
    assert first_interruption(turn, [edit(1), FAILING_TEST]) is None


def advised_rounds(turn, trace, length):
    """Nothing in `trace` may be blocked."""
    rounds = []
    for position, (name, args, result) in enumerate(trace):
        assert turn.before_tool(name, args) is None
        if "switchyard_advice" in turn.after_tool(name, args, result):
            rounds.append(position // length + 1)
    return rounds


def traceback(number):
    return f'File "app.py", line {number + 10}, in total\nKeyError: 1\n<Cart at 0x7f3a{number:04}>'


@pytest.mark.parametrize(
    "round_",
    [
        (edit, FAILING_TEST),
        (edit, sh("python reproduce.py", "Heading not found\nSUCCESS: page built")),
        (edit, sh("python test_order.py", "got 3, wanted 4")),
        (edit, sh("cargo run", "total: 3")),
        (edit, lambda n: sh("python run.py", traceback(n), 1)),
        (edit, sh("pytest | tail -1", "1 failed in 0.1s")),
        (edit, sh("sleep 2; curl -s localhost:8000", "Internal Server Error")),
        (lambda n: sh(f"find . -name '*.py' -exec sed -i s/a/b{n}/ {{}} +"), FAILING_TEST),
        (lambda n: sh(f"grep -rl a . | xargs sed -i s/a/b{n}/"), FAILING_TEST),
        (lambda n: sh(f"ls && rm -rf build{n}", "src"), FAILING_TEST),
        (lambda n: sh(f"sed -i s/a/b{n}/ app.py && pytest", "1 failed", 1),),
    ],
)
def test_one_outcome_through_any_edits_is_told_every_fifth_round_and_never_blocked(turn, round_):
    assert advised_rounds(turn, times(16, *round_), len(round_)) == [5, 10, 15]


def test_a_cycle_of_searches_gets_one_note_for_all_and_another_if_it_goes_on(turn):
    searches = [sh(f"find . -name '*.py' | xargs grep -l {word}", f"{word}.py") for word in "abcde"]
    assert advised_rounds(turn, times(10, *searches), 5) == [4, 8]


@pytest.mark.parametrize(
    "step",
    [
        sh("curl localhost:8000", REFUSED, 7),
        sh("python backfill.py --resume", "connection reset", 1),
        sh("eslint --fix .", "3 problems (3 errors)", 1),
        sh("./ready", "", 1),
    ],
)
def test_a_retry_that_may_yet_get_somewhere_is_advised_but_not_blocked(turn, step):
    assert advised_rounds(turn, times(6, step), 1)[0] <= 4


@pytest.mark.parametrize(
    ("warning", "advised"),
    [
        ("\n\n[Tool loop warning: repeated_exact_failure_warning; count=4; terminal has failed]", False),
        ("\n\n[hermes note: the last 4 rounds repeated the same cycle]", False),
        ("\n\n[hermes note: this result is byte-identical to the terminal result]", True),
    ],
)
def test_nothing_is_added_to_a_warning_of_hermes(turn, warning, advised):
    assert first_interruption(turn, times(4, edit, FAILING_TEST)) is None
    call = {"id": "c", "type": "function", "function": {"name": "terminal", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "fix it"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "{}" + warning},
    ]
    turn.shape({"messages": messages}, {"messages": messages})
    assert bool(first_interruption(turn, [edit(9), FAILING_TEST])) == advised


def test_shadow_records_the_block_it_would_have_made(switchyard):
    host = switchyard(["supervisor"], {"loop_breaker": True, "features": {"supervisor": "shadow"}})
    assert first_interruption(host.turn("fix it"), times(4, FAILING_TEST)) is None
    assert [receipt.outcome for receipt in host.receipts("supervisor")][:2] == ["advised", "blocked"]
