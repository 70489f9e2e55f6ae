"""The catalogs that each row is put to: large and small, with and without bodies, and often lacking its skill.

So the weights learn what a match looks like, and not which skills exist.
"""

from collections.abc import Iterator
from typing import NamedTuple

import attrs

from hermes_switchyard.text.ranking import terms
from hermes_switchyard_routing.ranking import lexicon
from hermes_switchyard_routing.skill import Skill

FOLDS = 5
# A user's own skill could serve these, so they count as needing none only in catalogs of Hermes's skills.
OPEN_KINDS = {"general", "code", "elsewhere", "errand", "desk", "airline"}
RECORDED_KINDS = {"people", "airline"}
RENAMED = 0.25
EVERYDAY_WORDS = ["schedule", "plan", "report", "list", "check", "notes", "setup", "update", "review", "log", "search"]
SMALL = 20
STOCK_LINES = [
    "Do these in order.",
    "Ask before changing anything.",
    "Confirm the outcome and tell the user.",
    "Keep a note of what was done, and why.",
    "If something fails, stop and show the error.",
    "See the team handbook for the details.",
    "TODO: fill this in.",
]


class World(NamedTuple):
    """A kind of catalog."""

    hermes: int
    own: int
    examples: float = 0
    """The share of Hermes's skills that keep their examples."""
    bodies: float = 1
    draws: int = 1
    needing: float = 1
    """The share of the requests for Hermes's skills that are put to it. Examples make a chance match likelier."""
    vague: float = 0
    """The share of bodies that say little or nothing of their subject, as a home-made skill's may."""
    community: int = 0


WORLDS = [
    World(174, 0, examples=1, draws=2),
    World(75, 0, examples=1),
    World(174, 40, examples=1, draws=3, needing=0.4, vague=0.3),
    World(140, 60, examples=0.6),
    World(140, 60),
    World(140, 60, bodies=0, draws=2),
    World(11, 9, examples=0.2, bodies=0.6, draws=5),
    World(3, 2, bodies=0.4, draws=20),
    World(0, 1, bodies=0.4, draws=30),
    World(11, 9, draws=5, vague=0.8),
    World(2, 2, draws=25, vague=0.8),
    World(0, 1, draws=40, vague=0.8),
    World(0, 0, community=177, draws=2),
    World(0, 0, community=130),
    World(75, 0, examples=1, needing=0.3, community=120),
    World(0, 0, community=20, draws=5),
]
FOR_OTHER_LANGUAGES = [
    World(174, 0, examples=1, draws=2),
    World(75, 0, examples=1),
    World(140, 60),
    World(140, 60, bodies=0),
    World(11, 9, examples=0.2, bodies=0.6, draws=4),
    World(3, 2, bodies=0.4, draws=12),
    World(0, 1, bodies=0.4, draws=12),
]


class Catalog(NamedTuple):
    skills: list[Skill]
    examples: dict[str, lexicon.Examples]
    rows: list[int]
    """The numbers of the rows to put to it. None of them is among its examples."""


class Holdings(NamedTuple):
    labels: set[str]
    named: set[str]
    """The terms of the skills' names."""
    described: set[str]

    @classmethod
    def of(cls, skills):
        named = {term for skill in skills for term in terms(skill.name)}
        described = {term for skill in skills for term in terms(skill.description)}
        return cls(set(map(label_of, skills)), named, described)


def catalogs(corpus, kinds, rng) -> Iterator[Catalog]:
    rows, pool = corpus.rows, corpus.hermes + corpus.own
    row_terms = [set(terms(row.text[:400])) for row in rows]
    for fold in range(FOLDS):
        held = range(fold, len(rows), FOLDS)
        hidden = {rows[number].text for number in held}
        for world in (kind for kind in kinds for _ in range(kind.draws)):
            stock = rng.sample(corpus.hermes, world.hermes)
            added = [renamed(s, rng) if rng.random() < RENAMED else s for s in rng.sample(corpus.own, world.own)]
            added += rng.sample(corpus.community, world.community)
            examples = {skill.name: thinned(skill, hidden, rng) for skill in stock if rng.random() < world.examples}
            skills = [varied(skill, skill.name in examples, world, pool, rng) for skill in stock + added]
            holds = Holdings.of(skills)
            put = [number for number in held if rng.random() < share_put(rows[number], row_terms[number], holds, world)]
            if put:
                yield Catalog(skills, examples, put)


def label_of(skill):
    return skill.path or skill.name


def renamed(skill, rng):
    """People name a skill for its subject and an everyday word, which many other requests will have."""
    subject, word = skill.name.split("-")[0], rng.choice(EVERYDAY_WORDS)
    description = rng.choice([skill.description, f"{subject.capitalize()} {word}. {skill.description}"])
    return attrs.evolve(skill, name=f"{subject}-{word}", description=description, path=skill.name)


def varied(skill, is_stock, world, pool, rng):
    if rng.random() >= world.bodies:
        return Skill(skill.name, skill.description, path=skill.path)
    if is_stock or rng.random() >= world.vague:
        return skill
    # A body of one line to many pages, from a few stock lines or one of another skill's.
    stray = rng.choice(pool).body.strip().rpartition("\n")[2][:200]
    lines = " ".join(rng.sample([*STOCK_LINES, stray], rng.randint(1, 3)))
    title = rng.choice(["", f"# {skill.name}\n\n", f"# {skill.name}\n\n{skill.description}\n\n"])
    return attrs.evolve(skill, body=title + f"{lines}\n\n" * rng.choice([1, 1, 20, 400]), tags=())


def thinned(skill, hidden, rng):
    """The cues were written with these requests in view, so some go, as if someone else had asked."""
    cues, requests = lexicon.examples(skill)
    kept = " ".join(cue for cue in cues.split() if rng.random() < 0.4)
    return lexicon.Examples(kept, [request for request in requests if request not in hidden and rng.random() < 0.8])


def share_put(row, row_terms, holds, world):
    """How likely a row is to be put to a catalog. One that shares a word with a skill, and no more, teaches most."""
    size = len(holds.labels)
    if holds.labels.intersection(row.skills):
        return world.needing if row.kind == "example" else 1
    if row.kind == "community":
        if not world.community or world.hermes:  # one of Hermes's skills may serve it
            return 0
        return min(size / 150, 0.5 if row.skills else 1)
    if row.near in holds.labels:
        return 1
    alike = 0.0
    if size <= SMALL and not world.community and row.kind not in OPEN_KINDS:
        alike = 0.8 if row_terms & holds.named else 0.12 * bool(row_terms & holds.described)
    if row.skills:  # its skill is absent, though a neighbour might do: so only a few of these
        return 0 if row.kind in ("own", "pr") else max(0.15 * min(1, (size + 5) / 100), alike / 4)
    if world.own > 10 and row.kind in OPEN_KINDS:
        return 0
    if world.community and not world.hermes:
        return size / (300 if row.kind in RECORDED_KINDS else 800)
    return max((size + 2) / 150, alike)
