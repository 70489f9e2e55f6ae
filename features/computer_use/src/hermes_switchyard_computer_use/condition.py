"""The caller's own test of completion. It is checked on the device and never sent."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import unquote

from attrs import asdict, frozen

from .view import View

_IN_GOAL = r'(?i)\b(title|url) (contains|equals|is) ["“]([^"”]{1,200})["”]'


def fold(text: str) -> str:
    """Text as it is compared: whatever its case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@frozen
class Condition:
    """Every part that is given must hold."""

    url_equals: str = ""
    url_contains: str = ""
    title_equals: str = ""
    title_contains: str = ""
    text_contains: str = ""
    element_label: str = ""
    source: str = "caller"

    @classmethod
    def from_goal(cls, goal: str) -> Condition | None:
        """Read a phrase such as `title contains "Paris"`."""
        if not (found := re.search(_IN_GOAL, goal)):
            return None
        subject = found[1].lower()
        test = "contains" if found[2].lower() == "contains" else "equals"
        return cls(**{f"{subject}_{test}": found[3]}, source=f"derived_goal_{subject}")

    def holds(self, view: View) -> bool:
        return all(_TESTS[part](wanted, view) for part, wanted in asdict(self).items() if wanted and part in _TESTS)


def _has_control(label: str, view: View) -> bool:
    return fold(label) in (fold(control.name) for control in view.controls)


_TESTS = {
    "url_equals": lambda url, view: unquote(url).removesuffix("/") == unquote(view.url).removesuffix("/"),
    "url_contains": lambda part, view: fold(unquote(part)) in fold(unquote(view.url)),
    "title_equals": lambda title, view: fold(title) == fold(view.title),
    "title_contains": lambda part, view: fold(part) in fold(view.title),
    "text_contains": lambda part, view: fold(part) in fold(view.text),
    "element_label": _has_control,
}
