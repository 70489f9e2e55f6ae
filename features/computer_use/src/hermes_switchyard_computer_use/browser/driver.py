"""Look at and act on the front tab. Runs on the pool's event loop."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Frame, Page

from ..errors import HeldError, RunError, StaleTargetError
from ..guard.concerns import Terms
from ..view import Control, Move, Place, View
from .checkpoint import Checkpoint
from .destinations import Destinations
from .pool import Session
from .tabs import Tabs, refused

_CALL = "([name, args]) => window[Symbol.for('switchyard')][name](...args)"
_MAX_FRAMES = 16
_FRAME_SECONDS = 2.0
_AIM_MS = 4000
_ARRIVALS = 15
_REFS_PER_FRAME = 1_000_000
_SETTLE_ROUNDS = 4
_LINES_AROUND_A_FRAME = 40


class Driver:
    def __init__(self, session: Session, destinations: Destinations) -> None:
        self.tabs = Tabs(session, destinations)
        self.checkpoint = Checkpoint(session.page.context)
        self._destinations = destinations
        self._frames: list[Frame] = []
        self._putting_off: list[Frame] = []
        self._first_urls: dict[Page, str] = {}

    async def visit(self, url: str) -> None:
        try:
            await self.tabs.front.goto(url, wait_until="commit", timeout=0)
        except Error as error:
            await self.tabs.until_loaded()  # raises the reason, if the navigation's events give one
            if "net::" not in error.message and "Download" not in error.message:
                raise
            if self.tabs.front.url == "about:blank":
                raise RunError("capture", "not_a_page") from None
        await self._settle()

    async def look(self) -> View:
        for _ in range(_SETTLE_ROUNDS):
            with suppress(Error):  # the page moved on in the middle of the call
                if view := await self._read(self.tabs.front):
                    return self._unless_held(view)
            await self._settle()
        raise RunError("capture", "page_unreadable")

    def _unless_held(self, view: View) -> View:
        """A page may claim success without waiting for its request, so it is not shown once one was held back."""
        if self.checkpoint.refusal:
            raise HeldError(self.checkpoint.refusal)
        return view

    async def wait(self) -> None:
        with suppress(Error):
            await _call(self.tabs.front.main_frame, "nextChange")
        await self._settle()

    async def finish(self) -> None:
        """A page may say "Saved" first and send later, and closing it would lose that."""
        if self._putting_off and not self.checkpoint.wrote:
            await self._see_out()
            await self.look()  # raises if anything was held back

    async def _see_out(self) -> None:
        """Let the last step's timers fire while its terms hold."""
        for frame in self._putting_off:
            with suppress(Error):  # the frame has moved on
                if await _call(frame, "seeOut"):
                    self.checkpoint.note_more_to_come()
        await self._settle()

    async def act(self, move: Move, value: str, terms: Terms | None) -> None:
        if self._putting_off and self.checkpoint.would_loosen(terms):
            await self._see_out()
        if self.tabs.crashed or not self.tabs.open or self.checkpoint.refusal:
            raise StaleTargetError  # the next look says what happened
        page = self.tabs.front
        self.tabs.begin_action()
        try:
            await self.checkpoint.begin_step(terms, page.url)
        except Error:  # the page has just crashed
            raise StaleTargetError from None
        if move.control is None:
            await self._go_back(page)
            await self._settle()
            return
        position, ref = divmod(move.control.ref, _REFS_PER_FRAME)
        frame = self._frames[position]
        try:
            point = frame.page is page and await _call(frame, "aim", ref, self.checkpoint.holds_writes)
        except Error:
            point = None
        if not point:
            raise StaleTargetError
        with suppress(Error):  # the action itself may close the page or navigate it; the next look tells
            await _perform(frame, ref, point, move.operation, value)
        await self._settle(frame)

    async def _go_back(self, page: Page) -> None:
        with suppress(Error):
            if page.url == self._first_urls[page]:
                await page.close()
            else:
                await page.go_back(wait_until="commit")

    async def _settle(self, frame: Frame | None = None) -> None:
        """Alternate between the page's signals and the network's until both are quiet."""
        for _ in range(_SETTLE_ROUNDS):
            page = self.tabs.front
            moved = False
            try:
                if await _call(frame or page.main_frame, "settle") == "new tab":
                    await self.tabs.until_new_tab(page)
            except Error:
                moved = True
            frame = None
            if not (await self.tabs.until_loaded() or moved or page is not self.tabs.front):
                return

    async def _read(self, page: Page) -> View | None:
        children = [frame for frame in page.frames[1:] if frame.url][:_MAX_FRAMES]
        main, *others = await asyncio.gather(_call(page.main_frame, "look"), *map(_read_child, children))
        if main is None:  # the page has overwritten a built-in that Playwright relies on
            return None
        table = json.loads(main)
        url = table["url"]
        if url.startswith("chrome-error:"):
            return None
        if url != "about:blank" and (reason := self._destinations.check_url(url)):
            raise refused(url, reason, "unsafe_url")
        if table["tooLarge"]:
            raise RunError("capture", "page_too_large")
        self._frames = [page.main_frame, *children]
        tables = {0: table} | {position: json.loads(other) for position, other in enumerate(others, 1) if other}
        self._putting_off = [self._frames[position] for position, part in tables.items() if part["putOff"]]
        if any(part["heldMessage"] for part in tables.values()):
            self.checkpoint.note_held_message()
        waits_locked = bool(self.tabs.slow) and any(part["locked"] for part in tables.values())
        busy = bool(self.checkpoint.writing) or waits_locked or any(part["busy"] for part in tables.values())
        working = busy or bool(self.tabs.slow) or any(part["working"] for part in tables.values())
        notices = "".join(f"{notice}\n" for notice in self.tabs.notices[:3])
        return View(
            url=url,
            title=table["title"],
            text=notices + "\n".join(part["text"] for part in tables.values()),
            text_start=table["textStart"],
            controls=[control for position, part in tables.items() for control in _controls(part, position, table)],
            can_go_back=self._first_urls.setdefault(page, url) != url or len(self.tabs.open) > 1,
            may_change=table["mayChange"] or working,
            working=working,
            busy=busy,
            wrote=self.checkpoint.wrote,
        )


def _controls(table: Mapping[str, Any], position: int, page: Mapping[str, Any]) -> Iterator[Control]:
    """One frame's rows. A frame that holds only a button is explained by the page around it."""
    passages = table["passages"]
    around = page["passages"][0][0][-_LINES_AROUND_A_FRAME:] if position and not any(passages[0][0]) else []
    for ref, (row, (passage, *standing)) in enumerate(zip(table["rows"], table["places"], strict=True)):
        place = Place(*passages[passage], *standing)
        if around and not passage:
            place = place._replace(lines=around, line=len(around), start=len(around))
        yield Control(position * _REFS_PER_FRAME + ref, *row)._replace(place=place)


async def _call(frame: Frame, name: str, *args: object) -> Any:
    return await frame.evaluate(_CALL, [name, list(args)])


async def _read_child(frame: Frame) -> str | None:
    """A frame that is hidden, broken or hung must not hold up the page."""
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(_FRAME_SECONDS):
            table, element = await asyncio.gather(_call(frame, "look"), frame.frame_element())
            if table and await element.is_visible() and not table.startswith('{"url":"chrome-error:'):
                return str(table)
    return None


async def _perform(frame: Frame, ref: int, point: dict[str, float], operation: str, value: str) -> None:
    if operation in {"CLICK", "HOVER"}:
        await _use_pointer(frame, ref, point, click=operation == "CLICK")
    elif operation == "SELECT":
        await _call(frame, "select", ref)
    elif operation.startswith("SCROLL"):
        await _call(frame, "scroll", ref, 1 if operation == "SCROLL_DOWN" else -1)
    else:
        await _use_keyboard(frame, ref, operation, value)


async def _use_pointer(frame: Frame, ref: int, point: dict[str, float], *, click: bool) -> None:
    # The pointer's arrival can move the control, open a menu over it, or shrink an icon until its image has loaded.
    for _ in range(_ARRIVALS):
        await _move_to(frame, ref, point)
        if not click:
            return
        if await _call(frame, "staysUnder", ref, point):
            await frame.page.mouse.down()
            await frame.page.mouse.up()
            return
    raise StaleTargetError


async def _move_to(frame: Frame, ref: int, point: dict[str, float]) -> None:
    if frame is frame.page.main_frame:
        await frame.page.mouse.move(point["x"], point["y"])
        return
    # Playwright finds the point through nested frames, and checks that nothing covers them.
    element = (await frame.evaluate_handle(_CALL, ["targetOf", [ref]])).as_element()
    assert element
    try:
        await element.hover(position={"x": point["left"], "y": point["top"]}, timeout=_AIM_MS)
    except Error:
        raise StaleTargetError from None


async def _use_keyboard(frame: Frame, ref: int, operation: str, value: str) -> None:
    keyboard = frame.page.keyboard
    if operation == "TYPE_TEXT" and await _call(frame, "setPicker", ref, value):
        return
    if not await _call(frame, "focus", ref, operation == "TYPE_TEXT"):
        raise StaleTargetError  # the keys would go to some other control
    if operation == "PRESS_ENTER":
        await keyboard.press("Enter")
    elif not value:
        await keyboard.press("Delete")
    elif value[-1].isalnum():
        # One real keystroke, for pages that listen to keys and not to input.
        await keyboard.insert_text(value[:-1])
        await keyboard.type(value[-1])
    else:
        await keyboard.insert_text(value)
