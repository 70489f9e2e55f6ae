"""The training rows, and the variations made from them."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROWS = Path(__file__).parent / "rows"

OPENERS = (
    "hi, ", "hey! ", "thanks. ", "thanks! now ", "great, ", "ok so ", "quick one: ", "good morning, ", "cheers, and ",
    "sorry, one more thing: ", "btw ", "hmm, ", "perfect, thank you. ", "hello :) ", "please ", "oh and ",
    "that worked! ", "no rush, but ", "hey hermes ", "nice one. also, ",
)  # fmt: skip
FOREIGN_OPENERS = (
    "gracias, ", "hola, ", "merci, ", "salut, ", "danke, ", "hallo, ", "obrigado, ", "grazie, ", "ciao, ", "bedankt, ",
    "dzięki, ", "cześć, ", "спасибо, ", "привет, ", "дякую, ", "teşekkürler, ", "tack, ",
    "谢谢，", "ありがとう、", "고마워, ",
)  # fmt: skip
CLOSERS = (" please", " pls", ", thanks", ". thank you!", " thx", " 🙏", " when you get a moment", " for me", " :)")


class Row(NamedTuple):
    text: str
    label: str
    kind: str


def written() -> list[Row]:
    """`rows/<label>/<kind>.txt` holds one message a line, with `\\n` for a line break."""
    rows = [
        Row(line.replace("\\n", "\n"), path.parent.name, path.stem)
        for path in sorted(ROWS.glob("*/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    return [_in_haste(row) if row.kind == "languages" and len(row.text) % 2 else row for row in rows]


def _in_haste(row: Row) -> Row:
    """The rows in other languages were written with their question marks, which people often leave out."""
    return row._replace(text=row.text.strip("¿?？؟ "))


def conversations() -> list[dict[str, str]]:
    """Pairs of messages, for checking what a follow-up inherits. They are not fitted."""
    lines = (ROWS / "conversations.txt").read_text(encoding="utf-8").splitlines()
    return [dict(zip(("label", "previous", "text"), line.split(" | "), strict=True)) for line in lines]


def variations(rows: Sequence[Row], seed: int) -> list[tuple[Row, int]]:
    """Each with the index of its source. They teach that courtesy and an easy first half change nothing."""
    chance = random.Random(seed)
    easy = [row.text for row in rows if row.label == "low" and row.kind != "languages" and len(row.text) < 40]
    made = []
    for index, row in enumerate(rows):
        if row.kind in ("languages", "social", "polite") or len(row.text) > 160:
            continue
        roll = chance.random()
        if roll < 0.3:
            text = chance.choice(OPENERS) + row.text
        elif roll < 0.45:
            text = row.text.rstrip("?.") + chance.choice(CLOSERS)
        elif roll < 0.6 and row.label == "keep":
            text = chance.choice(easy) + chance.choice((", then ", " and ", ". ", ". also ")) + row.text
        else:
            continue
        made.append((row._replace(text=text), index))
    for index, row in enumerate(rows):
        if row.label == "keep" and row.kind in ("languages", "devices") and len(row.text) < 40 and index % 2:
            made.append((row._replace(text=chance.choice(FOREIGN_OPENERS) + row.text), index))
    return made
