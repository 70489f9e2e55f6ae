"""The model calls that loaded skills and attached passages spare, which a replay of recorded replies cannot show.

    python benchmarks/spared_calls.py --data DATA

The model is a script in real Hermes. It opens a skill or reads a file only when that is not already in its request.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import yaml
from common import add_catalog

from hermes_switchyard import text_of
from hermes_switchyard.testing import FakeModel, Hermes, Use

DATA = Path(__file__).parent / "spared_calls_data"
ARMS = ("plain Hermes", "defaults", "every opt-in")
CONVERSE = """
from hermes_switchyard.runtime.profiles import Profiles

new_agent()
for loading in Profiles.of_plugin.serving().warming:
    loading.result()
for messages in json.load(sys.stdin):
    agent, history = new_agent(), None
    for message in messages:
        history = agent.run_conversation(message, conversation_history=history)["messages"]
"""


class ScriptedModel:
    def __init__(self, conversations, catalog):
        self.calls = Counter()
        self._turns = iter([(kind, turn) for kind, turns in conversations for turn in turns])
        self._openings = {skill["name"]: squeezed(skill["body"])[:120] for skill in catalog}
        self._kind = self._plan = None

    def respond(self, request):
        if not self._plan:
            self._kind, turn = next(self._turns)
            self._plan = self._plan_for(turn, request)
        self.calls[self._kind] += 1
        return self._plan.pop(0)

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
    with tempfile.TemporaryDirectory() as folder, FakeModel() as model:
        hermes = Hermes(Path(folder), model)
        shutil.copytree(DATA / "files", hermes.cwd, dirs_exist_ok=True)
        script = ScriptedModel(conversations, add_catalog(hermes, data))
        model.respond = script.respond
        if arm == "every opt-in":
            hermes.configure_everything({"evidence_finder_root": str(hermes.cwd)})
        else:
            hermes.configure(None if arm == "defaults" else [])
        hermes.python(CONVERSE, json.dumps([[turn["say"] for turn in turns] for _, turns in conversations]))
    return script.calls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    by_kind = yaml.safe_load((DATA / "conversations.yaml").read_text(encoding="utf-8"))
    conversations = [(kind, turns) for kind, group in by_kind.items() for turns in group]
    print(f"Model calls in {len(conversations)} scripted conversations\n\n| | {' | '.join(by_kind)} |")
    for arm in ARMS:
        calls = run(arm, conversations, options.data)
        print(f"| {arm} | {' | '.join(str(calls[kind]) for kind in by_kind)} |", flush=True)


if __name__ == "__main__":
    main()
