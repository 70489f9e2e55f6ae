"""The feature's settings."""

from __future__ import annotations

from typing import Literal, TypeAlias

from attrs import frozen

from hermes_switchyard import Kit, setting

ENGINE = "jev"
REHYDRATE = "jev_context_rehydrate"


@frozen
class Settings:
    context_working_set: bool = setting(True, "Leave old tool results and arguments out of requests, one call away.")
    repeated_output_compaction: bool = setting(False, "Cut routine lines from build, install and test logs.")
    retrieved_screen_enabled: bool = setting(False, "Flag instructions to the agent in web and search results.")
    context_governor: bool = setting(False, "Offer `jev_context_curate`. Choosing `context.engine: jev` does too.")
    context_ranking: Literal["estimates", "recency"] = setting(
        "estimates", "What the governor sets aside first: what is least likely to be needed, or the oldest."
    )
    context_store_megabytes: int = setting(256, "The most that stored originals may take.", between=(1, 100_000))
    tool_shaping: bool = setting(False, "Leave tool schemas out of an opening greeting.")


ContextKit: TypeAlias = Kit[Settings]


def engine_chosen(kit: ContextKit) -> bool:
    section = kit.host_config.get("context")
    return isinstance(section, dict) and section.get("engine") == ENGINE


def governs(kit: ContextKit) -> bool:
    return kit.settings.context_governor or engine_chosen(kit)


def stores(kit: ContextKit) -> bool:
    return kit.settings.repeated_output_compaction or governs(kit)


def rehydrates(kit: ContextKit) -> bool:
    return kit.settings.context_working_set or stores(kit)
