"""`jev_computer_use` inside real Hermes, on real Chromium and on a real GTK dialog."""

import json
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from hermes_switchyard.testing import Hermes, Use
from hermes_switchyard_computer_use.testing import Site, play, steps

TOOL = "jev_computer_use"


@pytest.fixture
def hermes(model):
    """Newer Hermes puts the desktop driver's socket in its home, and pytest's folders are too long for one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Hermes(Path(folder), model)


def tool_result(model):
    return json.loads(model.requests[-1]["messages"][-1]["content"])


def survivors(hermes):
    processes = psutil.process_iter(["environ", "name"])
    return [p.info["name"] for p in processes if (p.info["environ"] or {}).get("HERMES_HOME") == str(hermes.path)]


def test_the_model_hands_over_a_web_task_and_no_process_outlives_hermes(hermes, model, jev):
    pages = {"/": "<form action=/found><input name=q aria-label=Search><button>Go</button></form>", "/found": "2 hits"}
    play(jev, steps(["TYPE_TEXT", "CLICK Go"]))
    with Site(pages) as site:
        hermes.configure(["computer_use"], {"browser_allowed_hosts": ["127.0.0.1"]}, jev=jev)
        inputs, condition = [{"field_label": "Search", "value": "otters"}], {"text_contains": "hits"}
        task = {"goal": "Search", "start_url": site.origin, "text_inputs": inputs, "completion_condition": condition}
        model.script = [Use(TOOL, task)]

        hermes.run("-z", "Look for otters")  # leaves by os._exit, with the browser still warm

    assert (tool_result(model)["verified"], site.visits[-1]) == (True, "/found?q=otters")
    give_up = time.monotonic() + 40
    while survivors(hermes) and time.monotonic() < give_up:
        time.sleep(0.2)
    assert survivors(hermes) == []


ON_A_DESKTOP = """
openbox & manager=$!
zenity --forms --title='New contact' --add-entry=Name --add-entry=City --extra-button='Delete all' > form & dialog=$!
"$0" -c '
import json, time
from tools.computer_use.tool import handle_computer_use as call
for _ in range(100):
    if json.loads(call({"action": "capture", "mode": "ax", "app": "zenity"})).get("elements"):
        break
    time.sleep(0.2)
'
"$0" -m hermes_cli.main -z 'Add the contact'
kill $manager $dialog
"""


def test_a_real_dialog_is_filled_in_and_submitted(hermes, model, jev, tmp_path):
    binary = Path(find_spec("cua_driver").origin).parent / "bin" / "cua-driver"
    driver = tmp_path / "cua-driver"
    driver.write_text(f'#!/bin/sh\n[ "$1" = check-update ] || exec "{binary}" "$@"\n')  # Hermes asks at every start
    driver.chmod(0o755)
    quiet = {"CUA_DRIVER_RS_TELEMETRY_ENABLED": "0", "CUA_DRIVER_RS_UPDATE_CHECK": "0", "DO_NOT_TRACK": "1"}
    hermes.configure(["computer_use"], jev=jev)
    inputs = [{"field_label": "Name", "value": "Quillon"}, {"field_label": "City", "value": "Tromsø"}]
    model.script = [Use(TOOL, {"goal": "Add Quillon", "app": "zenity", "text_inputs": inputs})]
    play(jev, steps([r"TYPE_TEXT \[value 1\].*field 1 of", r"TYPE_TEXT \[value 2\].*field 2 of", "CLICK OK"]))

    subprocess.run(
        ["xvfb-run", "--auto-servernum", "dbus-run-session", "sh", "-c", ON_A_DESKTOP, sys.executable],
        env=hermes.env | quiet | {"HERMES_CUA_DRIVER_CMD": str(driver)},
        cwd=hermes.cwd,
        stdin=subprocess.DEVNULL,
        timeout=200,
    )

    result = tool_result(model)
    assert (result["status"], [row["effect_observed"] for row in result["actions"]]) == (
        "completion_candidate",
        [True] * 3,
    )
    assert (hermes.cwd / "form").read_text(encoding="utf-8") == "Quillon|Tromsø\n"
    assert jev.requests[0]["state"]["page"]["title"] == "New contact"
    assert not any("Delete all" in line for line in jev.requests[0]["state"]["controls"].values())
    assert not any(b"Quillon" in request for request in jev.raw_requests)
