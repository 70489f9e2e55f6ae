"""The catalog as it was at one moment, with its index, and the file that keeps it between processes."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
from attrs import asdict, astuple, evolve, fields, frozen

from hermes_switchyard.storage import replacing
from hermes_switchyard.text.ranking import STEMMER

from ..markdown import first_line
from ..ranking.index import Index
from ..ranking.lexicon import DATA
from ..ranking.vectors import Texts, texts_of
from ..scope import scope_of
from ..skill import Skill
from .files import Listing, list_skills, read_skill

_VERSION = 5


class Source(NamedTuple):
    roots: Mapping[str, int]
    """Each folder's tier, in order of precedence."""
    descriptions: Mapping[str, str] = {}
    """By skill name: what the user's settings say in place of the skill's own."""


@frozen(eq=False)
class Snapshot:
    source: Source
    listing: Listing
    skills: Sequence[Skill]
    """Without their bodies, which would take most of the memory."""
    packed_texts: bytes
    """What to embed, as compressed JSON with one line for each skill."""
    index: Index

    def texts(self) -> Iterator[Texts]:
        return map(json.loads, _lines(self.packed_texts))


def take(source: Source, earlier: Snapshot | None) -> Snapshot:
    """Read only the files that have changed since `earlier`."""
    listing = list_skills(source.roots)
    if earlier is None or earlier.source.descriptions != source.descriptions:
        earlier = Snapshot(source, Listing({}, {}), [], b"", Index.join([]))
    if listing.files == earlier.listing.files:
        return evolve(earlier, source=source, listing=listing)
    unchanged = {path for path, stamp in listing.files.items() if earlier.listing.files.get(path) == stamp}
    kept = np.array([skill.path in unchanged for skill in earlier.skills], bool)
    skills = list(compress(earlier.skills, kept))
    texts = list(compress(_lines(earlier.packed_texts), kept))
    parts = [earlier.index.only(kept)]
    for found in filter(None, (read_skill(path) for path in listing.files if path not in unchanged)):
        description = source.descriptions.get(found.name) or found.description or first_line(found.body)
        skill = evolve(found, description=description, exclusions=scope_of(description, found.body).exclusions)
        skills.append(evolve(skill, body=""))
        texts.append(f"{json.dumps(texts_of(skill))}\n".encode())
        parts.append(Index.of([skill]))
    return Snapshot(source, listing, skills, gzip.compress(b"".join(texts), 1), Index.join(parts))


def _lines(packed: bytes) -> Iterator[bytes]:
    return gzip.GzipFile(fileobj=BytesIO(packed))


def save(snapshot: Snapshot, path: Path) -> None:
    header = [_format(), snapshot.source, snapshot.listing, [astuple(skill) for skill in snapshot.skills]]
    with replacing(path) as draft, ZipFile(draft, "w") as archive:
        archive.writestr("header.json", json.dumps(header))
        archive.writestr("texts.jsonl.gz", snapshot.packed_texts)
        for name, array in asdict(snapshot.index).items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array)


def load(path: Path) -> Snapshot | None:
    """`None` if the file is missing, damaged or another release's."""
    with suppress(OSError, ValueError, KeyError, RuntimeError, EOFError, BadZipFile), ZipFile(path) as archive:
        written_as, *header = json.loads(archive.read("header.json"))
        if written_as == _format():
            source, listing, skills = header
            index = Index(*(np.load(archive.open(f"{field.name}.npy")) for field in fields(Index)))
            texts = archive.read("texts.jsonl.gz")
            return Snapshot(Source(*source), Listing(*listing), [Skill(*skill) for skill in skills], texts, index)
    return None


@cache
def _format() -> list[int | str]:
    return [_VERSION, STEMMER, zlib.crc32((DATA / "examples.jsonl").read_bytes())]
