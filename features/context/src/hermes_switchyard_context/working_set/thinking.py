"""Models that bind their thinking to everything before it.

Their providers allow the oldest thinking to be left out, and a change before a block invalidates every later one.
So the history may change only between turns, when no thinking is in use, and only by leaving all of it out.
"""

from __future__ import annotations

from collections.abc import Mapping

from hermes_switchyard.prompt import CHARS_PER_TOKEN, CacheState, DropThinking, Prompt

from .batches import net_gain

_SMALLEST_SHARE = 0.2  # of the history: old thinking has its worth, so it is not given up for a trifle


def may_go_with(cache: CacheState, saved: Mapping[int, int]) -> bool:
    """Whether to give it up for a batch that saves these characters, by position."""
    prompt, chars = cache.prompt, sum(saved.values())
    if not between_turns(prompt) or chars / CHARS_PER_TOKEN < _SMALLEST_SHARE * prompt.tokens(prompt.history_start):
        return False
    start = min(*saved, prompt.positions[prompt.of_kind("thinking")[0].ref])
    return net_gain(cache, start, chars, chars) > 0


def between_turns(prompt: Prompt) -> bool:
    """The model ended its last turn with a reply, and the user has written since."""
    last_step = {block.kind for block in prompt.blocks if block.step == prompt.steps}
    return "user" in last_step and "call" not in last_step


def lost_by_change(prompt: Prompt, position: int) -> list[DropThinking]:
    return [DropThinking(block.key) for block in prompt.of_kind("thinking") if position < prompt.bound_until]
