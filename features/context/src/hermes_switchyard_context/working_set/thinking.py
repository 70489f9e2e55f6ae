"""Models that bind their thinking to everything before it.

Their providers allow the oldest thinking to be left out, and a change before a block invalidates every later one.
So the history may change only between turns, when no thinking is in use, and only by leaving all of it out.
"""

from __future__ import annotations

from hermes_switchyard.prompt import DropThinking, Prompt


def between_turns(prompt: Prompt) -> bool:
    """The model ended its last turn with a reply, and the user has written since."""
    last_step = {block.kind for block in prompt.blocks if block.step == prompt.steps}
    return "user" in last_step and "call" not in last_step


def dropped(prompt: Prompt) -> list[DropThinking]:
    return [DropThinking(block.key) for block in prompt.of_kind("thinking")]
