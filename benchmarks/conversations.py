"""Whole scripted conversations through real Hermes, with Switchyard off and on.

    uv run --group bench python benchmarks/conversations.py --data DIR [--chart FILE.svg]

The model is a script. It opens a skill or reads a file only when that content is not already in its request, and
bills four characters as a token, cached as far as an earlier request at the same effort began the same way.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import yaml
from common import add_catalog

from hermes_switchyard import text_of
from hermes_switchyard.testing import FakeJev, FakeModel, Hermes, Use

DATA = Path(__file__).parent / "conversations_data"
ARMS = ("off", "defaults", "all on, no key", "all on, Jev")
COLUMNS = ("calls", "input tokens", "cached", "uncached", "Jev requests", "ms added")
DRIVER = """
import time
from hermes_cli.plugins import get_plugin_manager

added = 0.0

def timed(callback):
    def call(**event):
        global added
        started = time.perf_counter()
        try:
            return callback(**event)
        finally:
            added += (time.perf_counter() - started) * 1000
    return call

manager = get_plugin_manager()
for callbacks in [*manager._hooks.values(), manager._middleware.get("llm_request", [])]:
    callbacks[:] = [timed(each) if each.__name__.startswith("switchyard") else each for each in callbacks]
new_agent()
time.sleep(3)  # as long as a person takes to type
for messages in json.load(sys.stdin):
    agent, history, added = new_agent(), None, 0.0
    for message in messages:
        history = agent.run_conversation(message, conversation_history=history)["messages"]
    print(added)
"""


class ScriptedModel:
    def __init__(self, conversations, catalog, jev):
        self.totals = defaultdict(Counter)
        self._turns = iter([(kind, turn) for kind, turns in conversations for turn in turns])
        self._openings = {skill["name"]: squeezed(skill["body"])[:120] for skill in catalog}
        self._jev, self._jev_seen = jev, 0
        self._prefixes = set()
        self._kind = self._plan = None

    def respond(self, request):
        if not self._plan:
            self._kind, turn = next(self._turns)
            self._plan = self._plan_for(turn, request)
        return self._plan.pop(0)

    def usage(self, request):
        tokens = cached = prefix = 0
        for part in [[request.get("reasoning_effort"), request.get("tools")], *request["messages"]]:
            text = json.dumps(part, ensure_ascii=False, separators=(",", ":"))
            tokens, prefix = tokens + len(text) // 4, hash((prefix, text))
            cached = tokens if prefix in self._prefixes else cached
            self._prefixes.add(prefix)
        if request.get("stream"):
            asked, self._jev_seen = len(self._jev.requests) - self._jev_seen, len(self._jev.requests)
            self.totals[self._kind].update(
                dict(zip(COLUMNS, (1, tokens, cached, tokens - cached, asked), strict=False))
            )
        return {"prompt_tokens": tokens, "completion_tokens": 200, "prompt_tokens_details": {"cached_tokens": cached}}

    def _plan_for(self, turn, request):
        seen = squeezed(" ".join(unwrapped(message) for message in request["messages"][1:]))
        plan = []
        if "skill" in turn and self._openings[turn["skill"]] not in seen:
            plan.append(Use("skill_view", {"name": turn["skill"]}))
        if "file" in turn and squeezed(turn["answer"]) not in seen:
            plan.append(Use("read_file", {"path": turn["file"]}))
        plan += [Use("terminal", {"command": f"echo step {number}"}) for number in range(turn.get("steps", 0))]
        return [*plan, "Here is the answer."]


def unwrapped(message):
    text = text_of(message.get("content"))
    return text.replace("\\n", " ").replace('\\"', '"') if message["role"] == "tool" else text


def squeezed(text):
    return " ".join(text.split())


def run(arm, conversations, data):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model, jev = stack.enter_context(FakeModel()), stack.enter_context(FakeJev(0.2))
        hermes = Hermes(folder, model)
        shutil.copytree(DATA / "files", hermes.cwd, dirs_exist_ok=True)
        script = ScriptedModel(conversations, add_catalog(hermes, data), jev)
        model.respond, model.usage = script.respond, script.usage
        hermes.configure()
        hermes.run("switchyard", "try", "build the caches")
        if arm == "off":
            hermes.configure(config={"plugins": {"enabled": []}})
        elif arm != "defaults":
            hermes.configure_everything({"evidence_finder_root": str(hermes.cwd)}, jev=jev if "Jev" in arm else None)
        messages = [[turn["say"] for turn in turns] for _, turns in conversations]
        added = hermes.python(DRIVER, json.dumps(messages)).splitlines()[-len(conversations) :]
    for (kind, _), milliseconds in zip(conversations, added, strict=True):
        script.totals[kind]["ms added"] += round(float(milliseconds))
    totals = script.totals
    return {**totals, "skill and look-up": totals["skill"] + totals["look-up"], "all": sum(totals.values(), Counter())}


def draw(results, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
    kinds = ("skill", "look-up", "other", "all")
    figure, panels = plt.subplots(1, 2, figsize=(10, 3.6), sharey=True, layout="constrained")
    for panel, (column, title) in zip(
        panels, (("calls", "Main-model calls"), ("input tokens", "Input tokens")), strict=True
    ):
        for position, arm in enumerate(ARMS[1:]):
            shares = [100 * results[arm][kind][column] / results["off"][kind][column] for kind in kinds]
            bars = panel.bar([n + (position - 1) * 0.28 for n in range(len(kinds))], shares, 0.26, label=arm)
            panel.bar_label(bars, fmt="%.0f", fontsize=8)
        panel.axhline(100, color="grey", linewidth=0.8, linestyle="--", zorder=0)
        panel.set(title=f"{title}, % of plain Hermes (scripted)", xticks=range(len(kinds)), xticklabels=kinds)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    by_kind = yaml.safe_load((DATA / "conversations.yaml").read_text(encoding="utf-8"))
    conversations = [(kind, turns) for kind, group in by_kind.items() for turns in group]
    results = {arm: run(arm, conversations, options.data) for arm in ARMS}

    print(f"{len(conversations)} scripted conversations\n\n| Kind | Switchyard | {' | '.join(COLUMNS)} |")
    print("|---|---|" + "--:|" * len(COLUMNS))
    for kind, plain in results["off"].items():
        for arm in ARMS:
            cells = [f"{results[arm][kind][column]:,}" for column in COLUMNS]
            for position, column in enumerate(COLUMNS[:2] if arm != "off" else ()):
                cells[position] += f" ({results[arm][kind][column] / plain[column] - 1:+.1%})"
            print(f"| {kind} | {arm} | {' | '.join(cells)} |")
    if options.chart:
        draw(results, options.chart)


if __name__ == "__main__":
    main()
