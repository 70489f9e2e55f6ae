"""From a request to a question and the files to put it to."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from hermes_switchyard import Embedder

from . import intent, recency
from .clauses import without_chatter
from .listing import Listing
from .mentions import find, masked
from .passages import holds_records
from .question import Question, parse
from .sources import PassedOverError, Source, read

MAX_FILES = 8


class Lookup(NamedTuple):
    question: Question
    root: Path
    sources: list[Source]
    passed_over: list[str]
    """A reason code for each named file that could not be used."""


def understand(request: str, listing: Listing, embedder: Embedder | None = None) -> Lookup | None:
    """`None` if the request names no file. Raises `PassedOverError` if it is no look-up, or no file is usable."""
    mentions = find(request, listing)
    if not mentions:
        return None
    paths = dict.fromkeys(mention.path for mention in mentions if mention.path)
    if not paths:
        raise PassedOverError(mentions[0].reason)
    if len(paths) > MAX_FILES:
        raise PassedOverError("too_many_sources")

    asked = masked(request, [mention for mention in mentions if mention.path])
    if objection := intent.objection(asked, embedder):
        raise PassedOverError(objection)
    sources, passed_over = [], []
    for path in paths:
        try:
            sources.append(read(listing.root, path))
        except PassedOverError as error:
            passed_over.append(error.reason)
    if not sources:
        raise PassedOverError(passed_over[0])
    for mention in mentions:
        # A name that the files themselves use is a subject, as in "where does ci.yml run build.sh?".
        if not mention.path and not any(mention.name in source.text for source in sources):
            raise PassedOverError(mention.reason)
    return Lookup(_asked(asked, sources), listing.root, sources, passed_over)


def _asked(request: str, sources: list[Source]) -> Question:
    if recency.LATEST.search(request) and all(map(holds_records, sources)):
        question = _focused(recency.LATEST.sub(" ", request))
        topics = tuple(
            topic for topic in question.topics if not recency.ANY_ENTRY.fullmatch(topic.english or topic.word)
        )
        return evolve(question, topics=topics, wants_latest=True)
    question = _focused(request)
    if not question.topics:
        raise PassedOverError("whole_file_request")
    return question


def _focused(request: str) -> Question:
    focused = parse(without_chatter(request))
    return focused if any(not topic.is_light for topic in focused.topics) else parse(request)
