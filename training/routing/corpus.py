"""The rows and skills that routing is fitted to."""

import random
from pathlib import Path
from typing import NamedTuple

import recorded

from hermes_switchyard.console.datasets import read_rows
from hermes_switchyard.text.pastes import part
from hermes_switchyard.text.ranking import terms
from hermes_switchyard_routing.ranking.situation import Situation
from hermes_switchyard_routing.skill import Skill

HERE = Path(__file__).parent
CATALOGS = ("product-on-purpose", "SalesforceCommerceCloud", "dotnet", "magnus919")
"""Each is one fold of the public data, with a quarter of the recorded conversations."""
IN_HAND = {"people", "code", "work", "mention"}
MID_CONVERSATION = {"work": 0.7, "pr": 0.7, "desk": 0.6, "mention": 0.35, "code": 0.35}
"""By kind, the share of written rows that are put into a conversation. For other kinds it is less."""


class Row(NamedTuple):
    text: str
    skills: list[str]
    kind: str
    group: str
    """Rows of one group are held out together."""
    near: str = ""
    """A skill that it only looks like a request for."""
    situation: Situation = Situation()
    fold: int | None = None
    """`None` for a row written for this project, which is never scored."""


class Corpus(NamedTuple):
    hermes: list[Skill]
    own: list[Skill]
    community: list[Skill]
    rows: list[Row]


def read(data):
    routing = data / "routing"
    rows = [
        Row(row["text"], row["skills"], row["kind"], str(row["skills"] or number), row.get("near", ""))
        for number, row in enumerate(read_rows(HERE / "requests.jsonl"))
    ]
    rows += with_pastes(rows)
    asked = read_rows(routing / "community/dev.jsonl") + read_rows(routing / "community/history.jsonl")
    rows += (Row(row["text"], row["skills"], "community", row["source"], fold=fold_of(row["source"])) for row in asked)
    for kind, sources in (("people", recorded.PEOPLE), ("airline", recorded.AIRLINE)):
        for message in recorded.messages(data, sources):
            situation, fold = Situation.of(message.history), message.number % len(CATALOGS)
            rows.append(
                Row(
                    message.text,
                    message.skills,
                    kind,
                    kind if kind == "airline" else message.conversation,
                    "",
                    situation,
                    fold,
                )
            )
    catalogs = (routing / "hermes/catalog.jsonl", HERE / "skills.jsonl", routing / "community/catalog.jsonl")
    return Corpus(*(skills_of(read_rows(path)) for path in catalogs), rows)


def for_other_languages(corpus):
    """The multilingual model reads only messages that are not English. Some English rows teach it the rest."""
    written = [
        Row(row["text"], row["skills"], "languages", str(row["skills"] or row["text"]))
        for row in read_rows(HERE / "languages.jsonl")
    ]
    usual = [row for number, row in enumerate(corpus.rows) if row.kind == "foreign" or number % 3 == 0]
    return corpus._replace(rows=written + [row for row in usual if row.kind != "community"])


def with_pastes(rows):
    """Requests for a skill, before or after a paste that has nothing to do with them."""
    rng = random.Random(0)
    pastes = [
        paste.text for row in rows if row.kind == "pasted" for paste in part(row.text).pastes if "\n" in paste.text
    ]
    return [
        row._replace(text="\n\n".join(rng.sample([row.text, rng.choice(pastes)], 2)))
        for row in rng.sample([row for row in rows if row.kind == "own"], 50)
    ]


def rewordings(half):
    """Pairs of a request and the same in other words. The 1st, 3rd, 5th... are `fit`, and the rest `held-out`."""
    rows = read_rows(HERE / "rewordings.jsonl")[("fit", "held-out").index(half) :: 2]
    return [(row["text"], row["reworded"]) for row in rows]


def fold_of(source):
    """A source that has requests but no skills here goes with the last."""
    return next((fold for fold, owner in enumerate(CATALOGS) if source.startswith(owner)), len(CATALOGS) - 1)


def skills_of(rows):
    return [Skill(row["name"], row["description"], row.get("tags", ()), row["body"]) for row in rows]


class Situations:
    """Conversations to put a written row into, so that a history alone never tells what a row needs."""

    def __init__(self, rows, rng: random.Random):
        self._rng = rng
        self._recorded = [row.situation for row in rows if row.situation.messages]

    def draw(self, row):
        rng = self._rng
        if row.kind in ("people", "airline"):  # a program may ask about one with no history
            return row.situation if rng.random() < 0.75 else Situation()
        if rng.random() > MID_CONVERSATION.get(row.kind, 0.15):
            return Situation()
        before = rng.choice(self._recorded)
        if rng.random() < 0.4:  # a chat, with no tools yet
            before = before._replace(calls=0, edits=False)
        on_topic = rng.random() < (0.8 if row.kind in IN_HAND | {"pr", "desk"} else 0.35)
        said = [term for term in terms(row.text) if rng.random() < 0.5] if on_topic else []
        return before._replace(vocabulary=before.vocabulary.union(said))
