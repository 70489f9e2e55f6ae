"""`/switchyard` in a conversation: the reports that only read."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence

from ..console.output import Table, show
from ..contract.receipt import ReceiptsError
from ..receipts.database import DAY
from ..runtime.profile import Profile
from . import stats, status, wow

_WIDTH = 76


def answer(profile: Profile, words: Sequence[str]) -> str:
    text = io.StringIO()
    try:
        show(_blocks(profile, words), text, _WIDTH)
    except ReceiptsError as error:
        return str(error)
    return text.getvalue().rstrip()


def _blocks(profile: Profile, words: Sequence[str]) -> Iterable[str | Table]:
    profile.writer.flush(timeout=0.2)  # briefly: a gateway runs this on its event loop
    match [word for word in words if word != "--days"]:
        case ["status"]:
            return status.blocks(status.collect(profile))
        case ["wow", *rest] if days := _days(rest):
            return wow.blocks(wow.collect(profile, days))
        case ["stats", *rest] if days := _days(rest):
            return stats.blocks(stats.collect(profile, days * DAY))
    features = [feature for feature, _ in profile.calls.bound("slash", words=[], conversation=None)]
    rows = [
        ("/switchyard wow [DAYS]", "what was decided, how fast and at what cost"),
        ("/switchyard stats [DAYS]", "counts, failures and outcomes"),
        ("/switchyard status", "whether everything is ready"),
        *((f"/switchyard {feature}", "that feature's own commands") for feature in features),
    ]
    return [Table("Switchyard", ("", ""), rows, "There is more in a terminal: hermes switchyard guide")]


def _days(words: Sequence[str]) -> int:
    """0 if the words are not a number of days."""
    text = "".join(words).removesuffix("d") or str(wow.DEFAULT_DAYS)
    return min(int(text), wow.MAX_DAYS) if text.isdecimal() and len(text) < 10 else 0
