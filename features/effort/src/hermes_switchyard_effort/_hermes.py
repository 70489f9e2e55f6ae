"""The reasoning levels that Hermes knows a model to take."""

from __future__ import annotations

from collections.abc import Collection

from hermes_switchyard import Internals, Route

INTERNALS = Internals()
_WHY = ("knowing which reasoning levels a model takes", "they are known by the model's family")
_PROVIDER = INTERNALS.add("providers:get_provider_profile", *_WHY)
_DECLARED = INTERNALS.add("providers.base:supported_reasoning_efforts", *_WHY, optional=True, attribute=True)
_OF_ROUTE = INTERNALS.add("agent.reasoning_effort:route_supported_efforts", *_WHY, optional=True)


def levels(route: Route) -> Collection[str] | None:
    find_provider, of_route = _PROVIDER.loaded(), _OF_ROUTE.loaded()
    declared = _DECLARED.of(find_provider and find_provider(route.provider))
    known: Collection[str] | None = (declared and declared(route.model)) or (
        of_route and of_route(route.provider, route.model, route.api_mode)
    )
    return known
