"""The last rule for text that leaves: a word that is not shown to be ordinary goes as an alias, such as `[id 1]`.

Other rules look for secrets, and miss those that nothing names. This one looks for ordinary words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from . import shapes
from .dictionary import LONGER_THAN_WORDS, is_common, is_known
from .surroundings import Subject, Surroundings

_SHORTEST_WORD = 4
_SHORTEST_GIBBERISH = 5
_SHORTEST_ID = 6
_SHORTEST_UNKNOWN = 8
_TOKEN = re.compile(
    r"(?=[\w\[\\%])(?:(?P<kept>\[(?:REDACTED|(?:name|id|number|word) \d+)\]|\\[nrt]|\\u[\da-f]{4}|%[\dA-F]{2}|git@"
    r"|\d{4}-\d\d-\d\d(?:T\d\d)?(?!\w|-\d)|\d{1,3}(?:\.\d{1,3})++(?!\w)|\d++\.\d++(?![\w.]))"
    r"|(?P<name>[\w.+%-]{1,64}+(?=@[\w-]++(?:\.[\w-]++)*?\.[A-Za-z]{2}))"
    rf"|(?P<id>(?i:{shapes.UUID.pattern}))"
    r"|(?P<number>(?:\d{2,6}(?:-\d{2,6}){2,}+|(?!19|20)\d{4}-\d{4}"
    r"|\d{3,4}(?: \d{3,4})++|\d{4}(?:\.\d{4}){2,}+|\d(?: \d){3,}+|\d{4,}+)"
    r"(?![\w-]))"
    r"|(?P<groups>[a-z]{4}(?: [a-z]{4}){3,}+\b)"
    r"|(?P<word>[A-Za-z\d]++(?:(?!&\w+=)[._+!#$&*^-]{1,2}[A-Za-z\d]++)*+))",
    re.ASCII,
)
_RUN = re.compile(r"[A-Za-z\d]+")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DATE = re.compile(r"(?:19|20)\d\d(?:[01]\d[0-3]\d)?|[0-3]\d-[0-3]\d-(?:19|20)\d\d")
_NUMBERED_WORD = re.compile(r"\d?[A-Za-z]+\d{0,2}")
_MIXED = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z]\d|\d[A-Za-z]")
_SHORT = {"By", "Id", "In", "Is", "Of", "On", "To"}
# Words with a sign between them, or joined to a number, as rules for choosing a password ask.
_COMPOSED = re.compile(r"[A-Za-z]{3,}[!$#]\w{3,}|[A-Za-z]{3,}([.-])(?:[A-Za-z]{3,}\1)+\d{2,4}")
_CONSONANTS = re.compile("[^aeiouy]{6}")
_INFLECTED = re.compile(r"(?:ed|ing|[^f]ly|ions?|ble|ive|ments?|al|ic)\Z")


class Aliases:
    """One request's aliases. Equal words get the same one, so the text still shows which things are the same."""

    def __init__(self, spared: Iterable[str] = ()) -> None:
        """`spared` are names that the request sends anyway, such as those of its options."""
        self._spared = {part for name in spared for part in (name.lower(), *_RUN.findall(name.lower()))}
        self._aliases: dict[str, str] = {}
        self._judged = cache(self._judge)  # a request may be put together twice

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self._aliases)

    def throughout(self, encode: Callable[[], bytes]) -> bytes:
        """A word may come before the text that puts it in doubt, and the request is then put together again."""
        payload = encode()
        text = payload.decode()
        return encode() if any(len(word) >= _SHORTEST_WORD and word in text for word in self._aliases) else payload

    def text(self, text: str, *, is_prose: bool = False) -> str:
        """No decision about a turn needs an uncommon name, so the user's own prose gives up more."""
        pieces, position = [], 0
        for _, token in self._judged(text, is_prose=is_prose):  # a word that is in doubt once is in doubt everywhere
            if alias := self._aliases.get(token[0]):
                pieces += [text[position : token.start()], alias]
                position = token.end()
        return "".join(pieces) + text[position:]

    def _judge(self, text: str, *, is_prose: bool) -> list[tuple[str, re.Match[str]]]:
        """The text's tokens, once those in doubt have an alias."""
        tokens = list(_tokens(text))
        for kind, token in tokens:
            if token[0] not in self._aliases and self._is_in_doubt(kind, token, is_prose=is_prose):
                self._aliases[token[0]] = f"[{kind} {len(self._aliases) + 1}]"
        return tokens

    def _is_in_doubt(self, kind: str, token: re.Match[str], *, is_prose: bool) -> bool:
        if kind == "number":
            return _may_be_a_code(token[0], Surroundings(token))
        if kind != "word":
            return True
        word, around = token[0], Surroundings(token)
        if word.lower() in self._spared or around.is_grammar or (_INFLECTED.search(word) and is_known(word)):
            return False
        is_a_name = is_prose and word.isalpha() and word.istitle() and len(word) >= _SHORTEST_ID
        return (is_a_name and around.ends_a_clause) or _may_be_chosen(word, around)


def _tokens(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each stretch that may need an alias, after what the alias would call it."""
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        if kind == "kept" or (kind == "word" and (len(token[0]) < _SHORTEST_WORD or is_common(token[0]))):
            continue
        if kind not in ("word", "groups"):
            yield kind, token
        elif _is_gibberish(token[0]):
            yield "id", token
        elif ids := [run for run in _RUN.finditer(text, *token.span()) if _is_an_id(run[0])]:
            yield from (("id", run) for run in ids)
        elif kind == "word":
            yield kind, token


@lru_cache(maxsize=4096)
def _is_gibberish(token: str) -> bool:
    """It mixes cases or digits, or comes in even groups, and less than half of it is words."""
    runs = _RUN.findall(token)
    is_grouped = len(runs) > 3 and len(set(map(len, runs))) == 1
    if len(token) < _SHORTEST_GIBBERISH or shapes.is_something_else(token.replace(".", "!")):
        return False
    bare = shapes.without_terms(token)
    if not (is_grouped or len(_MIXED.findall(bare)) > 1):
        return False
    in_words = sum(len(hump) for hump in _HUMP.findall(token) if is_known(hump) and (len(hump) > 2 or hump in _SHORT))
    return 2 * in_words < sum(map(len, runs))


@lru_cache(maxsize=4096)
def _is_an_id(run: str) -> bool:
    """No language and no programmer would spell it so."""
    if len(run) < _SHORTEST_ID or len(set(run)) < 3:
        return False
    if run.isalpha():
        is_unspeakable = len(run) >= LONGER_THAN_WORDS or bool(_CONSONANTS.search(run.lower()))
        return (run.islower() or run.isupper()) and is_unspeakable and not is_known(run)
    bare = shapes.without_terms(run)
    return not (bare.isalpha() or _NUMBERED_WORD.fullmatch(bare) or shapes.is_something_else(run))


def _may_be_a_code(digits: str, around: Surroundings) -> bool:
    if digits.endswith("000") or _DATE.fullmatch(digits) or around.is_a_quantity:
        return False
    is_long = len(digits) > 7 or (len(digits) >= _SHORTEST_ID and digits.isdigit())
    return is_long or around.subject is not Subject.NONE


def _may_be_chosen(word: str, around: Surroundings) -> bool:
    """Whether a person may have chosen it as a password. The nearer the subject, the less it takes."""
    is_plain = word.isalpha() and (word.islower() or word.istitle())
    letters = word.rstrip("0123456789")
    is_unknown = letters.isalpha() and len(letters) >= _SHORTEST_UNKNOWN and not is_known(letters)
    if (is_unknown and (is_plain or word.islower()) and around.would_be_known) or _COMPOSED.fullmatch(word):
        return True
    if is_plain and around.is_value:
        return around.subject is not Subject.NONE
    if is_plain:
        return len(word) >= _SHORTEST_ID and around.subject is Subject.NAMED and around.is_typed
    if shapes.is_a_file(word) or (word.isupper() and word.isalpha() and len(word) < _SHORTEST_UNKNOWN):
        return False
    is_joined = not word.isalnum()
    if around.subject is Subject.NONE:
        looks_chosen = word.count("-") > 1 if is_joined else not word[0].islower() or word[-1].isdigit()
        return looks_chosen and around.is_given and not shapes.is_something_else(word)
    if not around.is_typed:
        return around.is_literal
    if around.subject is Subject.HINTED:
        return around.is_introduced or any(map(str.isdigit, word))
    return around.is_value or not word.replace("-", "").isalpha()
