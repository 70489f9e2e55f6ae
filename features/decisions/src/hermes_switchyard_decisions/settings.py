from __future__ import annotations

from typing import Any

from attrs import frozen

from hermes_switchyard import setting


@frozen
class Settings:
    approved_model_registry: tuple[Any, ...] = setting((), "The models that `jev_model_route_approved` chooses from.")
    approved_model_registry_version: str = setting("", "A label for this edition of the registry. Required with it.")
    approved_model_registry_valid_until: str = setting(
        "", "When the registry expires, in ISO 8601 with a time zone. Required with it."
    )
    session_search_rerank_choice_confidence_threshold: float = setting(
        0.8, "Below this confidence, sessions stay in search order.", between=(0, 1)
    )
    session_search_rerank_winning_probability_threshold: float = setting(
        0.8, "Below this probability for the best session, sessions stay in search order.", between=(0, 1)
    )
    session_search_rerank_max_card_chars: int = setting(
        360, "How much of each session's title and snippet Jev may see.", between=(1, 720)
    )
