"""Receipts and tallies as database rows. Whatever a feature put in a receipt, its row can be stored."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import asdict, fields

from ..contract.receipt import Receipt
from ..contract.totals import Kind, Tally

COLUMNS = tuple(field.name for field in fields(Receipt))
MAX_NAME_CHARS = 200
MAX_DETAIL_CHARS = 32_000
_MAX_NUMBER = 2**53


def to_row(receipt: Receipt) -> tuple[object, ...]:
    values = {name: storable(getattr(receipt, name)) for name in COLUMNS} | {
        "at": float(receipt.at),
        "cost": _number(receipt.cost),
        "input_tokens": _number(receipt.input_tokens),
        "output_tokens": _number(receipt.output_tokens),
        "latency_ms": round(_number(receipt.latency_ms) or 0.0, 3),
        "detail": _detail(receipt.detail),
        "amounts": _encode({k: n for k, v in receipt.amounts.items() if (n := _number(v)) is not None}),
    }
    return tuple(values.values())


def from_row(row: Sequence[Any]) -> Receipt:
    values = dict(zip(COLUMNS, row, strict=True))
    values.update(shadow=bool(values["shadow"]), detail=_decode(values["detail"]), amounts=_decode(values["amounts"]))
    return Receipt(**values)


def dump_kind(kind: Kind) -> str:
    return _encode(kind)


def load_kind(text: str) -> Kind:
    return Kind(*_decode(text))


def dump_tally(tally: Tally) -> str:
    return _encode(asdict(tally, recurse=False))


def load_tally(text: str) -> Tally:
    return Tally(**_decode(text))


def storable(value: object) -> object:
    if isinstance(value, str):
        return value[:MAX_NAME_CHARS].encode(errors="replace").decode()  # SQLite refuses lone surrogates
    return _number(value)


def _number(value: Any) -> float | None:
    if value is None:
        return None
    value = _plain(value)
    return value if isinstance(value, (int, float)) and abs(value) < _MAX_NUMBER else None


def _detail(detail: Mapping[str, Any]) -> str:
    try:
        text = _encode(detail)
    except (TypeError, ValueError, RuntimeError):  # odd keys, a cycle, or changed while being read
        return _encode({"dropped": "not_json"})
    return text if len(text) <= MAX_DETAIL_CHARS else _encode({"dropped": "too_large"})


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value  # numpy's scalars and arrays


def _jsonable(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    plain = _plain(value)
    return type(value).__name__ if plain is value else plain  # never its repr, which may quote a message


_encode = json.JSONEncoder(separators=(",", ":"), default=_jsonable).encode
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode
