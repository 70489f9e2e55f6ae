"""A run's tabs and their traffic: which tab is in front, and whether it is still loading."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Dialog, Error, Page, Request

from ..errors import RunError
from .destinations import Destinations, origin
from .pool import Session

_FETCH_SECONDS = 1.5  # past this a request is taken for a long poll
_NEW_TAB_SECONDS = 5.0
_AWAITED = {"document", "fetch", "xhr", "script"}


class Tabs:
    def __init__(self, session: Session, destinations: Destinations) -> None:
        self._gate, self._destinations = session.gate, destinations
        self._pages: list[Page] = []
        self._in_flight: set[Request] = set()
        self._failed: Request | None = None
        self._event = asyncio.Event()
        self.crashed = False
        self.slow: set[Request] = set()
        """Requests since the last action that have outlasted the wait for them."""
        self.notices: list[str] = []
        """The text of the page's own alerts since the last action."""
        self.follows = False
        """A tab that opens before we have acted is an advertisement."""
        self._watch(session.page)
        context = session.page.context
        context.on("page", lambda page: self._watch(page) if self.follows else None)
        context.on("request", self._started)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._ended)
        context.on("dialog", self._dismiss)
        session.gate.destinations = destinations

    @property
    def open(self) -> list[Page]:
        return [page for page in self._pages if not page.is_closed()]

    @property
    def front(self) -> Page:
        if self.crashed or not self.open:
            raise Error("the page is gone")
        return self.open[-1]

    def begin_action(self) -> None:
        self._in_flight.clear()
        self.slow.clear()
        self.notices.clear()
        self.follows = True

    async def until_new_tab(self, known: Page) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_NEW_TAB_SECONDS):
                while self.front is known:
                    await self._next_event()

    async def until_loaded(self) -> bool:
        """Wait for what the last action requested. False if there was nothing to wait for."""
        waited = bool(self._in_flight)
        while any(map(self._is_navigation, self._in_flight)):
            await self._next_event()
        with suppress(TimeoutError):
            async with asyncio.timeout(_FETCH_SECONDS):
                while self._in_flight:
                    await self._next_event()
        self.slow |= {request for request in self._in_flight if not self._is_navigation(request)}
        self._in_flight -= self.slow
        return await self._recover() or waited

    async def _recover(self) -> bool:
        """After a failed navigation, try https in place of http. Otherwise the run is over."""
        request, self._failed = self._failed, None
        if request is None:
            return False
        upgraded = self._destinations.upgraded(request.url)
        if upgraded != request.url and request.method == "GET":
            with suppress(Error):  # a failure is heard as an event
                await self.front.goto(upgraded, wait_until="commit")
            if self._failed and self._failed.url == request.url:
                raise refused(request.url, "scheme_not_allowed")
            return True
        host = urlsplit(request.url).hostname or ""
        if reason := self._destinations.check_url(request.url) or self._gate.refusals.get(host):
            raise refused(request.url, reason)
        raise RunError("capture", "navigation_failed", hint=request.failure, destination=origin(request.url))

    def _watch(self, page: Page) -> None:
        self._pages.append(page)
        page.on("crash", self._crashed)
        page.on("close", lambda _: self._event.set())
        page.on("filechooser", lambda _: None)  # while someone listens, no chooser opens
        self._event.set()

    def _crashed(self, _page: Page) -> None:
        self.crashed = True
        self._event.set()

    def _started(self, request: Request) -> None:
        if request.resource_type in _AWAITED:
            self._in_flight.add(request)

    def _ended(self, request: Request) -> None:
        self._in_flight.discard(request)
        self.slow.discard(request)
        # A download, an empty reply and a superseded navigation are all "aborted", and leave the page as it was.
        if request.failure and "ERR_ABORTED" not in request.failure and self._is_navigation(request):
            self._failed = request
        self._event.set()

    def _is_navigation(self, request: Request) -> bool:
        if not request.is_navigation_request():
            return False
        try:
            return request.frame is self.front.main_frame
        except Error:  # a new tab's first request comes before its frame
            return self.follows and bool(self.open) and not self.crashed

    async def _dismiss(self, dialog: Dialog) -> None:
        """Never confirm: what a page asks that way is seldom harmless."""
        if dialog.message:
            self.notices.append(f"[{dialog.type} dismissed] {dialog.message[:1000]}")
        with suppress(Error):
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())

    async def _next_event(self) -> None:
        self._event.clear()
        await self._event.wait()


def refused(url: str, reason: str, phase: str = "destination_blocked") -> RunError:
    hint = "Only public https is allowed. The user can name a host of their own in `browser_allowed_hosts`."
    return RunError(phase, reason, "blocked", destination=origin(url), hint=hint)
