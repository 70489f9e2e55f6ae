"""Keeps the model's key out of output and logs, even when a server repeats it in an error."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Local servers take placeholders such as "none" and "lm-studio". Hiding those would garble ordinary text.
_SHORTEST = 8
_SHORTEST_WITHOUT_DIGITS = 12


class Secrets:
    def __init__(self) -> None:
        self._keys: frozenset[str] = frozenset()

    def add(self, key: str) -> None:
        if len(key) >= (_SHORTEST if any(map(str.isdigit, key)) else _SHORTEST_WITHOUT_DIGITS):
            self._keys |= {key}

    def hide(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text

    @contextmanager
    def kept_out_of_logs(self) -> Iterator[None]:
        create = logging.getLogRecordFactory()

        def create_without_keys(*args: Any, **kwargs: Any) -> logging.LogRecord:
            record = create(*args, **kwargs)
            with suppress(Exception):  # a malformed call is for logging to report, as it would have
                if (message := self.hide(record.getMessage())) != record.getMessage():
                    record.msg, record.args = message, ()
            if record.exc_info:
                record.exc_text = self.hide(logging.Formatter().formatException(record.exc_info))
            return record

        logging.setLogRecordFactory(create_without_keys)
        try:
            yield
        finally:
            logging.setLogRecordFactory(create)
