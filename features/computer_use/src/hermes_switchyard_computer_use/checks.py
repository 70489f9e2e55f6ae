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
    if settings.browser_executable:
        found = chromium.installed(settings.browser_executable)
        yield Check("browser", bool(found), found or "browser_executable is not an executable file")
    else:
        with ThreadPoolExecutor(1) as thread:  # Playwright's plain API refuses to run inside an event loop
            found = chromium.installed() or thread.submit(_playwrights_own).result()
        yield Check("browser", bool(found), found or "no Chromium found", "" if found else chromium.INSTALL_COMMAND)
    try:
        Destinations.allowing(settings.browser_allowed_hosts)
    except ValueError as error:
        yield Check("browser_allowed_hosts", False, str(error))


def _playwrights_own() -> str | None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None
