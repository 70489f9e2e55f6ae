"""Text as a reader sees it, so that nothing unseen can split a secret or its name."""

from __future__ import annotations

import re
import unicodedata

# Colours and cursor moves, raw or as JSON and shells spell them, and the frame of a terminal's link.
_ESCAPES = re.compile(r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e)|\^\[)(?:\[[\d;:?]{0,40}[A-Za-z]|\(B)|\x1b\]8;;|\x1b\\")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]|\\u(?:200[b-f]|2060|feff|00ad)"
)
# Wide and decorated letters and digits, and spaces of other widths.
_VARIANTS = re.compile("[\xa0\u2000-\u200a\u202f\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff]+")


def plain(text: str) -> str:
    text = _INVISIBLE.sub("", _ESCAPES.sub("", text))
    if text.isascii():
        return text
    return _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), unicodedata.normalize("NFC", text))
