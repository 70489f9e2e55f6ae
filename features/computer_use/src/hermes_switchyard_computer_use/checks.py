"""What `switchyard status` says about the browser."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hermes_switchyard import Check

from .browser import chromium
from .browser.destinations import Destinations
from .settings import Settings


def checks(settings: Settings) -> Iterator[Check]:
    if found := find_browser(settings.browser_executable):
        yield Check("browser", True, found)
    elif settings.browser_executable:
        yield Check("browser", False, "browser_executable is not an executable file")
    else:
        # Not a fault: the desktop needs no browser.
        yield Check("browser", True, f"none found. {chromium.INSTALL_HINT}")
    try:
        Destinations.allowing(settings.browser_allowed_hosts)
    except ValueError as error:
        yield Check("browser_allowed_hosts", False, str(error))


def find_browser(configured: str = "") -> str | None:
    if (found := chromium.installed(configured)) or configured:
        return found
    with ThreadPoolExecutor(1) as thread:  # Playwright's plain API refuses to run inside an event loop
        return thread.submit(_playwrights_own).result()


def _playwrights_own() -> str | None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None
