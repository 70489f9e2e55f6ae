"""What a change of level would lose of the provider's prompt cache."""

from __future__ import annotations

from hermes_switchyard import ModelRequest
from hermes_switchyard.prompt import FIVE_MINUTES

from .costs import Stake
from .dial import Dial
from .judge import is_pleasantry
from .routes import Facts

SHORT_CONVERSATION = 1_000  # tokens, not counting the system prompt and tools


def stake_of(request: ModelRequest, dial: Dial, facts: Facts, last_level: str) -> Stake:
    """`last_level` is that of the conversation's previous request, if this process sent it."""
    turn, prompt, cache = request.turn, request.prompt, request.cache
    caches = cache.rules.cache != "none" if cache.proven else facts.caches
    # Self-hosted servers cache without saying so, and their templates may put the level before all else.
    if facts.is_slow and not (caches or dial.marks):
        return Stake(round(prompt.tokens()), last_level or dial.cap, thinking=facts.thinking)
    if dial.marks or caches is False:
        return Stake()
    life = min([cache.rules.life, *prompt.markers.values()])
    # For a new conversation, another's recent request may have left the tools and the system prompt.
    warm = cache.idle < FIVE_MINUTES if cache.pause is None else cache.warm or cache.pause < life
    # OpenAI says that each level has its own cache; other routes have to show it.
    # Until it reports one, a greeting is let off, which risks one miss of the prefix.
    let_off = not caches and is_pleasantry(turn.request)
    loses_prefix = facts.loses_prefix or (request.route.provider.startswith("openai") and not let_off)
    # A route that has shown nothing yet is feared only while its cache would be warm.
    if not (caches or warm or loses_prefix):
        return Stake()
    messages = prompt.tokens(prompt.history_start) if prompt.steps else 0
    if messages <= SHORT_CONVERSATION and not loses_prefix:
        return Stake()
    return Stake(
        tokens=round(messages + prompt.tokens(0, prompt.history_start) * loses_prefix),
        warm_at=(last_level or dial.cap) if warm else None,
        last_turn=turn.platform in ("cron", "subagent", "cli") and not (turn.attended or turn.history),
        thinking=facts.thinking,
        miss_price=cache.write_price - cache.rules.read,
        output_price=cache.rules.output,
    )
