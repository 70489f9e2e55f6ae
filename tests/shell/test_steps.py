"""A command as steps. Every command here is text and is never run."""

import subprocess
import sys

import pytest

from hermes_switchyard.shell import is_literal, parse
from hermes_switchyard.shell.files import OPERANDS
from hermes_switchyard.shell.table import entries, program


def step(command, name):
    return next(step for step in parse(command).steps if step.program == name)


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("cd app && FOO=1 timeout 60 uv run python -m pytest -x | tail -5", ["pytest", "tail"]),
        ("find . -name '*.py' -exec sed -i s/a/b/ {} +", ["find", "sed"]),
        ("grep -l a * | xargs sed -i s/a/b/", ["grep", "sed"]),
        ("env -i bash -lc 'make lint; ls'", ["make", "ls"]),
        ('git commit -m "wip; pytest later"', ["git"]),
        ("mkdir a && ls && cat b > a/c | wc", ["mkdir", "ls", "cat", "wc"]),
        ("python scripts/run_tests.py", ["run_tests.py"]),
        ("cat > f <<'E'\npytest\nE", ["cat"]),
    ],
)
def test_wrappers_are_followed_and_text_is_not(command, programs):
    assert list(dict.fromkeys(step.program for step in parse(command).steps)) == programs


@pytest.mark.parametrize(
    ("command", "decides"),
    [
        ("pytest", True),
        ("cd a && pytest 2>&1 && echo ok", True),
        ("ls; (pytest > log)", True),
        ("set -o pipefail; pytest | tail", True),
        ("set -euo pipefail\npytest | tee log\necho done", True),
        ("bash -c 'ls; pytest'", True),
        ("cd a || exit 1; pytest", True),
        ("cd a && pytest 2>&1 | tail", False),
        ("pytest; echo exit=$?", False),
        ("pytest || true", False),
        ("ls || pytest", False),
        ("pytest &", False),
        ("! pytest", False),
        ("set -e; set +e; pytest; ls", False),
        ("set -e; pytest && ls; ls", False),
        ("if pytest; then ls; fi", False),
        ("for i in 1 2; do pytest; done", False),
        ("echo $(pytest)", False),
        ("bash -c pytest | tail", False),
        ("pytest <<E | tail\nx\nE", False),
    ],
)
def test_whose_exit_code_survives(command, decides):
    assert step(command, "pytest").decides_exit_code is decides


@pytest.mark.parametrize(
    ("command", "effect", "check"),
    [
        ("sed -n 1,20p a.py", "reads", None),
        ("git -C x log --oneline", "reads", None),
        ("cat a 2>/dev/null", "reads", None),
        ("cat a > b", "changes", None),
        ("bash -c 'cat a' > b", "changes", None),
        ("npm install", "changes", None),
        ("ruff format .", "changes", None),
        ("eslint --fix .", "changes", "lint"),
        ("pytest --collect-only", "changes", None),
        ("frobnicate", "unknown", None),
        ("python -c 'print(1)'", "unknown", None),
        ("python -m unittest", "checks", "test"),
        ("go test ./...", "checks", "test"),
        ("mise run test:ci", "checks", "test"),
        ("bun run lint", "checks", "lint"),
        ("./gradlew test", "checks", "test"),
        ("bash run_tests.sh", "checks", "test"),
        ("npx tsc --noEmit", "checks", "lint"),
        ("make -j 4", "checks", "build"),
        ("cargo build", "checks", "build"),
    ],
)
def test_a_step_reads_changes_or_checks(command, effect, check):
    (only,) = parse(command).steps
    assert (only.effect, only.check) == (effect, check)


@pytest.mark.parametrize(
    "command",
    ["ls && rm -rf build", "find . -exec sed -i s/a/b/ {} +", "echo $(touch a)", "echo 'open", "> a", "ls " * 90_000],
    ids=lambda command: command[:20],
)
def test_a_command_only_reads_if_all_of_it_is_known_to(command):
    assert parse("cd src && grep -rn x . | head -n 5").only_reads
    assert not parse(command).only_reads


def test_files_are_named_with_the_folder_they_are_in():
    head = step("cd src && (cd other; ls) && F=a.py && head -n 5 $F >> ../notes", "head")
    assert (head.folder, head.reads, head.writes) == ("src", ("a.py",), ("../notes",))


@pytest.mark.parametrize(
    "command",
    [
        "test -d a && F=x; cat $F",
        "F=x cat $F",
        "F=x; read F; cat $F",
        "(F=x); cat $F",
        "F=x.c; cat ${F%.c}",
        "F=x; while true; do cat $F; F=y; done",
    ],
)
def test_a_value_that_may_differ_is_not_taken_as_known(command):
    assert not all(is_literal(path) for step in parse(command).steps for path in step.reads)


def test_every_entry_of_the_table_is_well_formed():
    programs = [program(name) for name in entries()]
    assert {entry.operands for entry in programs} <= set(OPERANDS)
    assert all(entry.rules or entry.runs or entry.language or entry.service or entry.tasks for entry in programs)


def test_the_parser_is_loaded_on_first_use():
    code = "import sys, hermes_switchyard.shell; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
