"""Where Hermes's system prompt stops being the same for every conversation."""

from __future__ import annotations

from itertools import pairwise

from hermes_switchyard.prompt import Prompt, SplitSystem

_TAIL_CHARS = 80
# The first of each group that occurs starts a part that changes: with the folder, and then with the day or the memory.
_LANDMARKS = (
    ("\n\nHost: ", "\n\n# Project Context\n"),
    ("\n\n══════════", "\n\nConversation started: "),
)


def splits(prompt: Prompt) -> list[SplitSystem]:
    """None where the prompt's shape is not known."""
    blocks = prompt.of_kind("system")
    if tails := [block.text[:_TAIL_CHARS] for head, block in pairwise(blocks) if head.marker]:
        # Hermes has marked a head itself. After a restart it may not find it again, which would lose the cache.
        return [SplitSystem(tail) for tail in tails if prompt.system.count(tail) == 1]
    text = blocks[-1].text if blocks else ""
    found = ([landmark for landmark in group if landmark in text] for group in _LANDMARKS)
    return [SplitSystem(min(landmarks, key=text.index)) for landmarks in found if landmarks]
