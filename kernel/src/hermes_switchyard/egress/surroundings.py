"""What stands around a word, as far as it tells whether the word is being given as a credential."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import cached_property

from ..text import pastes
from ..text.language import is_english, is_in_another_script
from .vocabulary import CODES, CUES, HINTS, KEYS, LOCKS, PASSWORDS, SIGNING_IN

_REACH = 120
_LINES_ABOVE = 2
_SHORTEST_FOREIGN = 9
_NAMES = (PASSWORDS, KEYS, SIGNING_IN)
_EVERYDAY = (HINTS, CUES, LOCKS, CODES)
_LINE_END = re.compile(r'\n|(?<!\\)"(?:\}|, ")')
_QUOTE = r"""(?:\\?["'“”])"""

# Each of these is matched at the end of what precedes the word on its line.
_ARTICLE = re.compile(r"(?i)\b(?:an?|the|this|my|your|our|their|its|any|no|of|import|from|def|class) \Z")
_PART_OF_A_NAME = re.compile(r"(?:(?<!admin)(?<!root)(?<=\S)/|[$<.@_\\]|(?<!\S)--?|(?<!\S)/|[À-ɏ])\Z")
_COMMAND_START = re.compile(rf"(?:\A|\| | -c {_QUOTE})\Z")
_KEY_START = re.compile(rf"(?:\A\s*|[{{,] ?|{_QUOTE})\Z")
_GIVES = re.compile(rf"(?i)(?:\b(?:is|are|was|try|enter|typed?|use)|'s|'re) {_QUOTE}?\Z")
_INTRODUCES = re.compile(rf"(?i)(?:\b(?:uses|with|using|to|key|code|secret) |[:=/] ?|,|{_QUOTE})\Z")
_ASSIGNS = re.compile(rf"(?:[A-Z]=|{_QUOTE})\Z")
_SET_OFF = re.compile(r"(?:\A|[^a-zÀ-ɏ ]|\b(?:und|et|e|y|en|og|och|i|ve|dan|ist|est|es|é|è)) *\Z")
_SECOND_OF_A_PAIR = re.compile(r"(?:@\S+ (?:[+/]|and)|\w /) \Z")
_WITHIN_A_SENTENCE = re.compile(
    r"(?<!\bd[aei][emnrs])(?<!ein)(?<!eine)(?<!eine[mnr])(?<=[^\s.?!]) \Z"
)  # no German noun
_AMOUNT_START = re.compile(r"(?:[$€£¥₹#] ?|\d[.,]|\S:|\bline )\Z")

_LISTING = re.compile(r"\s*(?:\d+[|-]|//|===|---)")  # but this at its start: a numbered line, a comment, a test's name

# And these at the start of what follows it.
_GOES_ON = re.compile(rf"[(\[/_>@]|=[^=\s]| = |[À-ɏ]|{_QUOTE}? (?:button|link|tab|field|box|menu|option|icon)\b")
_KEY_END = re.compile(rf"{_QUOTE}?:(?!\S)")
_ARGUMENT = re.compile(r" (?!(?:is|was|should|will|would|might|works|worked|gets|for|and|or)\b)[a-z./-]")
_CLAUSE_END = re.compile(rf"{_QUOTE}?(?:[,.;?!)]|\s*\|?\Z| and | or )")
_LITERAL_END = re.compile(rf"{_QUOTE}|\s|\Z")
_AMOUNT_END = re.compile(r"[.,]\d|\|| ?(?:[$€£¥₹%]|(?:bytes|[kKMG]i?B|ms|USD|EUR|GBP)\b)")


class Subject(Enum):
    NONE = auto()
    HINTED = auto()
    """By an everyday word, such as "key" or "account"."""
    NAMED = auto()


class Surroundings:
    def __init__(self, word: re.Match[str]) -> None:
        text, (start, end) = word.string, word.span()
        self._word = word[0]
        *self._above, self._before = _unescaped(text[max(0, start - _REACH) : start]).split("\n")
        self._after = _LINE_END.split(_unescaped(text[end : end + _REACH]))[0]
        self._just_before = self._before[-12:]

    @property
    def is_grammar(self) -> bool:
        """It follows an article, or is part of a path or a flag, called, assigned to, a key, a program or a label."""
        before, after = self._just_before, self._after
        is_program = before.endswith(("&& ", "; ")) or (_ARGUMENT.match(after) and _COMMAND_START.search(before))
        is_key = _KEY_END.match(after) and _KEY_START.search(before)
        is_part = _PART_OF_A_NAME.search(before) or _GOES_ON.match(after)
        return bool(is_program or is_key or is_part or _ARTICLE.search(before))

    @property
    def is_a_quantity(self) -> bool:
        return bool(_AMOUNT_START.search(self._just_before) or _AMOUNT_END.match(self._after))

    @property
    def is_given(self) -> bool:
        """As in "try …" or "it's …"."""
        return bool(_GIVES.search(self._just_before)) and self.is_typed

    @property
    def is_introduced(self) -> bool:
        return bool(_GIVES.search(self._just_before) or _INTRODUCES.search(self._just_before))

    @property
    def is_value(self) -> bool:
        """It stands where a value could."""
        return self.is_introduced or bool(_CLAUSE_END.match(self._after))

    @property
    def ends_a_clause(self) -> bool:
        return bool(_WITHIN_A_SENTENCE.search(self._just_before) and _CLAUSE_END.match(self._after))

    @property
    def is_literal(self) -> bool:
        """It is all of a string, or of a variable's value."""
        return bool(_ASSIGNS.search(self._just_before) and _LITERAL_END.match(self._after))

    @cached_property
    def is_typed(self) -> bool:
        before = self._before.rpartition('": "')[2]  # the line may open a string of JSON
        return not _LISTING.match(before) and pastes.is_typed(f"{before}word{self._after}")

    @property
    def would_be_known(self) -> bool:
        """Whether an ordinary word here would be in the dictionary. Names and other languages' words are not."""
        around = " ".join([*self._above, self._before, self._after]).replace(self._word, " ")
        if is_in_another_script(around):
            return True
        is_set_off = len(self._word) >= _SHORTEST_FOREIGN and bool(_SET_OFF.search(self._just_before))
        return self._word.islower() and (is_set_off or is_english(around))

    @cached_property
    def subject(self) -> Subject:
        if any(names.is_in(self._word) for names in _NAMES):  # the word is the subject's own
            return Subject.NONE
        line = f"{self._before} {self._after}"
        if not self._after.strip(" |\\\"',;)}"):  # a value may stand under what announces it
            line = " ".join([*list(filter(str.strip, self._above))[-_LINES_ABOVE:], line])
        if any(names.is_in(line) for names in _NAMES):
            return Subject.NAMED
        is_hinted = any(words.is_in(line) for words in _EVERYDAY) and (
            self.is_literal or self.is_typed or (self._word.isdigit() and not self._after)
        )
        return Subject.HINTED if is_hinted or _SECOND_OF_A_PAIR.search(self._before) else Subject.NONE


def _unescaped(text: str) -> str:
    """A tool's result is often JSON."""
    return text.replace("\\n", "\n").replace("\\t", "\t")
