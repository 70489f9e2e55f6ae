"""What the computer-use benchmarks share: a Switchyard with the tool, a stand-in for Jev, and a plain browser."""

import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from hermes_switchyard.testing import Host
from hermes_switchyard_computer_use.browser import chromium


@contextmanager
def computer_use(jev):
    """Gives a function that calls the tool, allowed onto loopback."""
    with tempfile.TemporaryDirectory() as home, closing(Host(Path(home))) as host:
        host.configure(["computer_use"], {"browser_allowed_hosts": ["127.0.0.1"]}, jev=jev)
        host.start()

        def call(goal, url, values=(), until=""):
            inputs = [{"field_label": label, "value": value} for label, value in dict(values).items()]
            arguments = {"start_url": url, "text_inputs": inputs, "completion_condition": {"text_contains": until}}
            return host.call_tool("jev_computer_use", {"goal": goal, **arguments})

        yield call


@contextmanager
def plain_browser(*flags):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium.installed(), args=[*chromium.FLAGS, *flags], chromium_sandbox=chromium.sandboxed()
        )
