"""The catalog as it was at one moment, with its index, and the file that keeps it between processes."""

from __future__ import annotations

import json
import tempfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from attrs import astuple, evolve, frozen

from ..ranking.index import Index
from ..ranking.lexicon import DATA
from ..ranking.vectors import Texts, texts_of
from ..skill import Skill
from .files import Listing, list_skills, read_skill

_VERSION = 1


class Source(NamedTuple):
    roots: Sequence[str]
    descriptions: Mapping[str, str] = {}
    """By skill name: what the user's settings say in place of the skill's own."""


@frozen(eq=False)
class Snapshot:
    source: Source
    listing: Listing
    skills: Sequence[Skill]
    """Without their bodies, which would take most of the memory."""
    texts: Sequence[Texts]
    index: Index


def take(source: Source, earlier: Snapshot | None) -> Snapshot:
    """Read only the files that have changed since `earlier`."""
    listing = list_skills(source.roots)
    if earlier is None or earlier.source != source:
        earlier = Snapshot(source, Listing({}, {}), [], [], Index.join([]))
    if listing.files == earlier.listing.files:
        return evolve(earlier, listing=listing)
    unchanged = {path for path, stamp in listing.files.items() if earlier.listing.files.get(path) == stamp}
    kept = np.array([skill.path in unchanged for skill in earlier.skills], bool)
    skills = list(compress(earlier.skills, kept))
    texts = list(compress(earlier.texts, kept))
    parts = [earlier.index.only(kept)]
    for found in filter(None, (read_skill(path) for path in listing.files if path not in unchanged)):
        skill = evolve(found, description=source.descriptions.get(found.name, found.description))
        skills.append(evolve(skill, body=""))
        texts.append(texts_of(skill))
        parts.append(Index.of([skill]))
    return Snapshot(source, listing, skills, texts, Index.join(parts))


def save(snapshot: Snapshot, path: Path) -> None:
    skills = [astuple(skill) for skill in snapshot.skills]
    header = json.dumps([_format(), snapshot.source, snapshot.listing, skills, snapshot.texts]).encode()
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        written = Path(scratch, path.name)
        np.savez(written, np.frombuffer(header, np.uint8), *astuple(snapshot.index, recurse=False))
        written.replace(path)


def load(path: Path) -> Snapshot | None:
    """`None` if the file is missing, damaged or another release's."""
    with (
        suppress(OSError, ValueError, TypeError, EOFError, BadZipFile),
        path.open("rb") as file,
        np.load(file) as stored,
    ):
        header, *arrays = stored.values()
        written_as, source, listing, skills, texts = json.loads(header.tobytes())
        if written_as == _format():
            return Snapshot(Source(*source), Listing(*listing), [Skill(*s) for s in skills], texts, Index(*arrays))
    return None


@cache
def _format() -> list[int]:
    return [_VERSION, zlib.crc32((DATA / "examples.jsonl").read_bytes())]
