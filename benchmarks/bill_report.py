"""How long `switchyard bill` takes on a year of heavy use, and how well its estimates match what was simulated.

    python benchmarks/bill_report.py --home FOLDER [--conversations 5000] [--days 365] [--agentburn PROGRAM]

The home is simulated, in the installed Hermes's schema, and is kept for the next run. Times are CPU seconds.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path

from hermes_switchyard.testing.home import Home

SONNET, OPUS, HAIKU = "claude-sonnet-4-5", "claude-opus-4-5", "claude-haiku-4-5"
INPUT_PRICES = {SONNET: 3, OPUS: 5, HAIKU: 1}
SYSTEM = "s" * 8_500 + "<available_skills>" + "k" * 14_000 + "</available_skills>"
HEAD = {"system_prompt": 8_500 / 4, "skill_index": 14_000 / 4, "tool_schemas": 13_500}
TOKENS_PER_OURS = 1.2  # real tokens are shorter than four characters, which the estimate must survive
RESULT_CHARS = {"terminal": 700, "read_file": 3_000, "search_files": 800, "patch": 300, "web_extract": 2_500}
JOBS = [
    {"id": "a41f09c2d7e3", "name": "Inbox check", "schedule": {"kind": "interval", "minutes": 240}},
    {"id": "77b0e5d1c8aa", "name": "Morning briefing", "schedule": {"kind": "cron", "expr": "0 7 * * *"}},
]
# Each with how often it occurs, and its mean number of calls.
KINDS = {"cli": (30, 104), "telegram": (24, 46), "discord": (8, 40), "cron": (28, 8), "subagent": (10, 22)}
VERBS = ("Fix", "Review", "Plan", "Migrate", "Speed up", "Document", "Debug", "Tidy")
THINGS = ("the billing export", "the search index", "the release notes", "the login flow", "the backup job")
COUNTS = ("api_call_count", "input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")


class Conversation:
    """One simulated session, billed under a five-minute marked cache. `truth` is what each part really cost."""

    def __init__(self, rng, session_id, at, model):
        self.rng, self.id, self.at, self.model = rng, session_id, at, model
        self.rows, self.truth, self.counts = [], Counter(), Counter()
        self.cached, self.new = Counter(), Counter(HEAD)

    def play(self, calls, attended, until):
        self.add("user", "user_messages", 300)
        while self.counts["api_call_count"] < calls and self.at < until:
            self.bill()
            if self.rng.random() < (0.85 if attended else 1) and self.counts["api_call_count"] < calls:
                tool = self.rng.choices(list(RESULT_CHARS), (40, 25, 12, 18, 5))[0]
                self.add("assistant", "arguments", 400, tool)
                self.add("tool", f"results:{tool}", RESULT_CHARS[tool], tool)
                continue
            self.add("assistant", "replies", 700)
            pause = self.rng.choices((40, 900, 7_200), (75, 20, 5))[0]
            if self.counts["api_call_count"] < calls and self.at + pause < until:
                self.at += pause
                if pause > 300:
                    self.truth["missed"] += self.dollars(self.cached.total() * 1.15)
                    self.cached, self.new = Counter(), self.new + self.cached
                self.add("user", "user_messages", 300)

    def bill(self):
        self.counts["api_call_count"] += 1
        for column, sizes, rate in (("cache_read_tokens", self.cached, 0.1), ("cache_write_tokens", self.new, 1.25)):
            self.counts[column] += round(sizes.total() * TOKENS_PER_OURS)
            self.truth.update({part: self.dollars(size * rate) for part, size in sizes.items()})
        self.cached, self.new = self.cached + self.new, Counter()

    def add(self, role, part, mean_chars, tool=None):
        text = "x" * (20 + int(self.rng.expovariate(1 / mean_chars)))
        self.at += 6
        self.new[part] += len(text) / 4
        if role == "assistant":
            self.counts["output_tokens"] += round(len(text) / 4 * TOKENS_PER_OURS)
            self.truth[part] += self.dollars(len(text) / 4 * 5)
        if part == "arguments":
            call = [{"function": {"name": tool, "arguments": text[60:]}}]
            self.rows.append((self.id, role, None, json.dumps(call), None, self.at))
        else:
            self.rows.append((self.id, role, text, None, tool, self.at))

    def dollars(self, units):
        return units * TOKENS_PER_OURS * INPUT_PRICES[self.model] / 1e6


def insert(database, table, **values):
    database.execute(
        f"INSERT INTO {table} ({','.join(values)}) VALUES ({','.join('?' * len(values))})", [*values.values()]
    )


def record_usage(database, played, model, counts, task=""):
    units = counts["cache_read_tokens"] * 0.1 + counts["cache_write_tokens"] * 1.25 + counts["output_tokens"] * 5
    cost = (units + counts["input_tokens"]) * INPUT_PRICES[model] / 1e6
    usage = {"model": model, "billing_provider": "anthropic", "estimated_cost_usd": cost, "cost_status": "estimated"}
    usage |= {column: counts[column] for column in COUNTS}
    seen = {"first_seen": played.rows[0][-1], "last_seen": played.at}
    insert(database, "session_model_usage", session_id=played.id, task=task, **usage, **seen)
    return usage


def start_time(rng, kind, days, now):
    """People work in the daytime and on weekdays; cron jobs at any time."""
    while True:
        at = now - 600 - rng.random() * (days * 86_400 - 4_000)
        moment = datetime.fromtimestamp(at)
        busy = (1 if 9 <= moment.hour < 18 else 0.35 if moment.hour >= 7 else 0.02) * (
            1 if moment.weekday() < 5 else 0.3
        )
        if kind == "cron" or rng.random() < busy:
            return at


def simulate(home, conversations, days):
    from hermes_state import SessionDB

    config = {"model": {"provider": "anthropic", "default": SONNET}, "mcp_servers": {"tracker": {"command": "none"}}}
    Home(home).configure(config=config)
    (home / "cron").mkdir(exist_ok=True)
    (home / "cron" / "jobs.json").write_text(json.dumps({"jobs": JOBS}))
    measured = home / "plugin-data" / "hermes-switchyard" / "bill"
    measured.mkdir(parents=True, exist_ok=True)
    (measured / "servers.json").write_text(
        json.dumps({"version": 1} | {f"on {kind}": {"tracker": 0.2} for kind in KINDS})
    )
    SessionDB(home / "state.db").close()
    rng, now, truth, parent = random.Random(1), time.time(), Counter(), None
    with closing(sqlite3.connect(home / "state.db")) as database, database:
        for (trigger,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {trigger}")  # the search index takes minutes to fill, and is not read
        for number in range(conversations):
            kind = rng.choices(list(KINDS), [weight for weight, _ in KINDS.values()])[0]
            session_id = (
                f"cron_{rng.choices(JOBS, (6, 1))[0]['id']}_20260101_{number:06}" if kind == "cron" else f"s{number}"
            )
            started_at = start_time(rng, kind, days, now)
            model = OPUS if kind == "cli" and rng.random() < 0.3 else SONNET
            played = Conversation(rng, session_id, started_at, model)
            played.play(1 + int(rng.expovariate(1 / KINDS[kind][1])), kind not in ("cron", "subagent"), now - 60)
            columns = "session_id, role, content, tool_calls, tool_name, timestamp"
            database.executemany(f"INSERT INTO messages ({columns}) VALUES (?, ?, ?, ?, ?, ?)", played.rows)
            about = {"id": session_id, "source": kind, "started_at": started_at, "ended_at": played.at}
            about |= {"title": f"{rng.choice(VERBS)} {rng.choice(THINGS)} #{number}", "message_count": len(played.rows)}
            about |= {"parent_session_id": parent if kind == "subagent" else None, "system_prompt": SYSTEM}
            insert(database, "sessions", **about, **record_usage(database, played, model, played.counts))
            if kind == "cli":
                parent = session_id
                record_usage(database, played, HAIKU, Counter(api_call_count=1, input_tokens=400), "title_generation")
                if reviews := played.counts["api_call_count"] // 30:
                    counts = Counter({column: value // 30 for column, value in played.counts.items()})
                    counts.update(api_call_count=reviews, cache_read_tokens=counts["cache_read_tokens"] * 2)
                    record_usage(database, played, model, counts, "background_review")
            truth.update(played.truth)
            truth["messages"] += len(played.rows)
    (home / "truth.json").write_text(json.dumps(truth))


def measure(label, command, home):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "HERMES_HOME": str(home)}
    started = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    wall = time.perf_counter() - started
    print(f"{label:34} {used.ru_utime + used.ru_stime:5.2f} s CPU {wall:6.2f} s wall {used.ru_maxrss / 1024:5.0f} MB")
    return output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--conversations", type=int, default=5_000)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--agentburn", help="its program, installed in an environment of its own")
    parser.add_argument("--simulate", action="store_true", help="only make the home")
    args = parser.parse_args()
    home = args.home.absolute()
    if args.simulate:
        if (home / "state.db").exists() or (home / "config.yaml").exists():
            raise SystemExit(f"{home} is in use: give an empty folder")
        os.environ["HERMES_HOME"] = str(home)
        return simulate(home, args.conversations, args.days)
    if not (home / "truth.json").exists():  # in another process, since a child inherits this one's peak memory
        subprocess.run([sys.executable, *sys.argv, "--simulate"], check=True)
    truth = json.loads((home / "truth.json").read_text())
    print(f"{truth.pop('messages'):,} messages, {(home / 'state.db').stat().st_size / 1e6:,.0f} MB")
    bill, days = [str(Path(sys.executable).with_name("switchyard")), "bill"], ["--days", str(args.days + 1)]
    (home / "plugin-data" / "hermes-switchyard" / "prices.json").unlink(missing_ok=True)
    report = json.loads(measure("bill --json", [*bill, *days, "--json"], home))
    measure("bill", [*bill, *days], home)
    measure("bill --html", [*bill, *days, "--html", str(home / "bill.html")], home)
    measure("bill, 30 days", bill, home)
    if args.agentburn:
        peer = [args.agentburn, "--agent", "hermes", "--db", str(home / "state.db"), "--no-cache", *days]
        (home / "agentburn.json").write_bytes(measure("agentburn --json", [*peer, "--json"], home))
        measure("agentburn why", [args.agentburn, "why", *peer[1:]], home)

    found = {own["part"]: own["cost"] for own in report["by_part"]}
    found["missed"] = sum(own["cost"] for own in report["cache_misses"] if own["cause"] == "expired")
    print(f"\n${report['cost']:,.2f}. Parts from {report['estimated']['sessions_read']:,} sessions:")
    for part, cost in sorted(truth.items(), key=lambda item: -item[1]):
        print(f"{part:24} {cost / report['cost']:6.1%} simulated {found.get(part, 0) / report['cost']:6.1%} estimated")
    return None


if __name__ == "__main__":
    main()
