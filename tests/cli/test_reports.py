"""`receipt`, `stats` and `wow`: true to what was recorded, with losses as losses and unknowns as unknown."""

import shutil
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from hermes_switchyard import Decision, Figure, hermes, hookimpl
from hermes_switchyard.prompt import Prices
from hermes_switchyard.receipts.database import DAY, FILENAME


def usage(model="main", **saved):
    return {"event": "usage", "detail": {"model": model}, "amounts": {"billed": 700, **saved}}


@hookimpl
def decide_turn(turn):
    return Decision("measured", "short" if len(turn.request) < 9 else "long", amounts={"letters": len(turn.request)})


@hookimpl
def report(totals):
    yield Figure("Letters read", totals.get("letters"), "letters")
    yield Figure("Letters understood", None)


RULER = {"ruler": SimpleNamespace(decide_turn=decide_turn, report=report)}


@pytest.fixture
def conversed(start):
    host = start(modules=RULER)
    for session, message in [("a", "hello"), ("a", "No, I meant the other one"), ("b", "hi")]:
        host.turn(message, session=session).finish()
    host.profile.writer.flush(60)
    return host


@pytest.fixture
def priced(start, monkeypatch):
    monkeypatch.setattr(hermes, "prices", lambda model, provider: {"main": Prices(10, 100)}.get(model))
    return start()


def test_a_receipt_holds_the_whole_turn(conversed, run):
    first, second = run("receipt", "--session", "a", "--last", 5).json
    assert [d["reason"] for d in first["decisions"] + second["decisions"]] == ["short", "long"]
    assert first["labels"] == {"turn_completed": True, "tool_error_in_turn": False, "next_turn_user_correction": True}
    assert run("receipt").json["session_id"] == "b"
    assert run("receipt", "--human", "--last", 2).out.count("measured") == 2


@pytest.mark.parametrize(
    ("words", "reason"),
    [([], "no_receipt"), (["--last", 3], "no_receipt_history"), (["--session", "x"], "no_matching_receipts")],
)
def test_no_receipt_is_exit_1_with_a_reason(start, run, words, reason):
    start()
    done = run("receipt", *words)
    assert (done.code, done.json["reason"]) == (1, reason)


@pytest.mark.parametrize("words", ["receipt --last 0", "stats --since soon", "stats --since 0d", "wow --days 3651"])
def test_bad_usage_is_exit_2_and_names_the_option(start, run, words):
    start()
    done = run(*words.split())
    assert done.code == 2
    assert f"{words.split()[1]}: must be" in done.err


@pytest.mark.parametrize("command", ["receipt", "stats", "wow"])
def test_a_corrupt_file_is_explained(start, run, command):
    folder = start().profile.folder
    folder.mkdir(parents=True)
    (folder / FILENAME).write_text("not a database" * 99)
    done = run(command)
    assert done.code == 1
    assert "is corrupt" in done.err


def test_stats_counts_turns_reasons_and_outcome_labels(conversed, run):
    stats = run("stats", "--json").json
    assert (stats["turns"], stats["sessions"]) == (3, 2)
    assert stats["features"]["ruler"]["reasons"] == {"short": 2, "long": 1}
    assert stats["labels"]["next_turn_user_correction"] == {"true": 1, "labeled": 1, "unknown": 2, "rate": 1}
    assert "Next message was a correction" in run("stats").out


def test_since_leaves_out_older_turns(start, run, record):
    record(start(), *({"event": "turn", "at": time.time() - age} for age in (60, 7_200, 8 * DAY)))
    assert [run("stats", "--since", age, "--json").json["turns"] for age in ("30m", "24h", "2w")] == [1, 2, 3]


def test_wow_shows_features_own_figures(conversed, run):
    lines = [" ".join(line.split()) for line in run("wow").out.splitlines()]
    assert {"ruler Letters read 32 letters", "Letters understood unknown"} <= set(lines)


def test_wow_leads_with_the_share_of_the_bill_and_leaves_out_jev_and_codes(priced, run, record):
    record(priced, usage(**{"saved.f": 400, "saved.g": -100}), {"feature": "f", "outcome": "some_code"})
    savings, out = run("wow", "--json").json["savings"], " ".join(run("wow").out.split())
    assert savings["share"] == pytest.approx(0.3)
    assert savings["dollars"] == savings["net_dollars"] == pytest.approx(300 * 10e-6)
    assert "30.0% lower" in out[:80]
    assert all(words in out for words in ("f saved 40.0%", "g cost 10.0%"))
    assert "Jev" not in out
    assert "some_code" not in out


def test_jev_is_shown_to_those_who_use_it_and_its_cost_is_taken_off(priced, run, record):
    record(priced, usage(**{"saved.f": 300}), {"event": "request", "cost": 0.001})
    assert run("wow", "--json").json["savings"]["net_dollars"] == pytest.approx(0.002)
    assert "Jev" in run("wow").out
    record(priced, {"event": "request", "cost": None})
    assert run("wow", "--json").json["savings"]["net_dollars"] is None


def test_a_loss_shows_as_a_loss(priced, run, record):
    record(priced, usage(**{"saved.f": -200}))
    assert run("wow", "--json").json["savings"]["net_dollars"] < 0
    assert all(words in run("wow").out for words in ("40.0% higher", "Added to the bill"))


def test_the_share_is_known_without_a_price(priced, run, record):
    record(priced, usage(**{"saved.f": 300}), usage("unpriced", **{"saved.f": 300}))
    savings = run("wow", "--json").json["savings"]
    assert (savings["share"], savings["unit"], savings["dollars"]) == (pytest.approx(0.3), "input_tokens", None)


def test_a_feature_is_not_believed_about_its_own_saving(priced, run, record):
    unpriced = {"event": "usage", "detail": {"model": "main"}, "amounts": {"input_tokens": 100}}
    record(priced, {"event": "turn"}, unpriced, {"feature": "f", "amounts": {"saved_input_tokens": 5_000}})
    assert run("wow", "--json").json["savings"]["share"] is None
    assert "the saving is unknown" in run("wow").out


def test_prices_come_from_hermes_own_table():
    price = hermes.prices("gpt-4o", "openai")
    assert 0 < price.input < price.output
    assert hermes.prices("mock-1", "custom") is None


def test_the_slash_command_answers_in_plain_text(conversed):
    slash = conversed.ctx.commands["switchyard"]
    assert "3 turns in 2 conversations" in slash("wow")
    assert "last 30 days" in slash("wow --days 30")
    assert "short 2" in slash("stats")
    assert "ready" in slash("status")
    assert slash("") == slash("wow soon")
    assert "/switchyard wow" in slash("help")
    assert "\x1b" not in slash("wow")


def test_the_page_is_self_contained_in_light_and_dark_and_keeps_names_as_text(start, run, record, tmp_path):
    name = '<img src=x onerror="document.title=1">'
    days = (usage(**{f"saved.{name}": 700}) | {"at": time.time() - age * DAY} for age in (0, 2))
    record(start(), *days)
    assert run("wow", "--html", tmp_path / "wow.html").code == 0
    assert run("wow", "--html", tmp_path / "missing" / "wow.html").code == 2
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        fetched, backgrounds = [], set()
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((tmp_path / "wow.html").as_uri())
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert (len(fetched), len(backgrounds)) == (1, 2)
        assert name in page.inner_text("table")
        assert sum(bar.bounding_box()["height"] > 50 for bar in page.locator("svg rect").all()) == 4
