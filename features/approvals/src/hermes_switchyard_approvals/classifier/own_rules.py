"""The user's rules, which come before the kernel's table of programs and are written like its rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from hermes_switchyard.shell.table import Rule

OwnRules = Mapping[str, Sequence[Rule]]


@lru_cache(maxsize=16)
def own_rules(
    read_only: tuple[str, ...] = (), reversible: tuple[str, ...] = (), consequential: tuple[str, ...] = ()
) -> OwnRules:
    """Each line starts with a program or tool name, such as `acme ship --now`."""
    own: dict[str, list[Rule]] = {}
    for action, lines in (("reads", read_only), ("edits", reversible), ("listed", consequential)):
        for name, *rest in filter(None, map(str.split, lines)):
            own.setdefault(name.rpartition("/")[2], []).append(Rule.parse(" ".join(rest), action))
    return {name: sorted(rules, key=lambda rule: rule.precedence, reverse=True) for name, rules in own.items()}
