"""Finding a skill's rules and warnings, which a skill that is cut to fit must keep. In doubt, text is a rule."""

from __future__ import annotations

import re

from hermes_switchyard.text.ranking import STOP_WORDS

from .markdown import prose

_HEADING = re.compile(
    r"\b(?:rules?|laws?|warn|caution|danger|safe|secur|privacy|legal|complian|ethic|important|critical|mandatory"
    r"|must|never|always|do not|don['’]?t|forbid|prohibit|constraint|restrict|guardrail|boundar|polic(?:y|ies)"
    r"|consent|approv|confirm|non-negotiable|red flags?|before you|not to)|[⚠⛔🚫🛑🚨❗]"
)
_SENTENCE = re.compile(
    r"\b(?:never|must|mustn['’]t|shall|always|do not|don['’]t|should not|shouldn['’]t|may not|not allowed|forbid\w*"
    r"|prohibit\w*|under no|on no account|at no point|refuse|warning|caution|danger\w*|beware|careful\w*|important"
    r"|critical|irreversibl\w+|destructive|permanently|cannot be undone|only (?:if|when|after|once|with|on)|make sure"
    r"|mandatory|approval|consent|confirm(?:ation)?|permission|sign-off|(?:ask|check with) the user"
    r"|ask (?:first|before)|without asking)\b|[⚠⛔🚫🛑🚨❗]"
)
_OTHER_LETTERS_SHARE = 0.02
_ENGLISH_SHARE = 0.03  # in terse English, twice this share of the words are its stop words
_SAMPLE_CHARS = 20_000


def is_rule_heading(heading: str) -> bool:
    return _HEADING.search(heading.lower()) is not None


def count_rules(text: str) -> int:
    return len(_SENTENCE.findall(text.lower()))


def is_other_script(text: str) -> bool:
    if text.isascii():
        return False
    return sum(not character.isascii() and character.isalpha() for character in text) > _OTHER_LETTERS_SHARE * len(text)


def is_other_language(body: str) -> bool:
    """The words above would miss such a skill's rules."""
    words = prose(body[:_SAMPLE_CHARS]).lower().split()
    english = sum(len(word) > 2 and word in STOP_WORDS for word in words)
    return english < _ENGLISH_SHARE * len(words)
