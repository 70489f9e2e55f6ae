"""Every request passes here before it leaves the browser, and is judged by the terms of the step that caused it."""

from __future__ import annotations

from contextlib import suppress

from playwright.async_api import BrowserContext, Error, Request, Response, Route

from ..guard.concerns import Concern, Terms
from ..guard.requests import Outgoing


class Checkpoint:
    def __init__(self, context: BrowserContext) -> None:
        self._context = context
        self._terms = Terms()
        self._page_url = ""
        self.refusal: Concern | None = None
        """Why a request that the step needed was held back."""
        self.held = 0
        self.wrote = False
        """Whether the latest step has sent something that a server may act on."""
        self.writing: set[Request] = set()
        """Those of its requests that have no answer yet."""
        context.on("response", self._answered)
        context.on("requestfailed", lambda request: self.writing.discard(request))

    async def begin_step(self, terms: Terms | None, page_url: str) -> None:
        """Without terms of its own, a step is under those of the one before."""
        if not self._page_url:  # until the first step, all that is requested is the caller's own page
            await self._context.route("**/*", self._inspect)
        self._terms, self._page_url = terms or self._terms, page_url
        self.wrote = False
        self.writing.clear()

    @property
    def holds_writes(self) -> bool:
        return self._terms.on_writes is not None

    def would_loosen(self, terms: Terms | None) -> bool:
        """Whether something that is held now would pass under these terms."""
        now = self._terms
        return bool(terms and ((now.on_writes and not terms.on_writes) or (now.on_reads and not terms.on_reads)))

    def note_more_to_come(self) -> None:
        """Beside an announced charge or deletion, what a button has put off for long may be just that."""
        self.refusal = self.refusal or self._terms.on_reads

    def note_held_message(self) -> None:
        """A WebSocket's messages are not requests, so `signals.js` holds those back."""
        self.refusal = self.refusal or self._terms.on_writes

    async def _inspect(self, route: Route, request: Request) -> None:
        body = (request.post_data_buffer or b"").decode(errors="replace")
        outgoing = Outgoing(request.method, request.url, request.headers, body, request.resource_type, self._page_url)
        concern = outgoing.objection(self._terms)
        if concern:
            self.held += 1
            if not outgoing.is_bookkeeping:
                self.refusal = self.refusal or concern
        elif outgoing.writes and not outgoing.is_bookkeeping:
            self.wrote = True
            self.writing.add(request)
        with suppress(Error):  # the page has closed
            await (route.abort("aborted") if concern else route.continue_())

    def _answered(self, response: Response) -> None:
        request = response.request
        self.writing.discard(request)
        if request.is_navigation_request() and response.status == 200:
            with suppress(Error):  # a new tab's first request has no frame
                if request.frame.parent_frame is None:
                    self._terms = Terms()  # what the next page asks for as it loads is not the step's doing
