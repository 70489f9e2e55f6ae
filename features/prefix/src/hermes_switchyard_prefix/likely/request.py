"""A message, as both rankings read it."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from attrs import frozen

from hermes_switchyard.text.glossary import glosses
from hermes_switchyard.text.ranking import terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_READ_CHARS = 600
"""People say what they want before what they paste."""
_URL = re.compile(r"https?://\S+")
_PICTURE = re.compile(r"\S\.(?:png|jpe?g|webp|gif|heic)\b")
_TIME = re.compile(r"\b\d{1,2}(?::\d\d| ?[ap]m)\b")
_DAY = re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?\b")


@frozen(eq=False)
class Request:
    text: str
    vector: NDArray[np.float32] | None = None
    """From the embedder that the weights were fitted to, if it is there."""

    @cached_property
    def terms(self) -> frozenset[str]:
        """Stemmed, with the English for foreign words."""
        text = _URL.sub(" ", self.text[:_READ_CHARS])
        words = re.findall(r"\w+", text)
        english = [gloss.english for word in words for gloss in glosses(word, inflected=not word.isascii())]
        return frozenset(terms(" ".join([text, *english])))

    @cached_property
    def traits(self) -> frozenset[str]:
        """Its terms, and pairs of words, since "remind me" and "every day" are told apart by their small words."""
        text = self.text[:_READ_CHARS].lower()
        for pattern, kind in ((_URL, " _url "), (_PICTURE, " _picture "), (_TIME, " _time "), (_DAY, " _day ")):
            text = pattern.sub(kind, text)
        words = re.findall(r"\w+", re.sub(r"\d+", "0", text))
        pairs = {" ".join(pair) for pair in pairwise(["^", *words])}
        return self.terms | pairs | {f"={word}" for word in words}
