"""The warm browser: shared, isolated, interruptible, replaceable, and gone when it is not needed."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from tools.interrupt import set_interrupt

from hermes_switchyard_computer_use.browser import chromium, pool
from hermes_switchyard_computer_use.testing import play

BUTTON = """<button onclick="document.body.append('You won')">Go</button>"""


def started(*, having):
    """Processes below this one whose command line holds `having`."""
    family = set(psutil.Process().children(recursive=True))
    living = psutil.process_iter(["cmdline", "ppid"])  # this passes over one that ends meanwhile
    return [process for process in living if process in family and having in " ".join(process.info["cmdline"] or ())]


def browsers():
    drivers = {process.pid for process in started(having="run-driver")}
    return [process for process in started(having="--remote-debugging-pipe") if process.info["ppid"] in drivers]


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def test_runs_share_a_browser_but_no_cookies_or_storage(browse):
    page = """<button>x</button><script>document.title = document.cookie + localStorage.length
        document.cookie = localStorage.seen = 'a=1'</script>"""

    first, browser = browse(page), browsers()
    second = browse(page)

    assert (first["title"], second["title"], len(browser), browsers()) == ("0", "0", 1, browser)


def test_runs_on_several_threads_do_not_mix(host, site, jev):
    site.pages |= {f"/{n}": f"<a href=/end{n}>Go</a>" for n in range(3)} | {f"/end{n}": f"End {n}" for n in range(3)}
    jev.decide = lambda state, _name, _question: "DONE" if state["recent_steps"] else "CLICK"

    def run(n):
        task = {"goal": "Go", "start_url": f"{site.origin}/{n}", "completion_condition": {"text_contains": f"End {n}"}}
        return host.call_tool("jev_computer_use", task, session=str(n))["verified"]

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(run, range(3))) == [True] * 3


@pytest.mark.parametrize("waiting_for", ["the page", "jev"])
def test_an_interrupt_stops_a_run_that_is_waiting(browse, site, jev, waiting_for):
    tool_thread = threading.get_ident()

    def interrupt_and_hang(_exchange):
        set_interrupt(True, tool_thread)
        site.closing.wait()

    jev.fault = interrupt_and_hang
    try:
        result = browse(interrupt_and_hang if waiting_for == "the page" else BUTTON)
    finally:
        set_interrupt(False)

    assert (result["status"], result["failure_reason"]) == ("failed", "interrupted")


@pytest.mark.parametrize("victims", [browsers, lambda: started(having="run-driver")], ids=["browser", "driver"])
def test_a_crash_between_runs_goes_unnoticed(browse, victims):
    browse(BUTTON)
    (victim,) = victims()
    victim.kill()

    assert browse(BUTTON, "CLICK Go", until="You won")["verified"]
    assert len(browsers()) == 1


@pytest.mark.parametrize(("crash_at", "reason"), [(1, None), (2, "renderer_crashed")])
def test_a_crash_in_a_run_restarts_it_only_if_nothing_was_done(host, site, jev, crash_at, reason):
    site.pages["/"] = "<button onclick='n.textContent++'>More</button><p id=n>0</p>"

    def choose(state):
        if len(jev.requests) == crash_at:
            renderers = started(having="--type=renderer")
            for renderer in renderers:
                with suppress(psutil.NoSuchProcess):
                    renderer.kill()
            psutil.wait_procs(renderers, 1)
        return "DONE" if len(state["recent_steps"]) == 2 else "CLICK More"

    play(jev, choose)

    result = host.call_tool("jev_computer_use", {"goal": "Count to two", "start_url": site.origin})

    assert (result.get("failure_reason"), len(result["actions"])) == (reason, 1 if reason else 2)


def test_an_idle_browser_closes_and_leaves_no_process(browse, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.1)

    browse(BUTTON)

    wait_until(lambda: not started(having="playwright"))


def test_a_missing_browser_gets_a_clear_message(browse, settings, tmp_path):
    settings["browser_executable"] = str(tmp_path / "chrome")

    result = browse(BUTTON)

    assert (result["failure_phase"], result["failure_reason"]) == ("browser_startup", "browser_not_found")
    assert "browser_executable" in result["hint"]


@pytest.mark.parametrize(("user", "unsandboxed"), [(0, True), (1000, False)])
def test_only_root_runs_without_the_sandbox(browse, settings, tmp_path, monkeypatch, user, unsandboxed):
    recorder = tmp_path / "chrome"
    recorder.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/flags\n')
    recorder.chmod(0o755)
    settings["browser_executable"] = str(recorder)
    monkeypatch.setattr(os, "geteuid", lambda: user)

    assert browse(BUTTON)["failure_reason"] == "browser_did_not_start"
    flags = (tmp_path / "flags").read_text()
    assert ("--no-sandbox" in flags) == unsandboxed
    assert all(flag in flags for flag in chromium.FLAGS)
