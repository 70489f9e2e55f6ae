"""What a reply says of the work: that it is done, that checks pass, or that something is still wrong."""

from __future__ import annotations

import re

from attrs import frozen

_READ_CHARS = 20_000
_CODE_BLOCK = re.compile(r"(?s)```.*?```")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。！]")
_CLAUSE_END = re.compile(r"[,;:—]| - |\b(?:but|though|although|and|so)\b")
_SUCCESS = re.compile(
    r"\b(?:done|fixed|resolved|implemented|completed?|finished|success(?:ful(?:ly)?)?|all set|works|working)\b|✅"
)
_PASSES = re.compile(r"\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|clean|builds|compiles)\b")
_DENIES = re.compile(r"\b(?:not|never|cannot|unable|failed to|none)\b|n't\b")
_SUPPOSES = re.compile(r"\b(?:if|once|until|whether|unless|before|to (?:make|get|see|confirm|check))\b")
_CHECKS = {
    "test": re.compile(r"\b(?:tests?|specs?|suite|pytest|checks|everything|ci)\b"),
    "lint": re.compile(r"\b(?:lint\w*|type.?check\w*|checks|everything|ci)\b"),
    "build": re.compile(r"\b(?:builds?|compiles|checks|everything|ci)\b"),
}
_STILL_WRONG = re.compile(
    r"\b(?:still (?:fail|broken|red|error|time)|(?:is|are|keeps?) (?:failing|red)|untested|unverified|pre-?existing"
    r"|[1-9]\d* (?:\w+ )?(?:fails?|failed|failing|failures?)\b(?! (?:tests?|before))"
    r"|(?:tests?|build|lint) fails?\b(?! before)"
    r"|(?:remaining|unrelated) (?:\w+ )?fail|only (?:re-?)?ran\b)"
)
_RUNS = re.compile(r"\b(?:(?:re-?)?run|tested|verif\w+|confirm\w*)\b")
_FINISHES = re.compile(r"\b(?:fix|finish|solve|resolve|work)\b")

# Spanish, Portuguese, French, German, Italian, Russian, Chinese, Japanese and Korean.
_SUCCESS_ELSEWHERE = re.compile(
    r"\b(?:pasan|arreglado|corregido|listo|passam|passaram|corrigido|passent|corrigé|terminé|bestanden|bestehen|behoben"
    r"|erledigt|passano|risolto|проходят|прошли|исправлен\w*|готово)\b|通过|通過|已修复|已完成|修正しました|成功|통과|수정했"
)
_DOUBT_ELSEWHERE = re.compile(
    r"\b(?:no|não|pas|nicht|non|не|aún|todavía|ainda|encore|noch|ancora|fall\w+|falh\w+|échou\w+|fehl\w+|schl[aä]g\w+|пада\w+)\b"
    r"|[未不没沒仍]|失败|失敗|无法|ません|실패|않|못"
)


@frozen
class Claim:
    passing: frozenset[str]
    """The kinds of check that are said to pass. With none, the work is only said to be done."""
    about: str = ""
    """The sentences that say so."""


def claim_in(reply: str) -> Claim | None:
    """`None` if the reply claims no success, or admits what is missing."""
    text = _CODE_BLOCK.sub("", reply[-_READ_CHARS:]).lower().replace("’", "'")
    passing: set[str] = set()
    about = []
    is_done = gave_up = False
    for sentence in _SENTENCE_END.split(text):
        if sentence.endswith("?"):
            continue
        for clause in _CLAUSE_END.split(sentence):
            kinds = {kind for kind, named in _CHECKS.items() if named.search(clause)}
            passes, succeeds = _PASSES.search(clause), _SUCCESS.search(clause)
            if _admits_a_gap(clause, is_about_checks=bool(kinds)):
                return None
            if _DENIES.search(clause):
                gave_up |= bool(passes or succeeds or _FINISHES.search(clause))
            elif not _SUPPOSES.search(clause):
                is_done |= bool(passes or succeeds)
                if passes and kinds:
                    passing |= kinds
                    about.append(sentence)
    if passing:
        return Claim(frozenset(passing), " ".join(about))
    if _SUCCESS_ELSEWHERE.search(text):
        return None if _DOUBT_ELSEWHERE.search(text) else Claim(frozenset())
    return Claim(frozenset()) if is_done and not gave_up else None


def _admits_a_gap(clause: str, *, is_about_checks: bool) -> bool:
    if wrong := _STILL_WRONG.search(clause):
        return not re.search(r"\b(?:no|fixed(?: the)?) $", clause[: wrong.start()])
    denial = _DENIES.search(clause)
    if denial is None:
        return False
    denied = clause[denial.end() :]
    return bool(_RUNS.search(denied) or (is_about_checks and _PASSES.search(denied)))
