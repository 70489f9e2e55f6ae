"""Where a request's four cache markers go."""

from __future__ import annotations

from hermes_switchyard.prompt import LOOKBACK, MAX_MARKERS, Prompt

_SMALLEST_ENTRY = 1_024  # tokens: no provider keeps less


def positions(prompt: Prompt, cached: int) -> list[int]:
    """`cached` is how many blocks the provider holds. It finds them only from a marker nearby."""
    wanted = [_markable_before(prompt, len(prompt.blocks))]
    if any(block.kind == "thinking" and block.step == prompt.steps for block in prompt.blocks[-LOOKBACK * 2 :]):
        # Hermes may drop the latest thinking next time, and the entry that ends after it would be of no use.
        wanted.append(_markable_before(prompt, _start_of_last_step(prompt)))
    if cached > prompt.history_start and all(at is None or not 0 <= at - (cached - 1) < LOOKBACK for at in wanted):
        wanted.append(_markable_from(prompt, cached - 1))
    wanted += [*_scaffolds(prompt), *_heads(prompt)]
    return sorted([position for position in dict.fromkeys(wanted) if position is not None][:MAX_MARKERS])


def _scaffolds(prompt: Prompt) -> list[int]:
    """Newer Hermes marks the start of a first message that other runs share, such as a cron job's skill."""
    opening = range(prompt.history_start, len(prompt.blocks) - 1) if not prompt.steps else ()
    return [at for at in opening if prompt.blocks[at].marker and prompt.blocks[at + 1].part > 0]


def _heads(prompt: Prompt) -> list[int]:
    """The parts that other conversations share, the steadiest first."""
    fixed = enumerate(prompt.blocks[: prompt.history_start])
    heads = [at for at, block in fixed if block.markable and (block.kind == "system" or block.marker)]
    large = [at for at in heads if prompt.tokens(0, at + 1) >= _SMALLEST_ENTRY]
    return sorted(large, key=lambda at: prompt.blocks[at].kind == "tools")


def _start_of_last_step(prompt: Prompt) -> int:
    return sum(block.step < prompt.steps for block in prompt.blocks)


def _can_mark(prompt: Prompt, position: int) -> bool:
    block = prompt.blocks[position]
    return block.markable and (block.marker > 0 or bool(block.text.strip()))


def _markable_before(prompt: Prompt, end: int) -> int | None:
    return next((position for position in reversed(range(end)) if _can_mark(prompt, position)), None)


def _markable_from(prompt: Prompt, start: int) -> int | None:
    return next((position for position in range(start, len(prompt.blocks)) if _can_mark(prompt, position)), None)
