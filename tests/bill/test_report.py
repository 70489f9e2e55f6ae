"""`switchyard bill`, on databases that Hermes's own `SessionDB` writes."""

import asyncio
import json
import os
import random
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from unittest import mock

import pytest
from hermes_state import SessionDB
from playwright.sync_api import sync_playwright

from hermes_switchyard import cli
from hermes_switchyard.contract.receipt import Receipt
from hermes_switchyard.prompt import Prices
from hermes_switchyard_bill.report import command, figures, page, parts

DAY, HOUR = 86_400, 3_600
PRICES = {"big": {"input": 10, "output": 50}, "small": {"input": 1, "output": 5}}
SYSTEM = "s" * 4_000 + "<available_skills>" + "k" * 7_982 + "</available_skills>"
HOSTILE = "<script>alert(1)</script>\x1b[2J[bold]\nsecret plans"


class Books:
    def __init__(self, host):
        self.host, self.db = host, SessionDB(host.path / "state.db")

    def session(self, name, source="cli", *, ago=HOUR, messages=None, title=None, parent=None, **usage):
        """`messages` are (seconds from the start, role, text or fields)."""
        self.db.create_session(name, source, system_prompt=SYSTEM, parent_session_id=parent)
        start = time.time() - ago
        for offset, role, body in messages or [(0, "user", "hi"), (1, "assistant", "hello")]:
            fields = body if isinstance(body, dict) else {"content": body}
            self.db.append_message(name, role, timestamp=start + offset, **fields)
        self.use(name, **usage)
        self.sql("UPDATE sessions SET started_at = ?, title = ? WHERE id = ?", start, title, name)

    def use(self, name, **usage):
        usual = {"model": "big", "billing_provider": "custom", "input_tokens": 10_000, "output_tokens": 100}
        self.db.update_token_counts(name, **usual | {"api_call_count": 1} | usage)
        self.sql("UPDATE session_model_usage SET first_seen = 1")

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.host.path / "state.db")) as database, database:
            database.execute(statement, values)

    def receipt(self, **fields):
        self.host.profile.writer.write(Receipt(**{"feature": "kernel", "outcome": "observed", "reason": ""} | fields))

    def jobs(self, *jobs):
        (self.host.path / "cron").mkdir(exist_ok=True)
        (self.host.path / "cron" / "jobs.json").write_text(json.dumps({"jobs": jobs}))

    def report(self, days=30):
        return figures.collect(self.host.kit("bill"), days)


@pytest.fixture
def books(switchyard):
    opened = []

    def start(config=None, prices=PRICES, features=None):
        settings = {"model_prices": prices, "features": {"cache": None, "prefix": None} | (features or {})}
        opened.append(Books(switchyard(["bill"], settings, config=config)))
        return opened[-1]

    with mock.patch.dict(os.environ):
        yield start
    for own in opened:
        own.db.close()


def keyed(rows, key, value="cost"):
    return {row[key]: row[value] for row in rows}


def test_every_source_is_counted_once_and_children_join_their_conversation(books):
    own = books()
    own.session("chat", title="Fares")
    own.db.end_session("chat", "compression")
    own.session("chat-2", parent="chat")
    own.session("helper", "subagent", parent="chat-2")
    own.session("phone", "telegram")
    own.use("phone", model="small")
    own.session("cron_abc_20260101_070000", "cron")
    own.db.end_session("cron_abc_20260101_070000", "compression")
    own.session("later", "cron", parent="cron_abc_20260101_070000")
    own.db.record_auxiliary_usage("chat", "vision", model="small", billing_provider="custom", input_tokens=1_000)
    own.receipt(session_id="chat/review", event="usage", detail={"model": "big"}, amounts={"input_tokens": 2_000})
    own.jobs({"id": "abc", "name": "Briefing"})
    report = own.report()
    assert (report["calls"], report["prompt_tokens"], report["output_tokens"]) == (9, 73_000, 700)
    assert keyed(report["by_source"], "label") == pytest.approx(
        {"Terminal": 0.21, "Cron: Briefing": 0.21, "Telegram": 0.1155, "Subagents": 0.105}
        | {"Background review": 0.02, "Side task: vision": 0.001}
    )
    for rows in ("by_day", "by_model", "by_source", "by_part", "dearest_conversations"):
        assert sum(row["cost"] for row in report[rows]) == pytest.approx(report["cost"]), rows
    assert keyed(report["dearest_conversations"], "title", "calls")["Fares"] == 5


def test_a_review_that_hermes_recorded_is_not_counted_again_from_receipts(books):
    own = books()
    own.session("chat")
    own.db.record_auxiliary_usage("chat", "background_review", model="big", input_tokens=2_000)
    own.receipt(session_id="chat/review", event="usage", detail={"model": "big"}, amounts={"input_tokens": 2_000})
    assert own.report()["prompt_tokens"] == 12_000


def test_totals_that_hermes_did_not_itemise_are_kept(books):
    own = books()
    own.session("chat")
    own.use("chat", input_tokens=30_000, output_tokens=300, api_call_count=3, absolute=True)
    assert (own.report()["calls"], own.report()["prompt_tokens"]) == (3, 30_000)


def test_a_long_conversation_counts_only_for_its_days_in_the_window(books):
    own = books()
    days = [(day * DAY + step, role, "hi") for day in (0, 38) for step, role in enumerate(("user", "assistant"))]
    own.session("long", "telegram", ago=40 * DAY, messages=days, api_call_count=2)
    own.session("old", ago=31 * DAY)
    report = own.report()
    assert (report["calls"], report["prompt_tokens"], report["estimated"]["tokens"]) == (1, 5_000, True)
    assert [day["calls"] for day in report["by_day"]] == [1, 0, 0]
    assert (own.report(60)["prompt_tokens"], own.report(60)["estimated"]["tokens"]) == (20_000, False)


@pytest.mark.parametrize(
    ("usage", "cost", "basis"),
    [
        ({"actual_cost_usd": 3.0, "estimated_cost_usd": 2.0}, 3.0, "provider"),
        ({"estimated_cost_usd": 2.0, "cost_status": "estimated"}, 0.105, "model_prices"),
        ({"model": "other", "estimated_cost_usd": 2.0, "cost_status": "estimated"}, 2.0, "hermes"),
        ({"model": "gpt-4o", "billing_provider": "openai"}, 0.026, "price_list"),
        ({"model": "openai/gpt-4o", "billing_mode": "subscription_included"}, None, "subscription"),
        ({"model": "other", "estimated_cost_usd": 0.0, "cost_status": "unknown"}, None, "unknown"),
    ],
)
def test_the_best_known_price_is_used_and_an_unknown_cost_is_null(books, usage, cost, basis):
    own = books()
    own.session("chat", **usage)
    report = own.report()
    assert (report["cost"], list(report["cost_basis"])) == (pytest.approx(cost), [basis])
    assert report["estimated"]["cost"] == (basis not in ("provider", "subscription", "unknown"))
    assert sum(part["share"] for part in report["by_part"]) == pytest.approx(1)
    assert ("$" in own.host.slash("bill")) == ("$" in page.render(report)) == (cost is not None)


def test_one_model_without_a_price_makes_the_cost_a_floor(books):
    own = books()
    own.session("chat")
    own.db.record_auxiliary_usage("chat", "vision", model="local", billing_provider="custom", input_tokens=10)
    assert (own.report()["cost"], own.report()["known_cost"]) == (None, pytest.approx(0.105))
    assert "at least $0.1" in own.host.slash("bill")
    assert "No price is known for local" in own.host.slash("bill")


def test_receipts_give_the_saving_the_misses_and_the_price_of_an_hour(books):
    own = books()
    own.session("chat", ago=0, input_tokens=0, cache_write_tokens=10_000, output_tokens=0)
    amounts = {"billed": 15_000, "saved.prefix": 5_000, "hour_write_tokens": 5_000}
    own.receipt(event="usage", detail={"model": "big"}, amounts=amounts)
    own.receipt(
        feature="cache",
        event="x",
        outcome="missed",
        reason="tools_changed",
        amounts={"missed_tokens": 400},
        at=time.time() - 60,
    )
    report = own.report()
    assert report["cost"] == pytest.approx((5_000 * 12.5 + 5_000 * 20) / 1e6)
    assert (report["saved_share"], report["saved"]["cost"]) == pytest.approx((0.25, 0.05))
    assert [(m["cause"], m["tokens"], m["estimated"]) for m in report["cache_misses"]] == [
        ("tools_changed", 400, False)
    ]


def paused(own, name, pause):
    """A head of 10,000 tokens, 7,000 of it tools, and a result of 1,000 that is sent twice."""
    call = {"id": "a", "type": "function", "function": {"name": "read_file", "arguments": "{}"}}
    messages = [
        (0, "user", "go"),
        (1, "assistant", {"tool_calls": [call]}),
        (2, "tool", {"content": "r" * 4_000, "tool_name": "read_file"}),
        (3, "assistant", "done"),
        (pause, "user", "more"),
        (pause + 1, "assistant", "done"),
    ]
    usage = {"input_tokens": 0, "cache_read_tokens": 10_000, "cache_write_tokens": 22_050, "output_tokens": 0}
    own.session(name, ago=5 * HOUR, messages=messages, api_call_count=3, **usage)


def test_parts_and_earlier_misses_are_estimated_from_sizes_and_times(books):
    own = books()
    paused(own, "chat", 900)
    report = own.report()
    shares = keyed(report["by_part"], "part", "share")
    assert shares["tool_schemas"] / shares["system_prompt"] == pytest.approx(7, rel=0.02)
    assert shares["skill_index"] / shares["system_prompt"] == pytest.approx(2, rel=0.02)
    assert shares["results:read_file"] == pytest.approx(2_500 / 28_560, abs=0.02)
    missed = keyed(report["cache_misses"], "cause", "tokens")
    assert missed == pytest.approx({"expired": 11_000, "first_request": 10_000}, rel=0.01)


def test_replies_that_a_compaction_copied_are_not_calls(books):
    own = books()
    turn = [(0, "user", "u" * 400), (1, "assistant", "a")]
    after = [
        (2, "user", "[CONTEXT COMPACTION] summary"),
        (2, "assistant", "copy"),
        (3, "user", "u"),
        (4, "assistant", "a"),
    ]
    own.session("chat", messages=turn + after, api_call_count=2, input_tokens=0, cache_write_tokens=20_000)
    assert keyed(own.report()["cache_misses"], "cause", "tokens") == pytest.approx(
        {"history_changed": 10_000, "first_request": 10_000}, rel=0.02
    )


def test_a_sample_still_adds_up_to_the_bill(books, monkeypatch):
    own, rng = books(), random.Random(0)
    for number in range(40):
        own.session(f"s{number}", input_tokens=rng.randrange(4_000, 90_000))
    whole = keyed(own.report()["by_part"], "part", "share")
    monkeypatch.setattr(parts, "MOST_CALLS_READ", 20)
    report = own.report()
    assert report["estimated"]["sessions_read"] <= 20 < report["estimated"]["sessions"]
    assert sum(part["cost"] for part in report["by_part"]) == pytest.approx(report["cost"])
    assert keyed(report["by_part"], "part", "share") == pytest.approx(whole, abs=0.02)


def test_only_a_server_that_is_on_and_never_called_is_named_with_its_measured_size(books):
    own = books({"mcp_servers": {"idle-one": {}, "busy": {}, "deferred": {}, "off": {"enabled": False}}})
    calls = [
        {"function": {"name": "mcp__busy__get"}},
        {"function": {"name": "tool_call", "arguments": "mcp__deferred__a"}},
    ]
    for number in range(5):
        own.session(f"s{number}", messages=[(0, "user", "hi"), (1, "assistant", {"tool_calls": calls[: number // 2]})])
    assert keyed(own.report()["actions"], "command") == {"hermes config set mcp_servers.idle-one.enabled false": None}
    turn = own.host.turn("hi", platform="cli")
    tools = [{"type": "function", "function": {"name": name}} for name in ("mcp__idle_one__a", "mcp__busy__getit")]
    turn.request({"model": "big", "messages": [{"role": "user", "content": "hi"}], "tools": tools})
    turn.finish()
    report = own.report()
    assert report["actions"][0]["cost"] == pytest.approx(keyed(report["by_part"], "part")["tool_schemas"] / 2)


def test_cron_jobs_that_still_run_get_a_command(books):
    own = books()
    often = {"id": "often", "schedule": {"kind": "interval", "minutes": 30}}
    own.jobs(often, {"id": "cold", "schedule": {"kind": "cron"}}, often | {"id": "paused", "enabled": False})
    for job in ("often", "cold", "paused", "removed"):
        for run in range(3):
            own.session(f"cron_{job}_20260101_07000{run}", "cron")
    assert keyed(own.report()["actions"], "command") == pytest.approx(
        {"hermes cron pause cold": 0.315, "hermes cron edit often --schedule 'every 60m'": 0.1575}
    )


@pytest.mark.parametrize(
    ("off", "kinds"), [({}, []), ({"cache": False, "prefix": False}, ["long_prefix", "short_cache"])]
)
def test_a_feature_is_advised_only_when_it_is_off(books, off, kinds):
    own = books(features=off)
    paused(own, "chat", 900)
    assert sorted(action["kind"] for action in own.report()["actions"]) == kinds


def test_subagents_are_offered_a_cheaper_model_that_is_already_in_use(books):
    own = books({"model": {"provider": "custom"}})
    own.session("helper", "subagent")
    own.session("chat", model="small")
    assert keyed(own.report()["actions"], "command") == pytest.approx(
        {"hermes config set delegation.model small": 0.0945}
    )
    assert own.host.kit("bill").prices("small") == Prices(1, 5)


def test_a_chat_is_told_no_title_and_no_job_name(books):
    own = books()
    own.session("chat", title="secret plans")
    own.jobs({"id": "abc", "name": "secret plans", "schedule": {"minutes": 5}})
    for run in range(3):
        own.session(f"cron_abc_20260101_07000{run}", "cron")
    answer = own.host.slash("bill 7d")
    assert "4 model calls" in answer
    assert "Cron: abc" in answer
    assert "secret" not in answer
    assert own.host.slash("bill soon").startswith("Usage")


def test_the_slash_command_leaves_the_event_loop(books, monkeypatch):
    host = books().host
    monkeypatch.setattr(command, "answer", lambda kit, words: threading.current_thread().name)

    async def gateway():
        with host.serving():
            return await host.ctx.commands["switchyard"]("bill")

    assert asyncio.run(gateway()) != threading.current_thread().name == host.slash("bill")


def test_the_command_changes_nothing_and_keeps_titles_as_text(books, capsys, tmp_path):
    own = books()
    own.session("chat", HOSTILE, title=HOSTILE, model=HOSTILE, ago=9 * DAY, estimated_cost_usd=1.0)
    own.db.close()
    before = (own.host.path / "state.db").read_bytes()
    assert cli.main(["bill"]) == cli.main(["bill", "--html", str(tmp_path / "bill.html")]) == 0
    shown = capsys.readouterr().out
    assert "[bold] secret plans" in shown
    assert "\x1b" not in shown
    assert (own.host.path / "state.db").read_bytes() == before
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        tab = browser.new_page(viewport={"width": 360, "height": 700})
        tab.goto((tmp_path / "bill.html").as_uri())
        assert "<script>alert(1)</script>" in tab.inner_text("table")
        assert tab.locator("script").count() == 0
        assert tab.locator(".chart rect").bounding_box()["height"] > 100
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_no_history_is_an_empty_bill_and_bad_input_is_named(switchyard, capsys, tmp_path):
    host = switchyard(["bill"])
    with mock.patch.dict(os.environ):
        assert cli.main(["bill", "--json", "--html", str(tmp_path / "bill.html")]) == 0
        report = json.loads(capsys.readouterr().out)
        assert (report["calls"], report["cost"], report["saved_share"]) == (0, 0, None)
        assert cli.main(["bill", "--days", "1e30"]) == 0
        assert [cli.main(["bill", "--days", days]) for days in ("0", "nan", "inf")] == [2, 2, 2]
        (host.path / "state.db").write_text("not a database" * 100)
        assert cli.main(["bill"]) == 2
        assert "cannot read" in capsys.readouterr().err
