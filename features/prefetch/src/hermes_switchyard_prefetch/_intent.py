"""Tell a look-up from an edit, a request about a whole file, or a file named in passing."""

from __future__ import annotations

import re

from ._mentions import FILE
from ._words import is_unspaced, listed


def _any_of(name: str) -> str:
    """Words of a spaced script match whole, or as a prefix if they end in `*`."""
    words = sorted(listed(name), key=lambda word: (-len(word), word))
    spaced = [word.replace("*", r"\w*").replace("_", r"\ ") for word in words if not is_unspaced(word)]
    unspaced = filter(is_unspaced, words)
    return "(?:" + "|".join([rf"\b(?:{'|'.join(spaced)})(?![\w-])", *unspaced]) + ")"


_QUESTION_WORD = r"(?:(?:at|in|on|to|for|by|from|of|with|after|under) )?(?:wh(?:at|ich|ere|en|om?|ose|y)|how)(?:'?s)?\b"
_CLAUSE_BREAK = re.compile(r"([.;!?,:](?:\s+|$)|[\n()]|\s[-–—&]+\s|\s(?:and then|and|then|but|so)\s)")
_LEAD_IN = re.compile(
    rf"""(?x)(?:(?:please|pls|plz|kindly|hey|hi|ok(?:ay)?|now|also|just|quickly|and|then|so|go|maybe|first|let'?s
    |(?P<asks>(?:can|could|would|will)\ (?:you|u|we)|i(?:\ want|\ need|'d\ like|\ would\ like)(?:\ you)?\ to
      |(?:we|you)\ (?:should|need\ to|must)|help\ me(?:\ to)?|try\ to|time\ to)
    |(?:in|inside|for|from)\ (?:the\ |my\ )?{FILE})\ +)*"""
)
_OBJECT = (
    rf" +(?:(?:the|an?|it|its|that|this|these|those|them|all|every|my|our|some|any|me|up|on|off|out)\b|{FILE}|[\d\"'`])"
)
_CHANGE = re.compile(_any_of("change"))
_CHANGE_OR_NOUN = re.compile(rf"{_any_of('change-or-noun')}(?P<object>{_OBJECT})?")
_WISH = re.compile(
    rf"\bneeds? (?:to be|an? new|updating|fixing|changing|.{{0,60}}\b(?:raised|lowered|changed|updated|fixed|added|removed))\b"
    rf"|\b(?:i|we)(?: want|'d like| need) .{{0,80}}\b(?:to be|set to|changed|added|removed)\b"
    rf"|{FILE}.{{0,60}}\bshould (?:be|say|read|use)\b(?! (?:in|wh\w+|how|if)\b)"
)
_WHOLE = re.compile(
    rf"""(?x){_any_of("whole")}
    |(?:explain|describe|compare|diff|check|go\ (?:over|through)|look\ (?:over|through))\ (?:the\ file\ )?{FILE}
      (?:\ (?:to\ me|and\ {FILE}|with|against|line\ by|in\ (?:detail|plain|simple)))
    |(?:compare|diff)\ {FILE}$|(?:explain|describe)\ (?:what\ |how\ )?{FILE}(?!\ says)"""
)
_ABOUT_THE_WHOLE = re.compile(
    rf"""(?x)\b(?:summary|overview|gist|tl;?dr|rundown|outline|review|translation|feedback|opinion|thoughts|think)
      \ (?:of|on|for|about)\ (?:the\ )?{FILE}
    |\b(?:whole|entire|everything\ in|all\ of|contents?\ of|full\ text\ of)\ (?:of\ |the\ )?(?:file|thing|{FILE})
    |\b(?:any|for|find|spot)\ (?:the\ )?(?:bugs|typos|mistakes|improvements|smells)\b(?!\ (?:fixed|mentioned|listed))
    |\bhow\ many\ (?:lines|words|characters)\ (?:are|is|does|in)\b|\bhow\ (?:long|big|large)\ is\ {FILE}
    |\b(?:main|key)\ (?:points|ideas|takeaways)\b|\bdifferences?\ between\ {FILE}|\b(?:first|last)\ \d+\ lines
    |\b(?:is|does)\ {FILE}\ (?:well|any\ good|valid|ok|correct|clear|complete|ready|safe|up\ to\ date|look|make\ sense)\b"""
)
_WAVED_OFF = re.compile(
    rf"""(?x)\b(?:don'?t|do\ not|never|no\ need\ to|without|stop|needn'?t)\ (?:(?:bother|need\ to|even|go)\ )?
      (?:open|read|look|check|us[ei]|search|consult|rely)\w*\ (?:\w+\ ){{0,2}}{FILE}
    |\b(?:don'?t|do\ not|no\ need\ to)\ (?:open|read)\ it\b
    |\b(?:ignore|ignoring|forget|skip|never\ ?mind|aside\ from|apart\ from|unrelated\ to|regardless\ of)
      \ (?:about\ )?(?:{FILE}|it\b)
    |\balready\ (?:read|checked|saw|seen|looked\ at|know)\ {FILE}"""
)
_GENERAL = re.compile(r"\b(?:in general|generally|anyway|unrelated|best practice)\b")
_POINTS_AT = re.compile(
    rf"(?:\b(?:it'?s|is|be|somewhere|probably|written|mentioned|documented) in|according to|\bper|\bsee) {FILE}"
    rf"|{FILE} (?:should|might|will) (?:say|have|list)|{FILE} (?:says|mentions) (?:some|wh|how)"
)
_ASKS = re.compile(rf"{_QUESTION_WORD}|(?:is|are|was|were|do|does|did|can|has|have|any)\b|{_any_of('look')}")
_WONDERS = re.compile(
    r"\?|\b(?:i need\b|i want\b|i'd like|looking for|trying to (?:find|work|figure)|wonder\w*|forg[eo]t|remember|recall"
    r"|not sure|curious|know (?:wh|how|if))"
)
_STATES = re.compile(r"\b(?:i|we|thanks?|thx|fyi|btw|is|are|was|were|has|had|looks|helped|will|works)\b")
_FOREIGN_CHANGE = re.compile(_any_of("change-foreign"))
_FOREIGN_WHOLE = re.compile(_any_of("whole-foreign"))
_FOREIGN_ASKS = re.compile(_any_of("ask-foreign"))
_FOREIGN_ASIDE = re.compile(_any_of("aside-foreign"))
_KEEP_LOCAL = re.compile(
    r"(?i)\b(?:offline|locally|local[ -]only|privately|(?:don'?t|do not|never) (?:send|share|upload))\b"
)


def objection(request: str, *, foreign: bool) -> str | None:
    """Why `request`, with `FILE` for each name, is no look-up."""
    text = re.sub(r"[^\S\n]+", " ", request.lower().replace("’", "'")).strip()
    if foreign and (reason := _foreign_objection(text)):
        return reason
    pieces = _CLAUSE_BREAK.split(text)
    asks = False
    for at in range(0, len(pieces), 2):
        lead = _LEAD_IN.match(clause := pieces[at].strip())
        assert lead  # it can match nothing
        clause, before = clause[lead.end() :], "".join(pieces[:at])
        if _WHOLE.match(clause):
            return "whole_file_request"
        if _commands_a_change(clause, before, as_verb=bool(lead["asks"]), questioning="?" in text):
            return "edit_request"
        asks = asks or bool(_ASKS.match(clause))
    if _ABOUT_THE_WHOLE.search(text):
        return "whole_file_request"
    return "passing_mention" if _is_aside(text, asks=asks or foreign) else None


def wants_it_local(request: str) -> bool:
    return _KEEP_LOCAL.search(request) is not None


def _commands_a_change(clause: str, before: str, *, as_verb: bool, questioning: bool) -> bool:
    if re.search(r"\bhow (?:to|do|does|can|should)\b[^.?!]* and $", before):  # "how to stop and reset it"
        return False
    if _WISH.search(clause) and not _ASKS.match(clause):
        return True
    joined = before.endswith(" and ")
    verb = _CHANGE_OR_NOUN.match(clause)
    if verb is None:
        change = _CHANGE.match(clause)
        return bool(change and (not joined or re.match(_OBJECT, clause[change.end() :])))
    # "update interval in FILE?" and "the read and write timeouts" ask; "set retries to 5" does not.
    takes_a_value = re.search(rf" (?:(?:to|into|as|with|from|by|instead|=) |for {FILE})", clause)
    return bool(verb["object"] or as_verb or (takes_a_value and not questioning and not joined))


def _is_aside(text: str, *, asks: bool) -> bool:
    if _WAVED_OFF.search(text):
        return True
    if _POINTS_AT.search(text):
        return False
    if _GENERAL.search(text) and not re.search(rf"\b(?:in|from|check|search|does) {FILE}", text):
        return True
    return not (asks or _WONDERS.search(text)) and _STATES.search(text) is not None


def _foreign_objection(text: str) -> str | None:
    if _FOREIGN_ASKS.search(text):
        return None
    if _FOREIGN_CHANGE.search(text):
        return "edit_request"
    if _FOREIGN_WHOLE.search(text):
        return "whole_file_request"
    return "passing_mention" if _FOREIGN_ASIDE.search(text) else None
