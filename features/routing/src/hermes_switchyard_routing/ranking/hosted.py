"""Folding a hosted ranker's similarities into the device's ranking."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..skill import Skill
from .router import Match, Ranking
from .signals import CANDIDATES
from .weights import softmax

# No weights are fitted to a hosted model. So a clear favourite of its own earns a pointer, and a load takes both.
_SAY = 0.45
_UNRELATED, _RELATED = 0.25, 0.5
_TEMPERATURE = 0.04


def blend(ranking: Ranking, skills: Sequence[Skill], similarities: Sequence[float]) -> Ranking:
    say = _SAY * float(np.interp(max(similarities), [_UNRELATED, _RELATED], [0, 1]))
    own = {match.skill.name: match.probability for match in ranking.matches}
    shares = softmax(np.array(similarities) / _TEMPERATURE)
    blended = say * shares + (1 - say) * np.array([own.get(skill.name, 0.0) for skill in skills])
    order = np.lexsort((-np.array(similarities), -blended)).tolist()
    matches = [Match(skills[at], float(blended[at])) for at in order[:CANDIDATES]]
    return Ranking(matches, "hosted", [skills[at] for at in order[CANDIDATES:]])
