"""Settings: one frozen attrs class per feature, read from one flat mapping in Hermes's config."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import attrs

from ..footprint import PLUGIN_ID as PLUGIN_ID
from ..footprint import SETTINGS_PATH as SETTINGS_PATH

if TYPE_CHECKING:
    from cattrs import Converter

T = TypeVar("T")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(
    default: T, help: str, *, between: tuple[float, float] | None = None, if_invalid: object = attrs.NOTHING
) -> T:
    """A field of a settings class. Lists are typed as tuples.

    A bad value switches the feature off. A privacy setting gives `if_invalid` instead: its most local value.
    """
    metadata = {"help": help, "between": between, "if_invalid": if_invalid}
    return attrs.field(default=default, metadata=metadata)


def _are_prices(settings: object, field: object, models: Mapping[str, Mapping[str, float]]) -> None:
    for prices in models.values():
        if not {"input", "output"} <= prices.keys() <= {"input", "output", "cache_read", "cache_write"}:
            raise ValueError("keys")
        if min(prices.values()) < 0:
            raise ValueError("negative")


@attrs.frozen
class KernelSettings:
    jev_provider: Literal["auto", "typesafe", "openrouter", "opencode"] = setting(
        "auto", "Who hosts Jev. `auto` uses TypeSafe if `TYPESAFE_API_KEY` is set, and otherwise nobody."
    )
    api_endpoint: str = setting("", "The full URL of any System One server: https, or http on loopback.")
    jev_model: str = setting("", "The model to ask for. Empty means the provider's default.")
    public_or_sanitized_data_ack: bool = setting(True, "`false` keeps everything on the device.")
    feature_timeout_seconds: float = setting(
        2.0, "How long features together may hold one hook before the turn goes on.", between=(0.05, 25)
    )
    model_prices: Mapping[str, Mapping[str, float]] = attrs.field(
        default={},
        validator=_are_prices,
        metadata={
            "help": "Your own prices by model, in US dollars for a million tokens: `input`, `output`, and optionally "
            "`cache_read` and `cache_write`.",
            "if_invalid": {},
        },
    )


class Problem(NamedTuple):
    """A bad setting. The message leaves the value out, since a misplaced key would be printed with it."""

    setting: str
    accepted: str
    fatal: bool = True

    def __str__(self) -> str:
        return f"{self.setting} must be {self.accepted}"


def read(cls: type[T], raw: Mapping[str, object]) -> tuple[T, list[Problem]]:
    """The settings that `raw` gives, with each bad value reported and replaced."""
    values, problems = {}, []
    for field in attrs.fields(cast("type[attrs.AttrsInstance]", cls)):
        if raw.get(field.name) is None:
            continue
        try:
            values[field.name] = _value(cls, field, raw[field.name])
        except Exception:  # cattrs raises exception groups, and a feature's validator whatever it likes
            substitute = field.metadata.get("if_invalid", attrs.NOTHING)
            problems.append(Problem(field.name, accepted(cls, field), fatal=substitute is attrs.NOTHING))
            if substitute is not attrs.NOTHING:
                values[field.name] = substitute
    return cls(**values), problems


def accepted(cls: type, field: attrs.Attribute[Any]) -> str:
    """The values a setting takes, in words."""
    kind = get_type_hints(cls)[field.name]
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(get_args(kind))
    words = _KINDS.get(kind) or ("a list" if get_origin(kind) in (tuple, Sequence) else "a mapping")
    between = field.metadata.get("between")
    return f"{words} from {between[0]} to {between[1]}" if between else words


def choice(value: object, options: Sequence[str]) -> str:
    """One of `options`. YAML and `hermes config set` both store `on` and `off` as booleans."""
    word = ("on" if value else "off") if isinstance(value, bool) else str(value).strip().lower()
    return options[options.index(word)]


def _value(cls: type, field: attrs.Attribute[Any], raw: object) -> object:
    kind = get_type_hints(cls)[field.name]
    # Nearly all values are plain, and importing cattrs would add to every Hermes start.
    if get_origin(kind) is Literal:
        value: Any = choice(raw, get_args(kind))
    elif kind in _KINDS:
        value = _scalar(raw, kind)
    else:
        value = _converter().structure(_collection(raw), kind)
    low, high = field.metadata.get("between") or (None, None)
    if low is not None and not low <= value <= high:
        raise ValueError(field.name)
    cls(**{field.name: value})  # runs the class's own validators
    return value


def _scalar(raw: object, kind: type) -> object:
    if kind is bool:
        return attrs.converters.to_bool(str(raw).strip())
    if isinstance(raw, bool | Mapping | list):
        raise TypeError(kind)
    value = kind(str(raw).strip())
    if kind is float and not math.isfinite(value):
        raise ValueError(kind)
    return value


def _collection(raw: object) -> object:
    """`hermes config set` stores a list as the text that was typed."""
    if not isinstance(raw, str):
        return raw
    if raw.lstrip().startswith(("[", "{")):
        import yaml

        return yaml.safe_load(raw)
    return [item.strip() for item in raw.split(",") if item.strip()]


@cache
def _converter() -> Converter:
    from cattrs import Converter

    converter = Converter(forbid_extra_keys=True)
    for kind in _KINDS:
        converter.register_structure_hook(kind, _scalar)
    return converter
