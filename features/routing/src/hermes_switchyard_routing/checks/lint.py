"""`switchyard lint-skills`: descriptions that are empty, weak, or that routing confuses. Only names are reported."""

from __future__ import annotations

import json
import re
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hermes_switchyard import Embedder, Kit
from hermes_switchyard.text.ranking import terms

from ..catalog import given
from ..ranking import weights
from ..settings import Settings
from ..skill import Skill
from . import confusion

_SEVERITIES = ("error", "warning", "info")
_RULES = {
    "invalid_rows": ("error", "SKILL.md cannot be read", "Save it as UTF-8, under 2 MB."),
    "duplicate_name": ("error", "more than one skill has this name", "Rename all but one."),
    "empty_description": ("error", "no description", "Say what the skill does and when to use it."),
    "low_information_description": ("warning", "too few specific words", "Name the task, tools or files it is for."),
    "near_duplicate": ("warning", "descriptions say the same", "Merge the skills, or say when to use each."),
    "confusable": ("info", "routing splits a request between them", "Say what sets each apart."),
    "short_description": ("info", "under 40 characters", "Add the words that a request would use."),
    "long_description": ("info", "over 200 characters", "Put what matters in the first 60."),
    "missing_use_when": ("info", "does not say when to use it", 'Add "Use when ...".'),
}
_FILLER = frozenset(
    terms(
        "help helper helpful useful use skill tool utility thing stuff task various general generic misc miscellaneous "
        "todo tbd description work need user assist assistant handle everything anything something good simple many"
    )
)
_DUPLICATE_OVERLAP = 0.75
_EMBEDDED_SKILLS = 400


class Finding(NamedTuple):
    code: str
    names: Sequence[str]
    evidence: Mapping[str, Any] = {}

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | dict(zip(("severity", "message", "suggestion"), _RULES[self.code], strict=True))


def run(kit: Kit[Settings], options: Namespace) -> int:
    catalog = given.read(kit, options.skills)
    embedder = kit.service(Embedder) if len(catalog.skills) <= _EMBEDDED_SKILLS else None
    if embedder and catalog.skills:
        embedder.ready(wait=True)
    result = report(catalog, weights.usable(embedder), style=options.style)
    if options.json:
        print(json.dumps(result, indent=2))
    elif result["status"] != "unavailable":
        print("\n".join(_lines(result, None if options.all else max(options.limit, 0))))
    if result["status"] == "unavailable":
        print("There are no skills to check. Name a folder with --skills.", file=sys.stderr)
        return 1
    failing = _SEVERITIES[: _SEVERITIES.index(options.fail_on) + 1] if options.fail_on else ()
    return 2 if any(result["severity_counts"][severity] for severity in failing) else 0


def report(catalog: given.Given, embedder: Embedder | None, *, style: bool = False) -> dict[str, Any]:
    findings = [Finding("invalid_rows", [name]) for name in catalog.unreadable]
    findings += [Finding("duplicate_name", [name]) for name in catalog.shadowed]
    alike = defaultdict(list)
    for skill in catalog.skills:
        said = frozenset(terms(skill.description))
        if not skill.description.strip():
            findings.append(Finding("empty_description", [skill.name]))
        elif len(said - _FILLER) < 2:
            findings.append(Finding("low_information_description", [skill.name]))
        else:
            alike[said].append(skill)
            findings += _style(skill) if style else ()
    # The same terms are the same to the router, so one of each such group stands for it.
    same = (group for group in alike.values() if len(group) > 1)
    findings += [Finding("near_duplicate", [skill.name for skill in group], {"overlap": 1.0}) for group in same]
    distinct = [group[0] for group in alike.values()]
    pairs = confusion.suspects(distinct, embedder)
    for pair in confusion.confused(distinct, pairs[: confusion.MAX_PAIRS], embedder):
        code = "near_duplicate" if pair.overlap >= _DUPLICATE_OVERLAP else "confusable"
        findings.append(Finding(code, [distinct[at].name for at in pair[:2]], {"overlap": pair.overlap}))

    diagnostics = sorted(map(Finding.as_json, findings), key=lambda found: _SEVERITIES.index(found["severity"]))
    severities = Counter(found["severity"] for found in diagnostics)
    compared = len(pairs) <= confusion.MAX_PAIRS
    status = "ok" if compared and not catalog.unreadable else "partial"
    return {
        "schema": "switchyard.lint_skills.v2",
        "status": status if catalog.skills or catalog.unreadable else "unavailable",
        "skills": len(catalog.skills),
        "compared_skills": sum(map(len, alike.values())),
        "coverage_complete": not catalog.unreadable,
        "comparison_complete": compared,
        "style_enabled": style,
        "severity_counts": {severity: severities[severity] for severity in _SEVERITIES},
        "counts": dict(Counter(finding.code for finding in findings)),
        "diagnostics": diagnostics,
    }


def _style(skill: Skill) -> Iterator[Finding]:
    if not 40 <= len(skill.description) <= 200:
        yield Finding("short_description" if len(skill.description) < 40 else "long_description", [skill.name])
    if skill.description.isascii() and not re.search(
        r"\b(?:when|whenever|use (?:it )?for)\b", skill.description.lower()
    ):
        yield Finding("missing_use_when", [skill.name])


def _lines(result: Mapping[str, Any], limit: int | None) -> Iterator[str]:
    diagnostics = result["diagnostics"]
    for found in diagnostics[:limit]:
        names = [name if name.isprintable() else repr(name) for name in found["names"]]
        listed = ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
        yield f"{found['severity']:8}{found['code']}: {listed}\n{'':8}{found['message']}. {found['suggestion']}"
    if hidden := len(diagnostics) - len(diagnostics[:limit]):
        yield f"and {hidden:,} more: --all shows them"
    if not result["comparison_complete"]:
        yield f"Only the {confusion.MAX_PAIRS} closest pairs were judged."
    counts = ", ".join(f"{count:,} {severity}" for severity, count in result["severity_counts"].items() if count)
    yield f"{result['skills']:,} skills checked: {counts or 'no findings'}"
