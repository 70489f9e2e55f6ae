"""Whether text may leave the machine. This is the only place that decides it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from attrs import frozen

from ..contract.events import Turn
from ..contract.questions import Excerpt
from .plain import plain
from .vocabulary import Vocabulary

_MARKING_WORDS = Vocabulary("""
    confidential$, proprietary$, vertraulich$, ^geheim$, confidentiel$, confidentielle$, confidencial$, confidenziale$
    ^riservato$, vertrouwelijk$, konfidentiell$, ^fortrolig$, luottamuksellinen$, ^poufne$, ^důvěrné$, ^bizalmas$
    confidențial$, ^gizli$, ^rahasia$, ^sigiloso$, конфиденциально$, конфіденційно$, секретно$, εμπιστευτικό$, سري
    محرمانه, סודי, गोपनीय, 机密, 機密, 保密, 기밀, ความลับ
""")
_MARKING_PHRASES = Vocabulary("""
    internal use only, nur für den internen gebrauch, nur für den dienstgebrauch, verschlusssache
    usage interne uniquement, diffusion restreinte, solo para uso interno, somente para uso interno
    solo per uso interno, коммерческая тайна, для служебного пользования, tuyệt mật, 绝密, 絕密, 内部资料, 请勿外传
    机密文件, 機密文件, 公司机密, 社外秘, 部外秘, 極秘, 대외비, سري للغاية, ลับมาก, ลับที่สุด
""")
# What makes such a word a marking, not a topic: "a proprietary format" and "is this confidential?" are ordinary text.
_STRESSED = re.compile(
    r"(?i)\b(?:company|employer|client|strictly|highly|(?:proprietary|privileged|private|confidential) (?:and|&)"
    r"|(?:this|these|following|attached)(?: \w+)? (?:is|are)|streng|strikt|strictement|estrictamente|estritamente"
    r"|strettamente|ściśle|çok|строго|совершенно|ist|est|es|é|è)[ -]\Z"
)
_BANNER_START = re.compile(r"(?i)(?:\n|\\n|\")[^\w\n]{0,12}(?:classification: ?)?\Z")
_BANNER_END = re.compile(r"[ \t]{0,3}(?:[^\w\s]|[\r\n]|\Z)")
_LEAD = 60


@frozen
class Request(Excerpt):
    """The user's own message, of which only the prose may leave."""


def is_marked(text: str) -> bool:
    text = "\n" + plain(text)
    return _MARKING_PHRASES.is_in(text) or any(map(_is_marking, _MARKING_WORDS.mentions(text)))


def _is_marking(word: re.Match[str]) -> bool:
    text, start = word.string, word.start()
    before = text[max(start - _LEAD, 0) : start]
    if (word[0].isupper() and not before.endswith("_")) or _STRESSED.search(before):
        return True
    opens_the_text = start < _LEAD and not any(map(str.isalnum, before)) and word[0].lower() == "confidential"
    return opens_the_text or bool(_BANNER_START.search(before) and _BANNER_END.match(text, word.end()))


class _Judged:
    """Every request of a turn asks, and a long paste takes milliseconds to read."""

    is_marked: bool | None = None


def turn_objection(turn: Turn) -> str | None:
    """Why nothing about this turn may leave, if that is so."""
    if turn.host_policy is not None and not _allows(turn.host_policy):
        return "host_policy_denied"
    judged = turn.state(_Judged)
    if judged.is_marked is None:
        judged.is_marked = is_marked(turn.message)
    return "restricted_marking" if judged.is_marked else None


def sendable_request(turn: Turn, limit: int) -> Request:
    """The user's request, or the text that the host's policy allows in its place."""
    allowed = turn.host_policy.get("allowed_payload") if isinstance(turn.host_policy, Mapping) else None
    return Request(allowed if isinstance(allowed, str) else turn.request, limit)


def _allows(policy: object) -> bool:
    return (
        isinstance(policy, Mapping)
        and policy.get("version") == 1
        and policy.get("decision") == "allow"
        and policy.get("data_class") in ("public", "sanitized")
    )
