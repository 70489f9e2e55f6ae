"""A turn in plain words: what each feature did, and on what evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..console.output import dollars, milliseconds, plain
from ..contract.events import Turn
from ..contract.receipt import KERNEL, Receipt
from ..runtime.profile import Profile

_REASONS = {
    "feature_raised": "it met an error, so the turn went on without it",
    "feature_overran": "it took too long, so the turn went on without it",
    "message_has_images": "Hermes drops added text from a message with images",
    "message_merged": "Hermes joined the message to an unanswered one, and drops added text then",
    "no_room_for_context": "there was no room left after the message",
}
_SUBJECTS = ("skill", "skills")  # what a decision is about, which reads best straight after its outcome
_DECISIONS_A_FEATURE = 5
_DETAIL_CHARS = 60


def lines(profile: Profile, receipts: Sequence[Receipt], turn: Turn | None) -> list[str]:
    """`turn` is the one that the receipts are of, if this process still has it. Evidence is kept only there."""
    evidence = dict(profile.calls.gather("explain", turn=turn)) if turn else {}
    decided = [receipt for receipt in receipts if receipt.feature != KERNEL]
    said = []
    for feature in dict.fromkeys(receipt.feature for receipt in decided):
        installed = profile.configuration.features.get(feature)
        reasons = {**_REASONS, **(installed.manifest.reasons if installed else {})}
        said.append(f"{feature}:")
        said += (f"  {sentence}" for sentence in _sentences([r for r in decided if r.feature == feature], reasons))
        said += (f"  - {line}" for line in evidence.get(feature, ()))
    if not said:
        return ["No feature had anything to decide in that turn."]
    return [plain(line) for line in [*said, _hosting(receipts)]]


def _sentences(receipts: Sequence[Receipt], reasons: Mapping[str, str]) -> Iterator[str]:
    """One for each kind of decision: a long turn makes the same one about every call."""
    counts = Counter((receipt.outcome, receipt.reason) for receipt in receipts)
    for kind, times in list(counts.items())[:_DECISIONS_A_FEATURE]:
        first = next(receipt for receipt in receipts if (receipt.outcome, receipt.reason) == kind)
        yield _sentence(first, reasons, times)
    if len(counts) > _DECISIONS_A_FEATURE:
        yield "`hermes switchyard receipt --human` has the rest."


def _sentence(receipt: Receipt, reasons: Mapping[str, str], times: int) -> str:
    detail = {name: _brief(value) for name, value in receipt.detail.items() if value not in (None, "", [])}
    words = [_spaced(receipt.outcome).capitalize(), *(detail.pop(name) for name in _SUBJECTS if name in detail)]
    if times > 1:
        words.append(f"{times} times")
    because = reasons.get(receipt.reason) or _spaced(receipt.reason)
    particulars = ", ".join(f"{_spaced(name)} {_spaced(value)}" for name, value in detail.items())
    sentence = f"{' '.join(words)}: {because}" + (f" ({particulars})." if particulars else ".")
    return f"{sentence} In shadow, so nothing changed." if receipt.shadow else sentence


def _hosting(receipts: Sequence[Receipt]) -> str:
    asked = [receipt for receipt in receipts if (receipt.feature, receipt.event) == (KERNEL, "request")]
    sentences = (
        f"Asked {r.detail.get('provider')}: {_spaced(r.reason)} in {milliseconds(r.latency_ms)}, for {dollars(r.cost)}."
        for r in asked[:_DECISIONS_A_FEATURE]
    )
    return " ".join(sentences) or "All of it was decided on this machine."


def _spaced(code: str) -> str:
    return code.replace("_", " ")


def _brief(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    limit = _DETAIL_CHARS * (3 if isinstance(value, list) else 1)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
