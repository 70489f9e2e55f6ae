"""Where Hermes's system prompt stops being the same for every conversation."""

from __future__ import annotations

from hermes_switchyard.prompt import Prompt, SplitSystem

# The first of each group that occurs starts a part that changes: with the folder, and then with the day or the memory.
_LANDMARKS = (
    ("\n\nHost: ", "\n\n# Project Context\n"),
    ("\n\n══════════", "\n\nConversation started: "),
)


def splits(prompt: Prompt) -> list[SplitSystem]:
    """None where Hermes has marked a head itself, or the prompt's shape is not known."""
    blocks = prompt.of_kind("system")
    if not blocks or any(block.marker for block in blocks[:-1]):
        return []
    text = blocks[-1].text
    found = ([landmark for landmark in group if landmark in text] for group in _LANDMARKS)
    return [SplitSystem(min(landmarks, key=text.index)) for landmarks in found if landmarks]
