"""The time that `switchyard run` adds to each step, on real Hermes and a loopback model that answers at once; and
how long eight branches take against one, on a model that takes 5 s.

python benchmarks/workflows.py [--steps 40]
"""

import json
import tempfile
import time
from argparse import ArgumentParser
from itertools import pairwise
from pathlib import Path

from common import percentile

from hermes_switchyard.testing import FakeModel, Hermes

FLOW = """
workflow:
  runtime: {provider: {name: hermes, hermes_toolsets: [file]}}
  limits: {max_iterations: %(steps)d}
agents:
  - name: reader
    prompt: "Summarize part {{ context.iteration }}: {{ workflow.input.text }}"
    output: {summary: {type: string}, scores: {type: array, items: {type: number}}}
    routes: [{to: reader, when: "{{ context.iteration < %(steps)d }}"}, {to: $end}]
"""
# A step lasts from one agent's construction to the next one's. What is not spent inside Hermes is the runner's.
TIMED_RUN = """
import time
from hermes_switchyard import cli

steps = []

def time_calls(owner, name):
    original = getattr(owner, name)

    def timed(*args, **kwargs):
        began = time.perf_counter()
        if name == "__init__":
            steps.append({"began": began, "hermes": 0})
        try:
            return original(*args, **kwargs)
        finally:
            if steps:
                steps[-1]["hermes"] += time.perf_counter() - began

    setattr(owner, name, timed)

for name in ("__init__", "run_conversation", "close"):
    time_calls(AIAgent, name)
assert cli.main(["run", "flow.yaml", "--input", "text=" + sys.stdin.read()]) == 0
print(json.dumps(steps))
"""
BRANCHES = """
workflow: {runtime: {provider: {name: hermes, hermes_toolsets: [file]}}}
agents:
  - {name: warm, prompt: Begin, routes: [{to: sizes}]}
  - {name: sizes, type: set, values: {one: "[1]", eight: "{{ range(8) | list }}"}, routes: [{to: one}]}
  - {name: between, prompt: Begin, routes: [{to: eight}]}
  - {name: last, prompt: Begin}
for_each:
  - {name: one, source: sizes.output.one, as: n, agent: {prompt: "Part {{ n }}"}, routes: [{to: between}]}
  - {name: eight, source: sizes.output.eight, as: n, agent: {prompt: "Part {{ n }}"}, routes: [{to: last}]}
"""


def branches():
    """Each group is timed from the step before it to the step after it."""
    marks = []

    def respond(request):
        if request["messages"][-1]["content"].startswith("Begin"):
            marks.append(time.perf_counter())
        else:
            time.sleep(5)
        return "Done."

    with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
        model.respond = respond
        hermes = Hermes(Path(folder), model)
        hermes.configure(["workflows", "effort", "prefix", "cache"])
        (hermes.cwd / "flow.yaml").write_text(BRANCHES)
        hermes.run("switchyard", "run", "flow.yaml")
    one, eight = (later - earlier for earlier, later in pairwise(marks))
    print(f"one branch {one:.1f} s, eight {eight:.1f} s: {eight / one:.2f} times")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40)
    steps = parser.parse_args().steps
    branches()
    print(f"{'ms per step':28}{'Hermes':>8}{'runner':>8}{'p95':>8}")
    for label, size in (("100-character", 100), ("100,000-character", 100_000)):
        with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
            text = ("A sentence of the text. " * size)[:size]
            reply = json.dumps({"summary": text, "scores": [1, 2, 3]})
            model.respond = lambda request, reply=reply: reply
            hermes = Hermes(Path(folder), model)
            hermes.configure(["workflows", "effort"])
            (hermes.cwd / "flow.yaml").write_text(FLOW % {"steps": steps})
            timed = json.loads(hermes.python(TIMED_RUN, text).splitlines()[-1])[1:]  # the first one imports
        theirs = [step["hermes"] * 1000 for step in timed]
        ours = [(b["began"] - a["began"] - a["hermes"]) * 1000 for a, b in pairwise(timed)]
        figures = (percentile(theirs, 50), percentile(ours, 50), percentile(ours, 95))
        print(f"{f'{label} messages':28}" + "".join(f"{figure:8.1f}" for figure in figures))


if __name__ == "__main__":
    main()
