"""Questions on the terminal. Having nobody to ask changes nothing."""

from __future__ import annotations

from collections.abc import Sequence

from ..console.output import say


def ask(prompt: str) -> str | None:
    """`None` when input has ended."""
    try:
        return input(f"{prompt} ").strip()
    except EOFError:
        say()
        return None


def choose(prompt: str, options: Sequence[str]) -> str | None:
    """One of `options`, which may be typed in part; "" for Enter."""
    while answer := ask(prompt):
        meant = [option for option in options if option.startswith(answer.lower().replace("ize", "ise"))]
        if len(meant) == 1:
            return meant[0]
        say(f"Answer {', '.join(options[:-1])} or {options[-1]}.")
    return answer


def confirm(question: str, as_it_is: bool, *, advised: bool = False) -> bool:
    """Enter leaves things as they are, or takes what is `advised`."""
    default = as_it_is or advised
    answer = choose(f"{question} [{'Y/n' if default else 'y/N'}]", ("yes", "no"))
    if answer is None:
        return as_it_is
    return answer == "yes" if answer else default
