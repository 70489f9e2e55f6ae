"""Lexical ranking in any script: the terms of a text, and BM25 over a few thousand passages."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

from .scripts import MARKS, UNSPACED, fold

STEMMER = "snowball-english-3"
"""Whatever stores terms, or was fitted to them, names this."""

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been before being both but by can
    could couldn d did didn do does doesn doing don each for from had has hasn have haven having he her here hers
    him his how i if in into is isn it its itself just ll m me more most my myself no nor not now of off on once
    only or other our ours out over own please re s same she should so some such t than that the their theirs them
    then there these they this those through to too under until up us ve very was wasn we were weren what when
    where which while who whom why will with won would wouldn you your yours
    """.split()  # noqa: SIM905
)

_RUN = rf"[\w{MARKS}{UNSPACED}]{{1,200}}"
_PART = rf"([{UNSPACED}]+)|[^_{UNSPACED}]+"
_CAMEL_HUMP = r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
_BRITISH_ENDING = re.compile(r"(?<=\w{5})is(?=(?:e[ds]?|ing|ations?)$)")
_ADDED_BY_STEMMING = re.compile("(?<=...)(?:iz?|e)$")
_ACRONYMS = re.compile(r"[^aeiouy]{2,}[^aeiouys]s")


def terms(text: str) -> list[str]:
    """The words of `text` in order: folded, stemmed and without stop words.

    `snake_case` and `camelCase` give the whole name and its parts. Unspaced scripts give pairs of characters.
    """
    return list(chain.from_iterable(map(_terms_of_run, _runs(text))))


def term_counts(text: str) -> Counter[str]:
    """`Counter(terms(text))`, but faster on a long text."""
    counts: Counter[str] = Counter()
    for run, count in Counter(_runs(text)).items():
        for term in _terms_of_run(run):
            counts[term] += count
    return counts


def _runs(text: str) -> list[str]:
    return re.findall(_RUN, unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=16_384)
def _terms_of_run(run: str) -> tuple[str, ...]:
    if run.isascii() and run.isalnum() and (run.islower() or run.istitle()):
        word = run.lower()
        if run[1:] == word[1:]:
            return () if word in STOP_WORDS else (_stem(word),)
    found: list[str] = []
    for part in re.finditer(_PART, run):
        if unspaced := part[1]:
            found += [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
        else:
            humps = re.split(_CAMEL_HUMP, part[0])
            words = map(fold, [part[0], *humps] if len(humps) > 1 else humps)
            found += [_stem(word) for word in words if word and word not in STOP_WORDS]
    if "_" in (name := run.strip("_")):
        found.append(_stem(fold(name.replace("_", ""))))
    return tuple(found)


def _stem(word: str) -> str:
    """Snowball's English stem. It knows neither "summarise" nor "PDFs", so those are respelled for it."""
    if len(word) < 4 or not (word.isascii() and word.isalpha()):
        return word
    if _ACRONYMS.fullmatch(word):
        return word[:-1]
    stemmer = Stemmer("english", 0)  # one for each call, since a stemmer cannot be shared between threads
    return str(stemmer.stemWord(_BRITISH_ENDING.sub("iz", word)))


def root_of(term: str) -> str:
    """The letters that a term's words all start with, for searching raw text: "polici" gives "polic"."""
    return _ADDED_BY_STEMMING.sub("", term)


def idf(having: int, total: int) -> float:
    """How telling a term is that `having` of `total` documents contain. Always positive."""
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


class BM25:
    """An index of `documents`, which results refer to by position."""

    def __init__(self, documents: Iterable[str], *, k1: float = 1.2, b: float = 0.75) -> None:
        counted = [term_counts(document) for document in documents]
        self._size = len(counted)
        average_length = sum(counts.total() for counts in counted) / max(self._size, 1) or 1
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, counts in enumerate(counted):
            damping = k1 * (1 - b + b * counts.total() / average_length)
            for term, count in counts.items():
                self._postings[term].append((position, count * (k1 + 1) / (count + damping)))

    def __len__(self) -> int:
        return self._size

    def idf(self, term: str) -> float:
        return idf(len(self._postings.get(term, ())), self._size)

    def scores(self, query: str) -> list[float]:
        """Each document's score, 0 where it shares no term with `query`. A repeated term counts once."""
        scores = [0.0] * self._size
        for term in term_counts(query):
            weight = self.idf(term)
            for position, frequency in self._postings.get(term, ()):
                scores[position] += weight * frequency
        return scores

    def top(self, query: str, limit: int | None = None) -> list[tuple[int, float]]:
        """Matching documents as (position, score), best first. Ties keep the documents' order."""
        matches = [(position, score) for position, score in enumerate(self.scores(query)) if score > 0]
        return sorted(matches, key=lambda match: -match[1])[:limit]
