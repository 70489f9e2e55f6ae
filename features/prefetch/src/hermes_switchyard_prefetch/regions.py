"""Narrow large files to the parts worth splitting, with substring searches that run at memory speed."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from hermes_switchyard.text.ranking import idf, root_of

from .question import Question
from .recency import is_newest_first
from .sources import Source

WHOLE_CHARS = 24_000
WHOLE_LINES = 500
"""Files within both limits are ranked in full."""
_REGION_CHARS = 1_000
_KEPT = 10
_KEPT_LINES = 300
_RECHECKED = 64
_LINES_CHECKED = 8
_SEARCHED_CHARS = 80_000_000
_MIN_NEEDLES = 8
_BREAKS = ("\n#", "\n[", "\n\n", "\n", ". ", " ")
_RELATED = 0.5


class Region(NamedTuple):
    source: Source
    start: int
    end: int


class _Needle(NamedTuple):
    text: str
    topic: int
    strength: float = 1.0


def narrow(sources: Sequence[Source], question: Question) -> list[Region]:
    size = sum(len(source.text) for source in sources)
    if size <= WHOLE_CHARS and sum(source.text.count("\n") for source in sources) <= WHOLE_LINES:
        return [Region(source, 0, len(source.text)) for source in sources]
    regions = [region for source in sources for region in _regions(source)]
    if question.wants_latest and not is_newest_first(sources[0]):
        regions.reverse()  # of regions that match equally, the first are kept
    texts = [source.text[start:end].lower() for source, start, end in regions]
    found: list[list[_Needle]] = [[] for _ in regions]
    for needle in _needles(question)[: max(_SEARCHED_CHARS // size, _MIN_NEEDLES)]:
        holders = [at for at, text in enumerate(texts) if needle.text in text]
        weighed = needle._replace(strength=needle.strength * idf(len(holders), len(regions)))
        for at in holders:
            found[at].append(weighed)

    def closeness(at: int) -> float:
        """Words that share a line count twice."""
        rarest = max(found[at], key=lambda needle: needle.strength, default=_Needle("\n", 0))
        lines = [line for line in texts[at].split("\n") if rarest.text in line][:_LINES_CHECKED]
        return _worth(found[at]) + max(_worth([n for n in found[at] if n.text in line]) for line in lines or [""])

    likely = heapq.nlargest(_RECHECKED, range(len(regions)), key=lambda at: _worth(found[at]))
    ranked = sorted(likely, key=closeness, reverse=True)
    # Each file's best region is kept too, since files may disagree.
    best_of_file = {regions[at].source: at for at in reversed(ranked)}
    lines = accumulate(texts[at].count("\n") for at in ranked[:_KEPT])
    kept = [at for at, total in zip(ranked, lines, strict=False) if total <= _KEPT_LINES]
    chosen = [regions[at] for at in {*kept, *best_of_file.values()}]
    return _merged(sorted(chosen, key=lambda region: (sources.index(region.source), region.start)))


def _regions(source: Source) -> Iterator[Region]:
    text, start = source.text, 0
    while start < len(text):
        earliest, end = start + _REGION_CHARS // 2, start + 2 * _REGION_CHARS
        if end < len(text):
            for mark in _BREAKS:
                if (cut := text.find(mark, earliest + (mark[-1] in "\n ") * _REGION_CHARS // 2, end)) >= 0:
                    end = cut + 1
                    break
        yield Region(source, start, min(end, len(text)))
        start = end


def _needles(question: Question) -> list[_Needle]:
    """The most telling first: the question's words, its pairs of words, then related words."""
    topics = question.topics
    # A stem may end in a letter that the word lacks, and has lost its accents.
    stems = [root_of(t.term) if t.word.isascii() or t.term in t.word else t.word.lower() for t in topics]
    pairs = [f"{first.word} {second.word}".lower() for first, second in pairwise(topics)]
    related = [
        [_Needle(root_of(term), at, _RELATED) for term in sorted(t.related) if len(term) > 2]
        for at, t in enumerate(topics)
    ]
    return [
        *(_Needle(text, at) for at, text in enumerate(stems + pairs)),
        *(needle for row in zip_longest(*related) for needle in row if needle),
    ]


def _worth(needles: list[_Needle]) -> float:
    best: dict[int, float] = {}
    for _, topic, strength in needles:
        if strength > best.get(topic, 0):
            best[topic] = strength
    return sum(best.values())


def _merged(regions: list[Region]) -> list[Region]:
    merged: list[Region] = []
    for region in regions:
        if merged and merged[-1].source is region.source and merged[-1].end == region.start:
            merged[-1] = merged[-1]._replace(end=region.end)
        else:
            merged.append(region)
    return merged
