"""The bill for a simulated week of gateway chat and cron, which the recordings lack.

    python benchmarks/bill_week.py --data DATA [--part chat] [--together]

One person chats in two to four sittings a day, in one conversation a day. One job checks a server every hour, and one
writes a briefing every morning. Results are filler of a likely size, so nothing in them is ever needed again: the
simulation shows prices and caches, and says nothing of hidden details. The other options are those of `bill.py`.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from bill import stock_profile

from hermes_switchyard_bill.replay import command
from hermes_switchyard_bill.replay.recordings import recording

MONDAY = 1_767_571_200
HOUR, DAY = 3_600, 86_400
FILLER = "the council said on Tuesday that prices for rail travel would rise while work on the harbour goes on"
# A message, and the tools that answer it with the characters that each returns.
EXCHANGES = [
    ("thanks!", []),
    ("can you make that shorter?", []),
    ("how do I say 'the bill, please' in Portuguese?", []),
    ("what would you cook with leeks and eggs?", []),
    ("will it rain in Porto tomorrow?", [("web_search", 2_500)]),
    ("is the night train to Vienna still running?", [("web_search", 3_000), ("web_extract", 6_000)]),
    ("compare the two cheapest heat pumps", [("web_search", 3_000), ("web_extract", 9_000), ("web_extract", 7_000)]),
    ("how full is the backup disk?", [("terminal", 700)]),
    ("what did I write down about the boiler?", [("search_files", 900), ("read_file", 4_000)]),
]
CHECK = ("Check the server's disks and services. Say nothing unless something is wrong.", [("terminal", 1_200)])
BRIEFING = ("Write my morning briefing on local news.", [("web_search", 3_000), *[("web_extract", 7_000)] * 4])


class Conversation:
    def __init__(self, rng, start):
        self.rng, self.time, self.messages = rng, start, []

    def exchange(self, message, tools):
        self._add(0, role="user", content=message)
        for tool, chars in tools:
            call = {"id": f"call{len(self.messages)}", "function": {"name": tool, "arguments": self._arguments(tool)}}
            self._add(4, role="assistant", content="", tool_calls=[call])
            self._add(2, role="tool", tool_call_id=call["id"], content=json.dumps({"content": self._filler(chars)}))
        self._add(6, role="assistant", content=self._filler(self.rng.randint(100, 900)))

    def _arguments(self, tool):
        name = {"terminal": "command", "read_file": "path", "search_files": "pattern"}.get(tool, "query")
        return json.dumps({name: "df -h" if tool == "terminal" else self._filler(30)})

    def _filler(self, chars):
        return "\n".join(" ".join(self.rng.choices(FILLER.split(), k=20)) for _ in range(chars // 50 + 1))[:chars]

    def _add(self, seconds, **message):
        self.time += seconds
        self.messages.append({**message, "ts": self.time})


def chats(rng):
    for day in range(7):
        chat = Conversation(rng, 0)
        for hour in sorted(rng.sample(range(8, 23, 2), rng.randint(2, 4))):
            chat.time = MONDAY + day * DAY + hour * HOUR + rng.randrange(HOUR)
            for _ in range(rng.randint(2, 7)):
                chat.exchange(*rng.choice(EXCHANGES))
                chat.time += min(rng.lognormvariate(4.5, 1.2), HOUR / 6)  # the median is a minute and a half
        yield recording(f"chat {day}", "chat", "telegram", chat.messages)


def jobs(rng):
    runs = [(hour * HOUR, CHECK) for hour in range(7 * 24)] + [(day * DAY + 6.5 * HOUR, BRIEFING) for day in range(7)]
    for at, exchange in runs:
        run = Conversation(rng, MONDAY + at + rng.randrange(60))
        run.exchange(*exchange)
        yield recording(f"cron {at}", "cron", "cron", run.messages)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=["chat", "cron", "both"], default="both")
    parser.add_argument("--home", type=Path, help="keep the profile here, so that its skills are embedded only once")
    parser.add_argument("--json", action="store_true")
    command.add_choices(parser)
    args, rng = parser.parse_args(), random.Random(1)
    week = [found for found in (*chats(rng), *jobs(rng)) if args.part in (found.source, "both")]
    with tempfile.TemporaryDirectory() as folder:
        command.report(week, stock_profile((args.home or Path(folder)).absolute(), args.data), {}, args)


if __name__ == "__main__":
    main()
