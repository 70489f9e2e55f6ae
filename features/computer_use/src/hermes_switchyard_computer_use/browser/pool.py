"""One warm Chromium for the process, on a thread of its own, handing out throwaway contexts.

Playwright's objects belong to one event loop, so runs on any thread submit their calls to this one.
"""

from __future__ import annotations

import asyncio
import atexit
import logging
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Browser, Page, async_playwright

from hermes_switchyard import after_fork

from ..errors import RunError
from . import chromium
from .gate import Gate

T = TypeVar("T")
log = logging.getLogger(__name__)

IDLE_SECONDS = 120.0
_LULL_SECONDS = 0.04
_BURST_SECONDS = 0.25
_START_SECONDS = 30
_SPARE_SECONDS = 8
_CLOSE_SECONDS = 5
_EXIT_SECONDS = 1
_SOURCES = [
    resources.files(__package__).joinpath(f"{name}.js")
    for name in ("signals", "controls", "places", "table", "actions")
]
_PAGE_SCRIPT = "(() => {\n" + "\n".join(source.read_text("utf-8") for source in _SOURCES) + "\n})();"


class Session(NamedTuple):
    """A context that no page has used yet, with its blank tab and its gate."""

    page: Page
    gate: Gate


class Pool:
    def __init__(self, executable: str) -> None:
        self._executable = executable
        self._loop = asyncio.new_event_loop()
        # After a crash Playwright abandons futures, which asyncio would report in the user's terminal.
        self._loop.set_exception_handler(lambda _loop, context: log.debug("%s", context["message"]))
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._browser: Browser | None = None
        self._spare: asyncio.Task[Session] | None = None
        self._users = 0
        self._released_at = 0.0
        self._idle: asyncio.TimerHandle | None = None
        self._lull: asyncio.TimerHandle | None = None
        threading.Thread(target=self._loop.run_forever, name="switchyard-browser", daemon=True).start()
        # If the process dies without this, Playwright's driver sees its pipe close and stops the browser.
        atexit.register(self.close, _EXIT_SECONDS)
        after_fork(partial(atexit.unregister, self.close))

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def close(self, seconds: float = 3 * _CLOSE_SECONDS) -> None:
        """Stop the browser now. The next run starts another."""
        with suppress(TimeoutError):
            self.submit(self._stop_when_free(force=True)).result(seconds)

    async def acquire(self) -> Session:
        """Pair each call with `release`, whether or not it succeeds."""
        self._users += 1
        no_lulls = not self._spare or self._loop.time() < self._released_at + _BURST_SECONDS
        async with self._starting:
            session = await self._next_session()
        if no_lulls:  # runs are coming back to back, so the next one's context cannot wait
            self._prepare_spare()
        return session

    async def _next_session(self) -> Session:
        if self._browser:
            # A browser or driver that has died or hung shows only when it is used.
            with suppress(Exception):
                return await self._take_spare(self._browser)
        await self._stop()
        return await _new_session(await self._start())

    async def release(self, session: Session | None) -> None:
        self._released_at = self._loop.time()
        if session:
            self._prepare_spare()
            await _discard(session)
        self._users -= 1
        if self._idle:
            self._idle.cancel()
        self._idle = self._loop.call_later(IDLE_SECONDS, lambda: self.submit(self._stop_when_free()))

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Mark a call to a page. The next run's context is made in a lull, such as while Jev is thinking."""
        if self._lull:
            self._lull.cancel()
        try:
            yield
        finally:
            self._lull = self._loop.call_later(_LULL_SECONDS, self._prepare_spare)

    def _prepare_spare(self) -> None:
        """A new context takes longer than several steps, so it is made ahead of time."""
        if self._browser and not self._spare and not self._starting.locked():
            self._spare = asyncio.create_task(_new_session(self._browser))
            self._spare.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _take_spare(self, browser: Browser) -> Session:
        spare, self._spare = self._spare, None
        if spare:
            with suppress(Exception):
                async with AsyncExitStack() as on_failure, asyncio.timeout(_SPARE_SECONDS):
                    session = await spare
                    on_failure.push_async_callback(_discard, session)
                    await session.page.evaluate("0")  # its renderer may have died while it waited
                    on_failure.pop_all()
                    return session
        return await _new_session(browser)

    async def _start(self) -> Browser:
        # Shielded, so that a run that gives up cannot leave a driver that nothing will stop.
        launch = asyncio.create_task(self._launch())
        try:
            return await asyncio.shield(launch)
        except asyncio.CancelledError:
            await asyncio.gather(launch, return_exceptions=True)
            raise

    async def _launch(self) -> Browser:
        playwright = await self._running.enter_async_context(async_playwright())
        try:
            path = chromium.installed(self._executable)
            if not (path or self._executable) and Path(playwright.chromium.executable_path).exists():
                path = playwright.chromium.executable_path
            if not path:
                raise RunError("browser_startup", "browser_not_found", hint=chromium.INSTALL_HINT)
            self._browser = await playwright.chromium.launch(
                executable_path=path,
                args=chromium.FLAGS,
                env={**chromium.environment()},
                chromium_sandbox=chromium.sandboxed(),
                handle_sigint=False,  # Ctrl+C interrupts a run; the browser stays for the next
                timeout=_START_SECONDS * 1000,
            )
        except Exception:
            await self._stop()
            raise
        self._running.push_async_callback(_within_limit, self._browser.close)
        return self._browser

    async def _stop_when_free(self, *, force: bool = False) -> None:
        async with self._starting:
            if force or not self._users:
                await self._stop()

    async def _stop(self) -> None:
        spare, self._spare, self._browser = self._spare, None, None
        await _within_limit(self._running.aclose, 2)
        if spare:
            with suppress(Exception):
                (await asyncio.wait_for(spare, _CLOSE_SECONDS)).gate.close()


async def _new_session(browser: Browser) -> Session:
    async with AsyncExitStack() as on_failure, asyncio.timeout(_START_SECONDS) as limit:

        def give_up(_: Browser) -> None:
            limit.reschedule(0)  # Playwright would wait for ever on a tab that the dead browser was opening

        browser.on("disconnected", give_up)
        try:
            gate = Gate()
            proxy = await gate.open()
            on_failure.callback(gate.close)
            context = await browser.new_context(
                proxy={"server": proxy, "bypass": "<-loopback>"},  # or Chromium would reach loopback directly
                accept_downloads=False,
                service_workers="block",  # their requests would go around the checkpoint
                reduced_motion="reduce",
                viewport={"width": 1280, "height": 900},
            )
            on_failure.push_async_callback(_within_limit, context.close)
            await context.add_init_script(_PAGE_SCRIPT)
            page = await context.new_page()
        finally:
            browser.remove_listener("disconnected", give_up)
        on_failure.pop_all()
    return Session(page, gate)


async def _discard(session: Session) -> None:
    session.gate.close()
    await _within_limit(session.page.context.close)


async def _within_limit(close: Callable[[], Awaitable[object]], factor: int = 1) -> None:
    """Closing what has crashed may fail or hang, and there is nothing more to do about either."""
    with suppress(Exception):
        await asyncio.wait_for(close(), factor * _CLOSE_SECONDS)


_pools: dict[str, Pool] = {}
_pools_lock = threading.Lock()
after_fork(_pools.clear)  # the parent's browser is the parent's to use and to stop


def pool_for(executable: str) -> Pool:
    """Profiles share a browser, but never a context."""
    with _pools_lock:
        if executable not in _pools:
            _pools[executable] = Pool(executable)
        return _pools[executable]
