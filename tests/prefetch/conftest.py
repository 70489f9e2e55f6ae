import re
from typing import NamedTuple

import pytest

NOTES = """\
# Importer

## Retries

A failed download is attempted at most 7 times. That is the retry limit.

## Limits

A single batch holds 2,500 rows.

Catalogue files larger than 350 MB are rejected.

## People

The café on the second floor closes at 16:30.
"""
PASSAGE = re.compile(r'<(passage-\w+) path="(.*?)" lines="(\d+-\d+)"[^\n]*>\n(.*?)\n</\1>', re.DOTALL)


class Shown(NamedTuple):
    path: str
    lines: str
    text: str


class Outcome(NamedTuple):
    context: str
    passages: list[Shown]
    receipt: object

    @property
    def reason(self):
        return self.receipt and self.receipt.reason


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "root/notes.md").write_text(NOTES, "utf-8")
    return tmp_path / "root"


@pytest.fixture
def write(root):
    def write(name, content):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return root / name

    return write


@pytest.fixture
def start(switchyard, root):
    """Gives a function from a request to its outcome, with the host as its `host`."""

    def start(features=("prefetch",), settings=(), **options):
        chosen = {"evidence_finder_enabled": True, "evidence_finder_root": str(root), **dict(settings)}
        host = switchyard(features, chosen, **options)

        def ask(request):
            before = len(host.receipts("prefetch"))
            context = host.turn(request).context
            passages = [Shown(*found[1:]) for found in PASSAGE.findall(context)]
            return Outcome(context, passages, next(iter(host.receipts("prefetch")[before:]), None))

        ask.host = host
        return ask

    return start


@pytest.fixture
def ask(start):
    return start()
