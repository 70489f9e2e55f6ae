"""The one price look-up: `model_prices`, then Hermes's table, then `genai-prices`. None of them uses the network."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import hermes
from ..contract.background import in_background
from ..prompt import Prices
from ..storage import JsonFile, StorageError

_KEPT_SECONDS = 7 * 86_400
_OWN_SERVERS = ("custom", "local")
_PRICE_KEYS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")

_Kept = tuple[float, Prices | None]
"""When the table was asked, and its answer."""


class PriceList:
    """Importing `genai-prices` takes half a second, so its answers are kept on disk for a week."""

    def __init__(self, folder: Path, chosen: Callable[[], Mapping[str, Mapping[str, float]]]) -> None:
        self._file = JsonFile(folder / "prices.json", version=1, durable=False)
        self._chosen = chosen
        self._lock = threading.Lock()
        self._kept: dict[str, _Kept] | None = None
        self._asked: set[str] = set()

    def chosen(self, model: str) -> Prices | None:
        """From `model_prices`, where a name may leave out the maker in `maker/model`."""
        table = self._chosen()
        own = table.get(model) or table.get(model.rpartition("/")[2])
        return Prices(**own) if own else None

    def of(self, model: str, provider: str = "", *, wait: bool = True) -> Prices | None:
        """Without `wait`, a price that only `genai-prices` knows is unknown until a background look-up has ended."""
        known = self.chosen(model) or hermes.prices(model, provider)
        if known or not model or provider.startswith(_OWN_SERVERS):
            return known
        if self._kept is None:
            self._kept = self._read()
        key = f"{provider} {model}"
        at, prices = self._kept.get(key, (0, None))
        if 0 <= time.time() - at < _KEPT_SECONDS:
            return prices
        if wait:
            return self._look_up(key, model, provider)
        if key not in self._asked:
            self._asked.add(key)
            self._start(lambda: self._look_up(key, model, provider))
        return prices

    def _start(self, look_up: Callable[[], object]) -> None:
        in_background(look_up)

    def _look_up(self, key: str, model: str, provider: str) -> Prices | None:
        prices = _from_genai_prices(model, provider)
        with self._lock:
            self._kept = (self._kept or {}) | self._read() | {key: (time.time(), prices)}
            with suppress(StorageError):
                self._file.write({"models": self._kept})
        return prices

    def _read(self) -> dict[str, _Kept]:
        """A missing or damaged file only means asking again."""
        with suppress(AttributeError, TypeError, ValueError):
            stored = self._file.read().get("models", {}).items()
            return {key: (float(at), Prices(*map(_rate, rates)) if rates else None) for key, (at, rates) in stored}
        return {}


def _from_genai_prices(model: str, provider: str) -> Prices | None:
    from genai_prices import Usage, calc_price

    try:
        listed = calc_price(Usage(), model, provider_id=None if provider in ("", "auto") else provider).model_price
    except LookupError:
        return None
    fresh, output, read, write = (_rate(getattr(listed, key)) for key in _PRICE_KEYS)
    return Prices(fresh or 0.0, output or 0.0, read, write)  # it lists a free model with no prices


def _rate(price: Any) -> Any:
    """Of a price in tiers, the first."""
    return None if price is None else float(getattr(price, "base", price))
