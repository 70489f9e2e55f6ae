"""Real processes end, and fork, while our threads are at work."""

import json
import sqlite3
from contextlib import closing

from hermes_switchyard.receipts.database import FILENAME
from hermes_switchyard.testing import Use
from hermes_switchyard_computer_use.testing import Site
from hermes_switchyard_embeddings.local import LocalEmbedder


def add_skills(hermes, count):
    LocalEmbedder().fetch()
    for number in range(count):
        hermes.add_skill(f"widget-{number}", f"Service the widgets of line {number}. " + "Oil each hinge. " * 30)


def test_a_chat_ends_cleanly_while_skills_are_being_embedded_and_receipts_are_locked(hermes):
    add_skills(hermes, 400)
    hermes.configure(["routing", "embeddings", "decisions"])
    folder = hermes.path / "plugin-data" / "hermes-switchyard"
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / FILENAME, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        done = hermes.run("chat", "-Q", "-q", "thanks")
    assert (done.stdout.split()[-1], "terminate called" in done.stderr) == ("Done.", False)
    assert "switchyard" not in (hermes.path / "logs" / "errors.log").read_text().lower()


_FORK = """
import multiprocessing
from hermes_switchyard import Embedder
from hermes_switchyard.runtime.profiles import Profiles

new_agent(session_id="parent").run_conversation("thanks")
kit = Profiles.of_plugin.serving().kit("embeddings")
embedder = kit.service(Embedder)
assert embedder.ready(wait=True)
kit.background(lambda: embedder.embed_many(["a long passage " * 40] * 10**6))

def take_a_turn():
    new_agent(session_id="child").run_conversation("service the widgets of line 3")
    assert kit.service(Embedder).embed("hello").any()

child = multiprocessing.get_context("fork").Process(target=take_a_turn)
child.start()
child.join()
print(child.exitcode)
"""


def test_a_child_forked_in_mid_embedding_takes_its_turn_and_both_end_cleanly(hermes):
    add_skills(hermes, 5)
    hermes.configure(["effort", "routing", "embeddings"])
    assert hermes.python(_FORK).split()[-1] == "0"
    assert [receipt.session_id for receipt in hermes.receipts("kernel", "turn")] in (
        ["parent", "child"],
        ["child", "parent"],
    )
    assert [receipt for receipt in hermes.receipts() if receipt.outcome == "failed"] == []


def test_a_program_ends_cleanly_while_the_browser_waits_for_a_page(hermes, model, jev):
    def hang(_exchange):
        (hermes.cwd / "loading").touch()
        site.closing.wait()

    with Site({"/": hang}) as site:
        hermes.configure(["computer_use"], {"browser_allowed_hosts": ["127.0.0.1"]}, jev=jev)
        model.script = [Use("jev_computer_use", {"goal": "Read it", "start_url": site.origin})]
        said = hermes.python(
            "import threading, time\n"
            "turn = threading.Thread(target=new_agent().run_conversation, args=['read it'], daemon=True)\n"
            "turn.start()\n"
            "while turn.is_alive() and not os.path.exists('loading'): time.sleep(0.05)\n"
            "print(json.dumps(turn.is_alive()))"
        )
    assert json.loads(said.splitlines()[-1]), model.requests[-1]["messages"][-1]["content"]
