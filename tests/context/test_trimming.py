import json
import random
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_context.plugin import feature
from hermes_switchyard_context.trimming.cuts import trim
from hermes_switchyard_context.trimming.sources import source_of, wanted_whole

MARK = re.compile(r"\[… \d+ (?:similar|identical) lines cut: (\d+)-(\d+)\].*\n")
NAMES = ["".join(random.Random(n).choices(string.ascii_lowercase, k=7)) for n in range(400)]
FORMATS = {
    "cargo": "   Compiling {name} v0.{n}.1",
    "cmake": "[ {percent}%] Building C object src/CMakeFiles/app.dir/{name}.c.o",
    "gcc": "gcc -O2 -Wall -Werror -c src/{name}.c -o obj/{name}.o",
    "cc": "/usr/bin/cc -O2 -fPIC -Wall -c src/{name}.c -o obj/{name}.o",
    "pip": "Collecting {name}\n  Downloading {name}-1.{n}-py3-none-any.whl ({n} kB)\n     ━━━━━━━━ {n}.0/{n}.0 kB",
    "apt": "Selecting previously unselected package lib{name}:amd64.\nPreparing to unpack .../{n}-{name}.deb ...\n"
    "Unpacking lib{name} (1.{n}-1) ...",
    "pytest": "tests/test_{name}.py::test_error_{n}[a b] PASSED        [ {percent}%]",
    "pytest dots": "tests/test_{name}.py ........                    [ {percent}%]",
    "go": "=== RUN   Test{name}\n--- PASS: Test{name} (0.0{n}s)",
    "jest": "    ✓ shows {name} when the list is {name} ({n} ms)",
    "maven": "[INFO] Downloading from central: https://repo.example/{name}/1.{n}.jar",
    "docker": "#7 {n}.25 Setting up {name} (2.{n}) ...",
    "gradle": "> Task :{name}:compileJava UP-TO-DATE",
    "tap": "# Subtest: {name}\nok {n} - {name}\n  ---\n  duration_ms: 0.{n}\n  ...",
    "git": "Receiving objects: {percent}% ({n}/400)\r",
}
RARE = [
    "warning: unused variable 'total'",
    "the licence server answered slowly",
    "缓存目录在网络磁盘上",
    "java.lang.IllegalStateException: closed",
    "src/app.py:12:1: F401 'os' imported but unused",
]


def log_of(line: str) -> list[str]:
    return [line.format(name=name, n=n, percent=n // 4) for n, name in enumerate(NAMES)]


def restored(trimmed: str, original: str) -> str:
    lines = original.splitlines(keepends=True)
    return MARK.sub(lambda mark: "".join(lines[int(mark[1]) - 1 : int(mark[2])]), trimmed)


@pytest.mark.parametrize("line", FORMATS.values(), ids=FORMATS)
def test_routine_lines_go_and_rare_ones_stay(line):
    lines = log_of(line)
    for position, rare in enumerate(RARE, 1):
        lines.insert(position * 70, rare)
    log = "\n".join(lines)
    text = trim(log).text
    assert len(text) < len(log) * 0.15
    assert [kept for kept in text.splitlines() if kept in RARE] == RARE
    assert restored(text, log) == log


@pytest.mark.parametrize(
    ("routine", "odd"),
    [
        ("tests/test_a.py::test_{n} PASSED [ 5%]", "tests/test_a.py::test_x RERUN [ 5%]"),
        ("tests/test_{n}.py ........ [ 5%]", "tests/test_x.py ...F.... [ 5%]"),
        ("npm http fetch GET 200 https://example.com/{name} {n}ms", "npm http fetch GET 503 https://example.com/a 5ms"),
        ("test_{n} ... skipped 'needs Windows'", "test_x ... skipped 'database is down'"),
        ("ok {n} - shows {name}", "ok 7 - shows totals # SKIP"),
        ("step {n} loss=0.{n}", "step 7 loss=nan"),
        ("   Compiling {name} v1.{n}.0", "   Compiling zlib v1.2.0 (patched)"),
        ("Building module_{n} ... done", "Building module_7 ... reused"),
        ("Compiled module {n} in {n}ms", "Compiled module 7 in 9000000ms"),
        ("Downloading {name} ━━━━━━ {percent}%", "Downloading zlib ━━━━━━ 5% stalled, switching mirror"),
    ],
)
def test_a_line_that_only_resembles_its_neighbours_stays(routine, odd):
    lines = log_of(routine)
    text = trim("\n".join([*lines[:200], odd, *lines[200:]])).text
    assert odd in text
    assert len(text.splitlines()) < 12


@pytest.mark.parametrize("how_many", [3, 10, 30])
@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("INFO GET /api/item/{n} -> 200", "INFO GET /api/item/{n} -> 500"),
        ("Checking host web{n} … UP", "Checking host web{n} … DOWN"),
        ("Checking host web{n} … UP", "Checking host web{n} … out of reach"),
        ("INFO UP web{n}", "INFO DOWN web{n}"),
        ("Uploaded part {n} in 0.{n}s", "Uploaded part {n} in {n}m4s"),
    ],
)
def test_every_line_with_another_outcome_stays(usual, other, how_many, together):
    odd = range(40, 40 + how_many) if together else random.Random(how_many).sample(range(100), how_many)
    lines = [(other if n in odd else usual).format(n=n) for n in range(100)]
    trimmed = trim("\n".join(lines), known_log=False)
    assert {lines[n] for n in odd} <= set(trimmed.text.splitlines())
    assert trimmed.lines_cut > 20


@pytest.mark.parametrize(
    "line",
    [
        "ok  \texample.com/{name}\t0.5s\tcoverage: {value}% of statements",
        "Compiled chunk {name}.js {value} KiB",
        "INFO epoch {n} accuracy={value}",
        "  ✓ shows {name} ({value} ms)",
        "--- PASS: Test{name} ({value}s)",
    ],
)
def test_the_extremes_stay(line):
    values = [value / 10 for value in random.Random(1).sample(range(1_000), 200)]
    lines = {value: line.format(name=NAMES[n], n=n, value=value) for n, value in enumerate(values)}
    kept = trim("\n".join(lines.values())).text.splitlines()
    assert {lines[min(values)], lines[max(values)]} <= set(kept)
    assert len(kept) < 20


def test_a_mark_says_what_it_stands_for():
    requests = [f"INFO GET /{NAMES[n]} -> 200 in {n + 10}ms" for n in range(50)]
    passes = [f"test_{name} ... ok" for name in NAMES[:20]]
    marks = [mark[0] for mark in MARK.finditer(trim("\n".join([*requests, *passes, "a", "b", "c"])).text)]
    assert marks == [
        "[… 48 similar lines cut: 2-49] 48 like `INFO GET * -> 200 in 11ms…58ms`\n",
        "[… 19 similar lines cut: 52-70] 19 passing tests\n",
    ]


@pytest.mark.parametrize("request_text", ["did test_{name} run?", "Is {name} covered?"])
def test_lines_that_the_request_names_stay(request_text):
    lines = log_of("tests/test_app.py::test_{name} PASSED")
    trimmed = trim("\n".join(lines), request=request_text.format(name=NAMES[200]))
    assert lines[200] in trimmed.text
    assert trimmed.lines_cut > 390


@pytest.mark.parametrize(
    "command",
    ["pytest -s", "pytest -xvs t.py", "npx jest --verbose", "npm test -- --verbose", "make -n", "./sync --dry-run"],
)
def test_flags_that_ask_for_detail_get_it(command):
    assert wanted_whole(command, "Run it")


def test_every_warning_stays_however_alike():
    warnings = log_of("npm warn deprecated {name}@1.{n}.0")
    assert trim("\n".join(warnings)).text.splitlines() == warnings


def test_rare_lines_that_share_a_template_stay():
    lines = log_of(FORMATS["cargo"])
    for n in range(12):
        lines.insert(n * 30 + 5, f"checkpoint {n} written to shard {n * 7}")
    assert trim("\n".join(lines)).text.count("checkpoint") == 12


def test_what_explains_a_failure_stays():
    failure = 'FAIL: test_{n}\n    expected total {n}\n    received total 0\n  File "app.py", line {n}, in run'
    failures = "\n".join(log_of(failure)[:10])
    assert failures in trim("\n".join([*log_of(FORMATS["go"]), failures, "a", "b", "c"])).text


def test_identical_lines_are_counted():
    text = trim("waiting for the lock\n" * 100 + "a\nb\nc", known_log=False).text
    assert text == "waiting for the lock\n[… 99 identical lines cut: 2-100]\na\nb\nc"


@pytest.mark.parametrize(
    "data",
    [
        json.dumps([{"id": n, "state": "building", "sizes": [0] * 6} for n in range(60)], indent=2),
        "\n".join(json.dumps({"level": "info", "step": n}) for n in range(200)),
        "\n".join(log_of("src/{name}.py    {n}     3    {percent}%")),
        "\n".join(log_of("{n},{name},0.5")),
        "\n".join(log_of("{n},Compiled the report for {name},done")),
        "\n".join(["", "@@ -1,400 +1,400 @@", *log_of("+Compiling {name} v{n}")]),
    ],
    ids=["json", "json lines", "table", "csv", "csv with words", "diff"],
)
def test_data_inside_a_log_is_untouched(data):
    assert data in trim("\n".join([*log_of(FORMATS["cargo"]), data])).text


def test_an_unknown_program_is_trimmed_only_where_it_reads_like_a_log():
    rows, progress = "\n".join(log_of("customer {n} owes {n}.50 euros")), "\n".join(log_of("Processing batch {n}"))
    assert trim(rows, known_log=False).text == rows
    assert trim("0,0,0\n" * 200, known_log=False).lines_cut == 0
    assert trim(progress, known_log=False).lines_cut > 390
    for line in ("12:00:{n} [main] INFO item {n} stored", "[app] Loading {name}", "t.py::test_{n} PASSED"):
        assert trim("\n".join(log_of(line)), known_log=False).lines_cut > 390


@pytest.mark.parametrize(
    "row",
    [
        "{name}-{n}   1/1   Running   0   {n}d",
        "{name} {n} passed",
        "order {n} processed for {n}.00 EUR",
        "step {n} loss 0.{n}",
        "✓ {name} {n} EUR",
        "{name} ███████ {n}",
        "| {n} | {name} | running |",
    ],
)
def test_rows_that_only_hold_a_word_from_logs_are_data(row):
    assert trim("\n".join(log_of(row)), known_log=False).lines_cut == 0


def test_a_limit_that_the_user_chose_is_not_lowered(switchyard):
    host = switchyard(["context"], {"repeated_output_compaction": True}, config={"tool_output": {"max_bytes": 90_000}})
    result = {"output": "1,2,3\n" * 14_000, "exit_code": 0}
    assert json.loads(host.turn("Sum it.").after_tool("terminal", {"command": "cat a.csv"}, result)) == result


def test_no_opt_in_changes_how_much_output_hermes_lets_through():
    assert not [key for opt_in in feature.opt_ins for key in opt_in.hermes_config if key.startswith("tool_output")]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.one_of(
                st.sampled_from([*FORMATS.values(), *RARE, ""]), st.text("a0 .%:\0\ud800\x85\u2028İ", max_size=12)
            ),
            st.integers(1, 12),
            st.sampled_from(["\n", "\r\n", "\r"]),
        ),
        max_size=12,
    )
)
def test_the_marks_account_for_every_line(blocks):
    log = "".join(line + ending for form, count, ending in blocks for line in log_of(form)[:count])
    text = trim(log).text
    assert restored(text, log) == log
    assert len(text) <= len(log)
    assert all(rare in text for rare in RARE if rare in log)


@pytest.mark.parametrize(
    ("source", "commands"),
    {
        "log": [
            "make -j8",
            "cd app && CI=1 npm ci && npm run build",
            "python3.11 -m pytest -v tests/ 2>&1 | tail -n 400",
            "cargo build --release | tee build.log",
            "./scripts/run_tests.sh",
            "uv pip install -r requirements.txt",
            "docker compose build",
            "sudo DEBIAN_FRONTEND=noninteractive apt-get -y upgrade",
            "yarn run build",
            "vite build",
            "node --test",
            "gcc -c a.c && make",
        ],
        "data": [
            "cat build.log",
            "tail -n 500 app.log",
            "make && cat out.txt",
            "git -C repo diff",
            "pytest | grep slow",
            "pip list",
            "journalctl -u app",
            "docker exec db psql -c 'table users'",
            "ssh host 'cat /var/log/app'",
            "python -c \"print(open('a.log').read())\"",
        ],
        "unknown": [
            "uv pip compile requirements.in",
            "mvn dependency:list",
            "python report.py test",
            "cargo run",
            "make report",
            "make && ./app",
            "",
            "make run",
            "for n in $(seq 1 9); do ./step $n; done",
            "mysqldump test",
            "python check_balances.py",
            "python test.py",
            "gradle dependencies",
        ],
    }.items(),
)
def test_commands_are_told_apart(source, commands):
    assert {command: source_of(command) for command in commands} == dict.fromkeys(commands, source)


def test_asking_for_whole_output_is_recognised():
    asking = ["Show me the full build log", "paste the output verbatim", "run it, don't truncate", "给我完整的日志"]
    assert all(wanted_whole("make", request) for request in asking)
    assert wanted_whole("./build.sh --full-output", "Build it")
    assert wanted_whole("make", "Again", ["From now on show the complete output"])
    assert not wanted_whole("make", "Run the full test suite", ["Show me the full output"])
