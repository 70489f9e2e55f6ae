"""Two checks on the replay: against the usage that providers recorded, and against real Hermes.

    python benchmarks/bill_check.py --data DATA [--only usage|hermes]

For the second, real Hermes talks to the test kit's strict provider, which says what the recording's model said. Every
tool's handler is replaced by one that gives the recorded result, so no recorded command is run.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import median

import yaml
from attrs import evolve
from bill import recordings

from hermes_switchyard import Savings
from hermes_switchyard.driver import Driver
from hermes_switchyard.prompt import MARKERS, Charge, Prompt, ProviderCache, Route
from hermes_switchyard.receipts.queries import summarize
from hermes_switchyard.testing import FakeModel, FakeProvider, Hermes, Reply, Use
from hermes_switchyard_bill._hermes import Head
from hermes_switchyard_bill.replay import workers
from hermes_switchyard_bill.replay.player import Player, Stage
from hermes_switchyard_bill.replay.runs import Replay, Run

WIRES = {
    "anthropic": ("anthropic", "claude-opus-4-7"),
    "chat": ("automatic", "mock-1"),
    "responses": ("automatic", "gpt-5.4"),
}
TOOLS = {"patch", "read_file", "search_files", "terminal", "write_file"}
# Requests that Hermes would make of its own accord, which no recording has.
QUIET = {
    "agent": {"environment_probe": False, "verify_on_stop": False},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
    "compression": {"enabled": False},
}
CONVERSE = """
from hermes_cli.tools_config import _get_platform_tools
from hermes_cli.config import load_config
from hermes_switchyard.runtime.profiles import Profiles
from tools.registry import registry

turns, results = json.load(sys.stdin)
toolsets = sorted(_get_platform_tools(load_config(), "cli"))
agent = new_agent(platform="cli", enabled_toolsets=toolsets, max_iterations=999)
for loading in Profiles.of_plugin.serving().warming:
    loading.result()

def recorded(name, args, **context):
    return next(results.pop(at)[2] for at, (tool, given, _) in enumerate(results) if (tool, given) == (name, args))

for name in {tool for tool, _, _ in results}:
    registry.get_entry(name).handler = lambda args, name=name, **context: recorded(name, args)
history = None
for pause, message in turns:
    wait(pause)
    history = agent.run_conversation(message, conversation_history=history)["messages"]
"""


def against_usage(found):
    """The input bill of plain Hermes, behind a prefix that makes the first request as large as it was recorded."""
    pairs, agreed, calls = [], 0, 0
    for recording in found:
        if not all(step.usage for step in recording.steps):
            continue
        billed = [Charge.reported(step.usage) for step in recording.steps]
        prefix = "." * max(round(billed[0].tokens * 4) - len(recording.steps[0].said), 1)
        stage = Stage(Driver(), ProviderCache(), MARKERS, "claude-opus-4-7", charged=())
        player = Player(stage, Head(None, [], [prefix], "5m", keeps_old_thinking=True), recording, "check")
        list(player.play(1))
        # Whether the first call found its prefix cached depends on conversations that were not recorded.
        pairs.append(list(zip(player.tally.charges, billed, strict=True))[1:])
        agreed += sum((ours.read > ours.tokens / 2) == (theirs.read > theirs.tokens / 2) for ours, theirs in pairs[-1])
        calls += len(pairs[-1])
    print(f"{len(pairs)} conversations, {calls:,} calls after the first. Hit or miss agrees on {agreed / calls:.1%}.")
    measures = {
        "Prompt tokens": lambda ours, theirs: (ours.tokens, theirs.tokens),
        "Input cost": lambda ours, theirs: (ours.cost(MARKERS), theirs.cost(MARKERS)),
        "Input cost, at the recorded sizes": lambda ours, theirs: (
            ours.cost(MARKERS) * theirs.tokens / ours.tokens,
            theirs.cost(MARKERS),
        ),
    }
    for name, measure in measures.items():
        sums = [[sum(side) for side in zip(*(measure(*pair) for pair in own), strict=True)] for own in pairs if own]
        whole = sum(ours for ours, _ in sums) / sum(theirs for _, theirs in sums) - 1
        typical = median(abs(ours / theirs - 1) for ours, theirs in sums)
        print(f"{name}: {whole:+.1%} in all, {typical:.1%} off in the median conversation")


def playable(recording, most_steps=60):
    """Its whole turns that use only file and terminal tools, with time passing only between turns."""
    steps, turn, clock, previous = [], [], 0.0, 0.0
    for step in recording.steps[:most_steps]:
        if not turn:
            clock += step.asked_at - previous + 1
        previous = step.answered_at
        uses = [use for use in step.uses if use.tool in TOOLS]
        if uses or not step.uses:
            said = "" if turn else step.said or "Continue."
            turn.append(evolve(step, asked_at=clock, answered_at=clock, said=said, typed=not turn, uses=uses))
        if not step.uses:
            steps, turn = steps + turn, []
    return recording._replace(steps=steps)


def in_real_hermes(hermes, provider, recording):
    """The provider's bill. Like the replay's model, this one makes a call again if it was sent back."""
    steps, made = iter(recording.steps), []

    def respond(request):
        prompt = Prompt.read(request, Route(api_mode=provider.api_mode))
        results = [block.text for block in prompt.of_kind("result") if block.step == prompt.steps]
        answered = zip(made, results, strict=False)
        held = [use for use, text in answered if text.startswith('{"error"') and not use.result.startswith('{"error"')]
        step = evolve(recording.steps[0], reply="", thinking_chars=0, uses=held) if held else next(steps)
        made[:] = [] if held else step.uses
        return Reply(step.reply, [Use(use.tool, use.arguments) for use in step.uses], "." * step.thinking_chars)

    provider.respond = respond
    starts = [step for step in recording.steps if step.said]
    times = [starts[0].asked_at, *(step.asked_at for step in starts)]
    turns = [(step.asked_at - before, step.said) for step, before in zip(starts, times, strict=False)]
    results = [(use.tool, use.arguments, use.result) for step in recording.steps for use in step.uses]
    hermes.python(CONVERSE, json.dumps([turns, results]))
    return provider.cost


def in_replay(hermes, recording, runs):
    """Hidden edits are not charged, since the provider's script does not read the text again."""
    config = yaml.safe_load((hermes.path / "config.yaml").read_text(encoding="utf-8"))
    with workers.started(Replay([recording], hermes.path, config, charged=())) as worker:
        features = tuple(worker.installed().features)
        return [worker.play(Run(features if on else (), *WIRES[wire]), int).tallies[0].cost for wire, on in runs]


def saved_by_ledger(hermes):
    return Savings.of(summarize(hermes.path / "plugin-data" / "hermes-switchyard"), lambda model: None).share()


def against_hermes(found):
    print("| Conversation | Calls | Format | Replay's error: plain | All features | Saved | Ledger says |")
    longest = {}
    for recording in sorted(map(playable, found), key=lambda recording: len(recording.steps)):
        longest[recording.source] = recording
    for recording in [longest[source] for source in ("claude-code-amytis", "claude-code-entire", "hermes-gym")]:
        for wire in WIRES:
            real = []
            for features in ([], None):
                with tempfile.TemporaryDirectory() as folder, FakeProvider(wire) as provider, FakeModel() as unused:
                    hermes = Hermes(Path(folder), unused)
                    hermes.talk_to(provider)
                    hermes.configure(features, config=QUIET)
                    if features is None:
                        os.environ.update({name: hermes.env[name] for name in ("HF_HOME", "HOME", "PATH")})
                        ours = in_replay(hermes, recording, [(wire, False), (wire, True)])
                    real.append(in_real_hermes(hermes, provider, recording))
                    ledger = saved_by_ledger(hermes)
                    assert not provider.refusals, provider.refusals
            errors = " | ".join(f"{replayed / billed - 1:+.2%}" for replayed, billed in zip(ours, real, strict=True))
            saved = f"{1 - real[1] / real[0]:.1%} | {ledger:.1%}"
            print(f"| {recording.id} | {len(recording.steps)} | {wire} | {errors} | {saved} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=["usage", "hermes"])
    args = parser.parse_args()
    found = recordings(args.data, "all")
    if args.only != "hermes":
        against_usage(found)
    if args.only != "usage":
        against_hermes(found)


if __name__ == "__main__":
    main()
