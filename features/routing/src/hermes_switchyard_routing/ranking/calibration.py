"""Corrections to the fitted probabilities, where a request differs in a known way from the rows that were fitted."""

from __future__ import annotations

from collections.abc import Sequence

from hermes_switchyard.text.language import is_english
from hermes_switchyard.text.ranking import terms

from ..skill import Skill
from . import lexicon
from .request import Request
from .situation import Situation

_COINCIDENCE = 0.2
_RARER = 0.2
# Factors on the odds of the first skill.
_ALL_EXAMPLES = 3.0  # fitting hides some of each skill's examples, and a real request meets them all
_THROUGH_A_GLOSSARY = 0.125  # a few words were understood, and not how the request was put


def corrected(
    probabilities: Sequence[float],
    best: Skill,
    shared: Sequence[str],
    request: Request,
    situation: Situation,
    *,
    multilingual: bool,
) -> list[float]:
    """`probabilities` are best first, and `shared` the terms that the best skill has of the request."""
    first, *rivals = probabilities
    if multilingual:  # no request in another language is among the examples, so none was hidden
        return [first, *rivals]
    if not is_english(request.ask) and is_english(best.description):
        first = _with_odds_times(first, _THROUGH_A_GLOSSARY)
        return [first, *(min(rival, first) for rival in rivals)]
    if _rests_on_an_everyday_word(best, shared, request):
        return [_COINCIDENCE * probability for probability in probabilities]
    if not situation.messages and first > sum(rivals) > 0 and lexicon.examples(best).requests:
        needed = sum(probabilities)  # this stays: examples say which skill, and not whether one is needed
        raised = needed * _with_odds_times(first / needed, _ALL_EXAMPLES)
        return [raised, *(rival * (needed - raised) / sum(rivals) for rival in rivals)]
    return [first, *rivals]


def _with_odds_times(probability: float, factor: float) -> float:
    return probability * factor / (probability * factor + 1 - probability)


def _rests_on_an_everyday_word(skill: Skill, shared: Sequence[str], request: Request) -> bool:
    """They share only the commoner part of the skill's name, and each is about something that the other lacks."""
    name = terms(skill.name.replace("_", " "))
    if len(shared) != 1 or shared[0] not in name or request.foreign:
        return False
    bar = lexicon.word(shared[0]).rarity + _RARER
    return all(any(lexicon.word(term).rarity > bar for term in side) for side in (name, request.terms))
