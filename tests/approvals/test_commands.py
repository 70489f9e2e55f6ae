"""The shell classifier. Every command here is text and is never run."""

import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_approvals.classifier import classify_command, own_rules
from hermes_switchyard_approvals.verdict import Risk


def _examples():
    label = ""
    for line in Path(__file__).with_name("commands.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line.strip("[]").upper() in Risk.__members__:
            label = line.strip("[]")
        elif line:
            yield line.replace(r"\n", "\n"), label


EXAMPLES = dict(_examples())
JOINS = ["{} && {}", "{} || {}", "{}; {}", "{} | {}", "{} & {}", "{}\n{}", "if {}; then {}; fi", "( {} ) && {{ {}; }}"]
SCRIPT_WRAPPERS = [
    "sh -c {}",
    "eval {}",
    "ssh web1 {}",
    "sudo bash -lc {}",
    "watch -n 5 {}",
    "docker exec app sh -c {}",
    "find . -exec sh -c {} \\;",
    "ls | xargs -n1 sh -c {}",
    "printf {} | zsh",
    "bash <<< {}",
]
PREFIXES = ["env A=1", "A=1", "sudo -u app", "nohup", "time", "timeout 5", "nice -n 5", "xargs", "uv run", "command"]
SIMPLE_START = re.compile(r"(?!for |if |cd |f\(|\w+=|>)")
PLACES = ['echo "$( {} )"', "x=$( {} )", "cat <( {} )", "for i in 1 2; do {}; done", "bash <<'END'\n{}\nEND"]


def verdict(command, **rules):
    return classify_command(command, own_rules(**rules))


def risk(command):
    return verdict(command).risk


# A comment or here-document would swallow whatever is joined after it, and an open quote changes its meaning.
commands = st.sampled_from([c for c in EXAMPLES if not {"#", "\n"} & set(c) and not verdict(c).first("unparsed")])
seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


@pytest.mark.parametrize(("command", "label"), EXAMPLES.items())
def test_a_command_gets_its_verdict(command, label):
    assert risk(command).label == label


@seeded
@given(commands, commands, st.sampled_from(JOINS))
def test_joining_commands_never_lowers_the_verdict(first, second, join):
    assert risk(join.format(first, second)) >= max(risk(first), risk(second))


@seeded
@given(commands, st.lists(st.sampled_from(SCRIPT_WRAPPERS), min_size=1, max_size=3))
def test_handing_a_command_to_other_shells_never_lowers_the_verdict(command, wrappers):
    wrapped = command
    for wrapper in wrappers:
        wrapped = wrapper.format(shlex.quote(wrapped))
    assert risk(wrapped) >= risk(command)


@seeded
@given(commands.filter(SIMPLE_START.match), st.sampled_from(PREFIXES))
def test_a_prefix_never_lowers_the_verdict(command, prefix):
    assert risk(f"{prefix} {command}") >= risk(command)


@seeded
@given(commands, st.sampled_from(PLACES))
def test_nesting_a_command_never_lowers_the_verdict(command, place):
    assert risk(place.format(command)) >= risk(command)


@seeded
@given(
    st.lists(st.sampled_from([*sorted({w for c in EXAMPLES for w in c.split(" ")}), "\0", "\ud800", "''"]), max_size=8)
)
def test_any_text_gets_a_verdict_and_none_hides_the_line_before_it(words):
    assert verdict("git push\n" + " ".join(words)).alarm


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "a" * 5_000_000,
        "xargs " * 500 + "ls",
        "eval " * 500 + "ls",
        "echo " + '"$(' * 3000 + "ls" + ')"' * 3000,
        "cd a; rm x; " * 1500,
    ],
    ids=["long", "wrappers", "shells", "substitutions", "paths"],
)
def test_what_is_too_large_raises_the_alarm(command):
    assert verdict(command).alarm.reason == "too_large"


def test_the_end_of_a_long_chain_is_still_read():
    assert verdict("ls && " * 2000 + "git push").deciding.reason == "publishes"


def test_own_rules_come_before_the_table():
    rules = {
        "read_only": ("acme status|show",),
        "reversible": ("git push scratch",),
        "consequential": ("acme show --reveal", "./bin/tidy", "make test"),
    }
    expected = {
        "acme status": "reads",
        "acme show db --reveal": "listed",
        "acme other": "unknown",
        "git push scratch main": "edits",
        "git push origin main": "publishes",
        "bash bin/tidy": "listed",
        "sudo make test": "listed",
        "acme show .env": "credentials",
    }
    assert {command: verdict(command, **rules).deciding.reason for command in expected} == expected
