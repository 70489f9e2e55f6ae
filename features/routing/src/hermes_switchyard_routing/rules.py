"""Finding a skill's rules and warnings, which a skill that is cut to fit must keep. In doubt, text is a rule."""

from __future__ import annotations

import re

from hermes_switchyard.text.language import is_english

from .markdown import prose

_HEADING = re.compile(
    r"\b(?:rules?|laws?|warn|caution|danger|safe|secur|privacy|legal|complian|ethic|important|critical|mandatory"
    r"|must|never|always|do not|don['’]?t|forbid|prohibit|constraint|restrict|guardrail|boundar|polic(?:y|ies)"
    r"|consent|approv|confirm|non-negotiable|red flags?|before you|not to)|[⚠⛔🚫🛑🚨❗]"
)
# Each starts a word, and `_` stands for a word's edge. One pattern for them all would be slower than the turn.
_CUES = [
    " " + cue.replace("_", " ")
    for cue in """
    never_ must_ mustn_ shall_ always_ do_not_ don_t_ should_not_ shouldn_ may_not_ not_allowed forbid prohibit
    under_no_ on_no_account at_no_point refuse warning_ caution danger beware careful important_ critical_
    irreversibl destructive permanently cannot_be_undone only_if_ only_when_ only_after_ only_once_
    only_with_ only_on_ make_sure mandatory approval_ consent confirm_ confirmation_ permission_ sign_off_
    ask_the_user check_with_the_user ask_first ask_before without_asking
    """.split()  # noqa: SIM905
]
_SIGNS = "⚠⛔🚫🛑🚨❗"
_TO_SPACES = bytes(byte if chr(byte).isalnum() and byte < 128 else ord(" ") for byte in range(256))
_OTHER_LETTER = re.compile(r"[^\x00-\x7f\W]")
_OTHER_LETTERS_SHARE = 0.02
_SAMPLE_CHARS = 1_000


def is_rule_heading(heading: str) -> bool:
    return _HEADING.search(heading.lower()) is not None


def count_rules(text: str) -> int:
    spaced = f" {text.lower()} ".encode("ascii", "replace").translate(_TO_SPACES).decode()
    words = f" {' '.join(spaced.split())} "
    return sum(map(words.count, _CUES)) + sum(map(text.count, _SIGNS))


def is_other_script(text: str) -> bool:
    return not text.isascii() and len(_OTHER_LETTER.findall(text)) > _OTHER_LETTERS_SHARE * len(text)


def is_other_language(body: str) -> bool:
    """The words above would miss such a skill's rules."""
    starts = (0, len(body) // 3, 2 * len(body) // 3)
    samples = (prose(body[start : start + _SAMPLE_CHARS]) for start in starts)
    return sum(not is_english(sample) for sample in samples) > 1  # one may be all code or names
