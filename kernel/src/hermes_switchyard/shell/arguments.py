"""A command's words as flags and operands."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from attrs import Factory, define


@define
class Arguments:
    flags: dict[str, list[str]] = Factory(dict)
    """Each flag's values. `-rf` is there as itself, as `-r` and as `-f`."""
    operands: list[str] = Factory(list)
    positions: list[int] = Factory(list)
    """Where each operand stands among the words."""

    def values(self, flags: Iterable[str]) -> list[str]:
        return [value for flag in flags for value in self.flags.get(flag, ())]

    def has(self, *flags: str) -> bool:
        return any(flag in self.flags for flag in flags)


def split(words: Sequence[str], valued: Collection[str], *, flags_first: bool = False) -> Arguments:
    """`valued` names the flags that take a value. With `flags_first`, the first operand ends the flags."""
    arguments, waiting, ended = Arguments(), None, False
    for position, word in enumerate(words):
        # Some flags take a value under one subcommand only, so a long flag is never swallowed as one.
        if waiting is not None and not (word.startswith("--") and word[2:3].isalpha()):
            waiting.append(word)
            waiting = None
        elif ended or word == "-" or not word.startswith("-"):
            arguments.operands.append(word)
            arguments.positions.append(position)
            ended |= flags_first
        else:
            ended = word == "--"
            waiting = _add_flag(arguments.flags, word, valued)
    return arguments


def _add_flag(flags: dict[str, list[str]], word: str, valued: Collection[str]) -> list[str] | None:
    """Returns the list that the next word belongs in, if the flag is still owed a value."""
    name, equals, value = word.partition("=")
    values = flags.setdefault(name, [])
    if equals and name.startswith("--") and name not in valued:  # GNU programs take `--out=` for `--output=`
        for whole in (flag for flag in valued if flag.startswith(name)):
            flags.setdefault(whole, []).append(value)
    if name.startswith("--") or name in valued:
        values += [value] if equals else []
        return values if name in valued and not equals else None
    for end, letter in enumerate(name[1:], 2):
        values = flags.setdefault(f"-{letter}", [])
        if f"-{letter}" in valued:
            values += [word[end:]] if word[end:] else []
            return None if word[end:] else values
    return None
