"""`/switchyard` in a conversation: reports, the last turn explained, and switching or steering a feature."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .. import hermes
from ..console.output import Table, for_chat
from ..contract.contributions import UsageError
from ..contract.events import Conversation, Turn
from ..contract.receipt import ReceiptsError
from ..receipts import queries
from ..receipts.database import DAY
from ..runtime.features import MODES
from ..runtime.profile import Profile
from . import stats, status, toggles, why, wow

_TURNS_SEARCHED = 20  # a receipt from the background counts as a turn of its own


class _Asker(NamedTuple):
    """The `slash` hook's arguments, besides the words."""

    conversation: Conversation | None
    last_turn: Turn | None
    may_change_settings: bool


def answer(profile: Profile, words: Sequence[str]) -> str:
    try:
        return _answer(profile, words, _asker(profile))
    except (ReceiptsError, UsageError) as error:
        return str(error)


def _answer(profile: Profile, words: Sequence[str], asker: _Asker) -> str:
    first, rest = "".join(words[:1]).lower().replace("-", "_"), list(words[1:])
    if first in profile.configuration.features:
        return _steer(profile, first, rest, asker)
    profile.writer.flush(timeout=0.2)
    if first == "why":
        return _why(profile, asker)
    return for_chat(_report(profile, words) or [_help(profile, asker)])


def _asker(profile: Profile) -> _Asker:
    cli = hermes.interactive_cli(profile.profiles.ctx)
    session_id = cli.session_id if cli else hermes.gateway_session()
    if session_id:
        conversation = profile.conversations.get(session_id)
        return _Asker(conversation, conversation.turn, hermes.may_change_settings())
    # Any other surface serves one person, so the latest turn is theirs. In a gateway it may be anyone's.
    last_turn = None if hermes.is_gateway() else profile.conversations.latest_turn()
    return _Asker(None, last_turn, hermes.may_change_settings())


def _steer(profile: Profile, feature: str, words: list[str], asker: _Asker) -> str:
    if (mode := " ".join(words).lower()) in MODES:
        if not asker.may_change_settings:
            raise UsageError("Only those who may change settings here can switch a feature.")
        toggles.switch(profile, {feature: mode})
        return toggles.confirmation(feature, mode)
    if own := dict(profile.calls.bound("slash", words=words, **asker._asdict())).get(feature):
        return own() or ""
    described = toggles.describe(profile, feature)
    state = f"has failed ({described['reason']})" if described["reason"] else f"is {described['state']}"
    if described["idle_because"]:
        state += f", but idle: {described['idle_because']}"
    return f"{feature} {state}. To switch it: /switchyard {feature} {'|'.join(MODES)}"


def _why(profile: Profile, asker: _Asker) -> str:
    turn = asker.last_turn
    conversation = turn.conversation if turn else asker.conversation
    if conversation:
        recorded = queries.latest_turns(profile.folder, last=_TURNS_SEARCHED, session_id=conversation.id)
        for receipts in reversed(recorded):
            if turn and receipts[0].turn_id == turn.id:
                return "\n".join(why.lines(profile, receipts, turn))
        if turns := [receipts for receipts in recorded if receipts[0].turn_id]:  # resumed in this process
            return "\n".join(why.lines(profile, turns[-1], None))
    return "There is no turn to explain in this conversation yet."


def _report(profile: Profile, words: Sequence[str]) -> Iterable[str | Table] | None:
    match [word for word in words if word != "--days"]:
        case ["status"]:
            return status.blocks(status.collect(profile))
        case ["wow", *rest] if days := _days(rest):
            return wow.blocks(wow.collect(profile, days))
        case ["stats", *rest] if days := _days(rest):
            return stats.blocks(stats.collect(profile, days * DAY))
    return None


def _help(profile: Profile, asker: _Asker) -> Table:
    features = [feature for feature, _ in profile.calls.bound("slash", words=[], **asker._asdict())]
    rows = [
        ("/switchyard why", "what each feature did in the last turn, and why"),
        ("/switchyard wow [DAYS]", "what was decided, how fast and at what cost"),
        ("/switchyard stats [DAYS]", "counts, failures and outcomes"),
        ("/switchyard status", "whether everything is ready"),
        ("/switchyard FEATURE MODE", "switch a feature: on, shadow or off"),
        *((f"/switchyard {feature}", "that feature's own commands") for feature in features),
    ]
    return Table("Switchyard", ("", ""), rows, "There is more in a terminal: hermes switchyard guide")


def _days(words: Sequence[str]) -> int:
    """0 if the words are not a number of days."""
    text = "".join(words).removesuffix("d") or str(wow.DEFAULT_DAYS)
    return min(int(text), wow.MAX_DAYS) if text.isdecimal() and len(text) < 10 else 0
