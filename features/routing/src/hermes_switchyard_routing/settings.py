from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from attrs import frozen

from hermes_switchyard import Turn, setting


@frozen
class Settings:
    automatic_skill_recommendation: bool = setting(True, "Route each message to a skill.")
    automatic_skill_routing_mode: Literal["hosted_sanitized", "local_only", "off"] = setting(
        "hosted_sanitized", "`local_only` never asks a hosted service about skills.", if_invalid="local_only"
    )
    automatic_skill_consumer_mode: Literal["load", "advisory"] = setting(
        "load", "`advisory` only points to skills, and never asks a hosted service."
    )
    automatic_skill_public_or_sanitized_data_ack: bool = setting(
        True, "`false` keeps routing on the device.", if_invalid=False
    )
    automatic_skill_hosted_detail: Literal["names", "descriptions", "excerpt"] = setting(
        "names", "What Jev may see of each finalist: its name, its description, or its opening too.", if_invalid="names"
    )
    automatic_skill_jev_mode: Literal["uncertain_only", "always"] = setting(
        "uncertain_only", "`always` asks Jev even when the device is sure.", if_invalid="uncertain_only"
    )
    automatic_skill_deadline_seconds: float = setting(0.6, "How long a turn may wait for Jev.", between=(0.05, 20))
    automatic_skill_recheck_top_k: int = setting(3, "How many finalists Jev judges one by one.", between=(1, 8))
    automatic_skill_candidates: tuple[Any, ...] = setting(
        (), "Route only among these skills: names, or `{name, description}` to route by another description."
    )
    automatic_skill_mandatory_skills: tuple[str, ...] = setting(
        (), "If not empty, any other skill is pointed to and not loaded."
    )
    automatic_skill_platforms: tuple[str, ...] = setting(
        (), "Route only on these platforms, such as `cli` and `telegram`. Empty, or `all`, means everywhere."
    )
    automatic_skill_show_loads: bool = setting(True, "Show a line under the reply when a skill is loaded.")
    automatic_skill_learning: bool = setting(
        True, "Learn from the skills that the model opens, and from corrections in your messages.", if_invalid=False
    )

    def __attrs_post_init__(self) -> None:
        if not all(isinstance(text, str) for pair in self.candidates.items() for text in pair):
            raise ValueError("automatic_skill_candidates")

    @property
    def candidates(self) -> dict[str, str]:
        """Descriptions by name, empty where the skill's own stands."""
        entries = (item if isinstance(item, Mapping) else {"name": item} for item in self.automatic_skill_candidates)
        return {entry["name"]: entry.get("description") or "" for entry in entries}

    @property
    def routes(self) -> bool:
        return self.automatic_skill_recommendation and self.automatic_skill_routing_mode != "off"

    def describes(self, turn: Turn) -> bool:
        """Whether skills are routed on the turn's platform. This is the `SkillDescriber` that others rely on."""
        platforms = self.automatic_skill_platforms
        return self.routes and (not platforms or "all" in platforms or turn.platform in platforms)

    @property
    def loads(self) -> bool:
        return self.automatic_skill_consumer_mode == "load"

    @property
    def kept_local(self) -> str:
        """Why routing's own settings let nothing leave the machine; empty if they do not object."""
        if self.automatic_skill_routing_mode != "hosted_sanitized":
            return f"routing_mode_{self.automatic_skill_routing_mode}"
        if not self.automatic_skill_public_or_sanitized_data_ack:
            return "ack_required"
        return "" if self.loads else "consumer_contract_unmet"
