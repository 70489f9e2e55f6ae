"""The browser as the loop sees it: plain calls from the tool's thread, each bounded and interruptible."""

from __future__ import annotations

import asyncio
import re
import uuid
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from playwright.async_api import Error

from ..clock import Clock
from ..errors import RunError, StaleTargetError
from ..guard.steps import terms_of
from ..view import Move, View
from . import chromium
from .destinations import Destinations
from .driver import Driver
from .pool import Pool, Session
from .tabs import refused

T = TypeVar("T")

CALL_SECONDS = 30.0
CRASHES = {"renderer_crashed", "browser_crashed"}


class BrowserSurface:
    operations = frozenset(
        {"CLICK", "HOVER", "TYPE_TEXT", "SELECT", "PRESS_ENTER", "SCROLL_DOWN", "SCROLL_UP", "GO_BACK"}
    )
    confidence = 0.6
    sees_requests = True

    def __init__(self, pool: Pool, destinations: Destinations, clock: Clock) -> None:
        self._pool, self._destinations, self._clock = pool, destinations, clock
        self._acquired = False
        self._session: Session | None = None
        self._facts: dict[str, object] = {}

    def open(self, url: str) -> None:
        if reason := self._destinations.check_url(url):
            raise refused(url, reason, "destination_policy")
        started = self._clock.elapsed_ms
        self._clock.result(self._pool.submit(self._acquire()))
        self._facts["session_setup_ms"] = round(self._clock.elapsed_ms - started, 1)
        self._call(lambda: self._driver.visit(url))

    def close(self) -> None:
        """Returns at once: the caller need not wait for the context to go."""
        self._pool.submit(self._release())

    def look(self) -> View:
        return self._call(self._driver.look)

    def act(self, move: Move, value: str) -> None:
        terms = terms_of(move)
        self._call(lambda: self._driver.act(move, value, terms))

    def wait(self) -> None:
        self._call(self._driver.wait)

    def finish(self) -> None:
        self._call(self._driver.finish)

    def reachable(self, url: str) -> bool:
        return not self._destinations.check_url(self._destinations.upgraded(url))

    def facts(self) -> Mapping[str, object]:
        return {
            "backend": "chromium_dom",
            "session_mode": "headless_ephemeral",
            "capabilities": sorted(self.operations),
            "destination_policy": {
                "policy": "public_https",
                "allowed_hosts": len(self._destinations.allowed),
                "refused_connections": self._session.gate.refused if self._session else 0,
            },
            "requests_held": self._driver.checkpoint.held if self._session else 0,
            **self._facts,
        }

    async def _acquire(self) -> None:
        self._acquired = True
        try:
            self._session = await self._pool.acquire()
        except (Error, TimeoutError) as error:
            if re.search(r"(?i)no usable sandbox|sandboxing failed", str(error)):
                hint = "This system forbids Chromium's sandbox. Set `browser_executable` to a packaged Chrome."
                raise RunError("browser_startup", "sandbox_unavailable", hint=hint) from None
            raise RunError("browser_startup", "browser_did_not_start", hint=chromium.INSTALL_HINT) from None
        self._driver = Driver(self._session, self._destinations)
        self._browser = self._session.page.context.browser
        self._facts = {
            "session_identity": uuid.uuid4().hex,
            "browser": f"chromium {self._browser.version if self._browser else ''}",
            "browser_confinement": "sandbox" if chromium.sandboxed() else "none_as_root",
        }

    async def _release(self) -> None:
        if self._acquired:
            await self._pool.release(self._session)

    def _call(self, work: Callable[[], Awaitable[T]]) -> T:
        return self._clock.result(self._pool.submit(self._bounded(work)))

    async def _bounded(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            with self._pool.busy():
                return await asyncio.wait_for(work(), CALL_SECONDS)
        except (RunError, StaleTargetError):
            raise
        except TimeoutError:
            raise RunError("capture", "page_unresponsive") from None
        except Exception as error:
            # Playwright reports the death of its driver as a plain `Exception`.
            if not isinstance(error, Error) and type(error) is not Exception:
                raise
            raise RunError("capture", self._cause_of_loss()) from None

    def _cause_of_loss(self) -> str:
        if self._driver.tabs.crashed:
            return "renderer_crashed"
        closed_itself = self._browser and self._browser.is_connected() and not self._driver.tabs.open
        return "page_closed" if closed_itself else "browser_crashed"
