"""A program on a pseudo-terminal, read and typed into as a person would."""

from __future__ import annotations

import re
import select
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_PATIENCE_SECONDS = 100
_BEFORE_ENTER_SECONDS = 0.5


class Terminal:
    def __init__(self, command: list[str], folder: Path, environment: Mapping[str, str]) -> None:
        from ptyprocess import PtyProcess  # comes with Hermes, except on Windows

        self.process = PtyProcess.spawn(command, cwd=str(folder), env=environment, dimensions=(50, 140))
        self._unread = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate(force=True)

    def wait_for(self, text: str) -> str:
        """All that was shown up to `text`."""
        limit = time.monotonic() + _PATIENCE_SECONDS
        while text not in (shown := _ESCAPES.sub("", self._unread)):
            if time.monotonic() > limit or self.process.eof():
                raise AssertionError(f"{text!r} did not appear after:\n{shown[-3000:]}")
            if select.select([self.process.fd], [], [], 0.2)[0]:
                with suppress(EOFError):
                    self._unread += self.process.read(65536).decode(errors="replace")
        before, _, self._unread = shown.partition(text)
        return before

    def press(self, keys: str) -> None:
        self.process.write(keys.encode())

    def enter(self, line: str) -> None:
        """Type a line and send it. An Enter that arrives with the text would count as part of a paste."""
        self.press(line)
        time.sleep(_BEFORE_ENTER_SECONDS)
        self.press("\r")
