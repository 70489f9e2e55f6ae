"""`switchyard try`, and the commands that features add."""

import logging
import subprocess
import sys
from types import SimpleNamespace

import pytest

from hermes_switchyard import AddContext, Command, Decision, Inquiry, Noul, UsageError, hookimpl


def feature(*hooks):
    return SimpleNamespace(**{hook.__name__: hookimpl(hook) for hook in hooks})


def decide_turn(turn):
    return Inquiry(
        {"urgent": Noul("Is it urgent?")},
        finish=lambda reply: Decision("flagged", "jev_said_so", AddContext("Urgent.")),
        fallback=Decision("unflagged", "unsure", detail={"previous_words": len(turn.previous.split())}),
        request_chars=100,
        deadline=20,
    )


def before_request(request):
    return Decision("seen", request.body["reasoning_effort"])


def test_try_shows_each_decision_with_its_tier_reason_and_time(start, run, jev):
    start(modules={"urgency": feature(decide_turn, before_request)}, jev=jev)
    done = run("try", "the", "site", "is", "down")
    assert [line.split()[:4] for line in done.out.splitlines()[1:3]] == [
        ["urgency", "flagged", "jev", "jev_said_so"],
        ["urgency", "seen", "device", "high"],
    ]
    assert " ms" in done.out.splitlines()[1]
    assert jev.requests[0]["state"] == {"request": "the site is down"}


def test_a_trial_is_no_turn_and_no_decision_in_stats_but_its_request_is_billed(start, run, jev):
    start(modules={"urgency": feature(decide_turn)}, jev=jev)
    assert run("try", "hello", "--json").json["context"] == "Urgent."
    stats = run("stats", "--json").json
    assert (stats["turns"], stats["features"], stats["jev"]["requests"]) == (0, {}, 1)
    assert run("receipt").json["platform"] == "try"


def test_previous_reaches_the_features(start, run):
    start(modules={"urgency": feature(decide_turn)})
    (decision,) = run("try", "do it", "--previous", "deploy the site", "--json").json["decisions"]
    assert decision["detail"] == {"previous_words": 3, "kept_local": "no_consent"}


def test_show_request_prints_the_very_bytes_and_sends_nothing(start, run, jev):
    start(modules={"urgency": feature(decide_turn)}, jev=jev)
    message = "café is down, see https://me:hunter2hunter2@example.com/"
    shown = run("try", message, "--show-request").out
    assert jev.requests == []
    run("try", message)
    assert shown.encode() == jev.raw_requests[0] + b"\n"
    assert "hunter2" not in shown


def test_show_request_previews_before_any_provider_is_chosen(start, run):
    start(modules={"urgency": feature(decide_turn)})
    done = run("try", "hello", "--show-request")
    assert done.json["state"] == {"request": "hello"}
    assert "Hosting is off" in done.err


@pytest.mark.parametrize(
    ("settings", "message", "reason"),
    [({"public_or_sanitized_data_ack": False}, "hi", "ack_required"), ({}, "CONFIDENTIAL: hi", "restricted_marking")],
)
def test_show_request_says_why_nothing_would_go(start, run, jev, settings, message, reason):
    start(settings, {"urgency": feature(decide_turn)}, jev=jev)
    done = run("try", message, "--show-request")
    assert (done.code, done.out) == (0, "")
    assert reason in done.err


def test_a_features_own_option_needs_no_message(start, run):
    def add_try_options(parser):
        parser.add_argument("--shell")

    def try_out(options):
        return options.shell and Decision("asked", "risky", detail={"program": options.shell})

    start(modules={"gate": feature(add_try_options, try_out)})
    assert "[red]x\ufffd[2J" in run("try", "--shell", "[red]x\x1b[2J").out
    assert run("try").code == 2


def test_a_broken_feature_is_a_row_and_the_others_carry_on(start, run):
    def try_out():
        raise ImportError

    start(modules={"broken": feature(try_out), "urgency": feature(decide_turn)})
    assert [d["reason"] for d in run("try", "hello", "--json").json["decisions"]] == ["feature_raised", "unsure"]


def test_try_waits_for_preparation_and_survives_its_failure(start, run):
    def prepare(progress):
        progress("Fetching")
        raise OSError("offline")

    start(modules={"urgency": feature(prepare, decide_turn)})
    done = run("try", "hello", "--json")
    assert done.err.splitlines() == ["Fetching", "urgency could not get ready and will do without (OSError: offline)"]
    assert done.json["decisions"][0]["outcome"] == "unflagged"


def test_features_share_a_group_and_cannot_replace_the_kernels_commands(start, run):
    def offering(*offered):
        def commands():
            return offered

        return feature(commands)

    def refuse(args):
        raise UsageError("no such [file]")

    counting = Command("eval one", "100% of it", lambda args: args.n, lambda p: p.add_argument("n", type=int))
    start(
        modules={"a": offering(counting, Command("guide", "", refuse)), "b": offering(Command("eval two", "", refuse))}
    )
    assert run("eval", "one", 7).code == 7
    assert (run("eval", "two").code, run("eval", "two").err) == (2, "switchyard: no such [file]\n")
    assert (run("eval").code, run("guide").code, run("eval", "--help").code) == (2, 0, 0)
    assert "one, two" in run().out


def test_hermes_warnings_stay_off_the_terminal_and_ours_do_not(start, run, monkeypatch):
    @hookimpl
    def try_out():
        logging.getLogger("tools.registry").warning("check_fn returned False")
        logging.getLogger("hermes_switchyard.receipts").warning("dropping receipts")

    start(modules={"noisy": SimpleNamespace(try_out=try_out)})
    monkeypatch.setattr(logging.root, "handlers", [])
    assert run("try", "hello").err == "dropping receipts\n"


def test_offering_the_command_to_hermes_imports_nothing_heavy():
    code = (
        "import argparse, sys; import hermes_switchyard.host; parser = argparse.ArgumentParser()\n"
        "hermes_switchyard.cli.in_hermes._take_words(parser)\n"
        "print(parser.parse_args(['--help', 'try', '-x']).switchyard_words)\n"
        "print({'rich', 'httpx', 'numpy', 'sqlite3'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['--help', 'try', '-x']\nset()\n"
