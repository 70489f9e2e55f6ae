"""Time per step, time to start a run, and whole tasks beside jev-ra, on local pages with an instant stand-in for Jev.

jev-ra needs Python 3.12, so it has an environment of its own: pass that interpreter as `--peer`. Both keep their
browser warm, and the stand-in's few milliseconds count against both.
"""

import argparse
import json
import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from statistics import median

from common import percentile
from computer_use_common import computer_use, plain_browser

from hermes_switchyard.testing import FakeJev
from hermes_switchyard_computer_use.testing import Site

PAUSE = 0.6  # between runs the main model is thinking, for at least this long
MENU = "<nav>" + " ".join(f"<a href=/topic{n}>Topic {n}</a>" for n in range(40)) + "</nav>"
PROSE = "<p>" + "Rivers carry silt from the hills to the sea, and lay it down where they slow. " * 8
FORM = """<form action=/end><label>Name <input name=a></label> <label>City <input name=b></label>
    <label>Size <select name=c><option>Small<option>Large</select></label>
    <label><input type=checkbox name=d> Gift</label> <button>Send</button></form>"""
WIZARD = "".join(
    f"""<button {"hidden" * bool(n)} onclick="nextSibling.hidden = false">Stage {n}</button>""" for n in range(4)
)
WIZARD += """<button hidden onclick="fetch('/end').then(() => this.after('Finished'))">Stage 4</button>"""
PAGES = {
    "/links": f"{MENU}<a href=/second>Chapter two</a>{PROSE * 5}",
    "/second": f"<a href=/third>Chapter three</a>{MENU}{PROSE * 5}",
    "/third": f"{MENU}<a href=/end>Last chapter</a>{PROSE * 5}",
    "/form": MENU + FORM + PROSE,
    "/wizard": MENU + WIZARD + PROSE,
    "/end": f"{MENU}Finished",
    "/many": "".join(f"<li><a href={'/end' if n == 8765 else f'/r{n}'}>Report {n}</a>" for n in range(10_000)),
}
# By goal: the page, the values, and each step's operation and target.
TASKS = {
    "Read to the last chapter": ("/links", {}, ["CLICK Chapter two", "CLICK Chapter three", "CLICK Last chapter"]),
    "Send the order form": (
        "/form",
        {"Name": "Quillon", "City": "Tromsø"},
        ["TYPE_TEXT Name", "TYPE_TEXT City", "SELECT Large", "CLICK Gift", "CLICK Send"],
    ),
    "Finish the wizard": ("/wizard", {}, [f"CLICK Stage {n}" for n in range(5)]),
}
LARGE = {"Open report 8765": ("/many", {}, ["CLICK Report 8765"])}
PEER = """
import json, sys
from browser_harness.admin import restart_daemon
from jev_ra import Agent

try:
    with Agent() as agent:
        for line in sys.stdin:
            goal, url, values = json.loads(line)
            result = agent.run(goal, values=values, url=url)
            print("done" if result.status == "done" else result.reason, flush=True)
finally:
    restart_daemon()  # stops it
"""


def decide(state, name, question):
    """One stand-in for both: the task's next step, by how many are behind it."""
    behind = len(state.get("recent_steps", state.get("recent_actions")))
    script = (TASKS | LARGE)[state["goal"]][2]
    operation, _, target = (script[behind] if behind < len(script) else "DONE").partition(" ")
    if question["type"] == "noul":
        return float(name != "goal_achieved" or operation == "DONE")
    if name == "operation":
        return operation if operation in question["criteria"] else "BLOCKED"
    return next((option for option, line in question["criteria"].items() if target in str(line)), None)


@contextmanager
def jev_ra(python, jev):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home, plain_browser(f"--remote-debugging-port={port}"):
        env = {"HOME": home, "PATH": os.environ["PATH"], "BH_TELEMETRY": "0", "BU_CDP_URL": f"http://127.0.0.1:{port}"}
        env.update({"JEV_RA_ENDPOINT": jev.url, "JEV_RA_API_KEY": "stand-in"})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([python, "-c", PEER], env=env, text=True, **pipes) as peer:

            def run(*task):
                print(json.dumps(task), file=peer.stdin, flush=True)
                assert (status := peer.stdout.readline().strip()) == "done", status

            yield run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has jev-ra")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    with Site(PAGES) as site, FakeJev() as jev, computer_use(jev) as call, ExitStack() as stack:
        jev.decide = decide
        results = []

        def ours(*task):
            results.append(call(*task, until="Finished"))
            assert results[-1]["verified"], results[-1]

        def timed(run, goal, pause=PAUSE):
            path, values, _ = (TASKS | LARGE)[goal]
            time.sleep(pause)
            site.visits.clear()
            started = time.perf_counter()
            run(goal, site.origin + path, values)
            assert site.visits[-1].startswith("/end"), site.visits
            return (time.perf_counter() - started) * 1000

        runners = {"Switchyard": ours}
        if options.peer:
            runners["jev-ra"] = stack.enter_context(jev_ra(options.peer, jev))
        for run in runners.values():
            timed(run, next(iter(TASKS)))
        print(f"cold start: {results.pop()['session_setup_ms']:.0f} ms")

        times = {name: {goal: [] for goal in TASKS} for name in runners}
        for _ in range(options.rounds):
            for goal in TASKS:
                for name, run in runners.items():
                    times[name][goal].append(timed(run, goal))
        steps = [action["own_ms"] for result in results for action in result["actions"]]
        print(f"own time per step: median {median(steps):.0f} ms, p95 {percentile(steps, 95):.0f} ms, n={len(steps)}")
        print(f"warm start: median {median(result['session_setup_ms'] for result in results):.0f} ms")
        totals = {name: sum(map(median, by_goal.values())) for name, by_goal in times.items()}
        for name, by_goal in times.items():
            each = ", ".join(f"{TASKS[goal][0]} {median(ms):.0f}" for goal, ms in by_goal.items())
            print(
                f"{name}: {each}; total {totals[name]:.0f} ms; ours is {totals['Switchyard'] / totals[name]:.2f} of it"
            )

        for _ in range(options.rounds):
            timed(ours, "Finish the wizard", pause=0)
        starts = [result["session_setup_ms"] for result in results[-options.rounds :]]
        print(f"warm start with no pause between runs: median {median(starts):.0f} ms")
        whole = median(timed(ours, *LARGE) for _ in range(3))
        print(f"10,000 links: target reached in {whole:.0f} ms; the request had {len(jev.raw_requests[-2]):,} bytes")


if __name__ == "__main__":
    main()
