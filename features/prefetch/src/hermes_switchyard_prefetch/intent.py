"""Tell a look-up from an edit, a request about a whole file, or a file named in passing."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import NamedTuple

from hermes_switchyard.text.scripts import is_unspaced

from .mentions import FILE
from .words import listed


def _any_of(name: str) -> str:
    """Words of a spaced script match whole, or as a prefix if they end in `*`."""
    words = sorted(listed(name), key=lambda word: (-len(word), word))
    spaced = [word.replace("*", r"\w*").replace("_", r"\ ") for word in words if not is_unspaced(word)]
    unspaced = filter(is_unspaced, words)
    return "(?:" + "|".join([rf"\b(?:{'|'.join(spaced)})(?![\w-])", *unspaced]) + ")"


_QUESTION_WORD = r"(?:(?:at|in|on|to|for|by|from|of|with|after|under) )?(?:wh(?:at|ich|ere|en|om?|ose|y)|how)(?:'?s)?\b"
_CLAUSE_BREAK = re.compile(r"([.;!?,:](?:\s+|$)|[\n()]|\s[-–—&]+\s|\s(?:and then|and|then|but|so)\s)")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Za-z]\.)\s+(?=[A-Z])|\n")
_LEAD_IN = re.compile(
    rf"""(?x)(?:(?:please|pls|plz|kindly|hey|hi|ok(?:ay)?|now|also|just|quickly|and|then|so|go|maybe|first
    |(?P<asks>(?:can|could|would|will)\ (?:you|u|we)|i(?:\ want|\ need|'d\ like|\ would\ like)(?:\ you)?\ to
      |(?:we|you)\ (?:should|need\ to|must)|help\ me(?:\ to)?|try\ to|time\ to|let'?s(?!\ start))
    |(?:in|inside|for|from)\ (?:the\ |my\ )?{FILE})\ +)*"""
)
_OBJECT = (
    rf" +(?:(?:the|an?|it|its|that|this|these|those|them|all|every|my|our|some|any|me|up|on|off|out)\b|{FILE}|[\d\"'`])"
)
_CHANGE = re.compile(_any_of("change"))
_CHANGE_OR_NOUN = re.compile(rf"{_any_of('change-or-noun')}(?P<object>{_OBJECT})?")
_WISH = re.compile(
    rf"\bneeds? (?:to be|an? new|updating|fixing|changing"
    rf"|.{{0,60}}\b(?:raised|lowered|changed|updated|fixed|added|removed))\b"
    rf"|\b(?:i|we)(?: want|'d like| need) .{{0,80}}\b(?:to be|set to|changed|added|removed)\b"
    rf"|\b(?:i|we)(?: want|'d like) (?!to\b).{{0,80}}(?<!from ){FILE} to \w"
    rf"|{FILE} to \d|{FILE} (?:should|must) (?!have\b|be\b|say\b|{_any_of('inform')})\w"
    rf"|{FILE}.{{0,60}}\bshould (?:be|say|read|use) (?!(?:in|wh\w+|how|if|so|it|somewhere|there)\b)"
)
_PROPOSAL = re.compile(
    r"^(?:mind|how about|what about) (?:chang|add|updat|remov|delet|fix|renam|rewrit|sett|rais|lower|mak|edit)ing\b"
    r"|\w (?:->|→|=>) \S+$|^use .* (?:instead|rather than)\b"
    r"|^git (?:add|rm|mv|commit|checkout|restore)\b|^remind me (?:\w+ ){0,3}to\b"
    r"|^give (?!me\b|us\b).{1,60} (?:more|less|fewer|an?|another) "
)
_TAKES_A_VALUE = re.compile(rf" (?:(?:to|into|as|with|from|by|=) (?!{FILE})|(?:to|into|for) {FILE})")
_WORK = re.compile(_any_of("work") + rf"(?:{_OBJECT}|.* skill\b)")
_THE_FILE = re.compile(rf"{FILE}|\b(?:it|them|that|there|the file)\b")
_TERSE_COMMAND = re.compile(
    r"(?:change|update|set|run) (?!(?:interval|frequency|time|schedule|policy|log|window|freeze|date|command)s?\b)"
)
_WHOLE = re.compile(
    rf"""(?x){_any_of("whole")}
    |(?:explain|describe|compare|diff|check|go\ (?:over|through)|look\ (?:over|through))\ (?:the\ file\ )?{FILE}
      (?:\ (?:to\ me|and\ {FILE}|with|against|line\ by|in\ (?:detail|plain|simple)))
    |(?:compare|diff)\ {FILE}$|(?:explain|describe)\ (?:what\ |how\ )?{FILE}(?!\ says)"""
)
_ABOUT_THE_WHOLE = re.compile(
    rf"""(?x)\b(?:summary|overview|gist|tl;?dr|rundown|outline|review|translation|feedback|opinion|thoughts|think)
      \ (?:of|on|for|about)\ (?:the\ |what\ )?{FILE}
    |\b(?:flag|point\ out)\ any|\blist\ (?:all|every)\ (?:the\ )?(?:functions?|classes|methods?|sections?|headings?)
    |\b(?:whole|entire|everything\ in|all\ of|contents?\ of|full\ text\ of)\ (?:of\ |the\ )?(?:file|thing|{FILE})
    |\b(?:any|for|find|spot)\ (?:the\ )?(?:bugs|typos|mistakes|improvements|smells)\b(?!\ (?:fixed|mentioned|listed))
    |\bhow\ many\ (?:lines|words|characters)\ (?:are|is|does|in)\b|\bhow\ (?:long|big|large)\ is\ {FILE}
    |\b(?:main|key)\ (?:points|ideas|takeaways)\b|\bdifferences?\ between\ {FILE}|\b(?:first|last)\ \d+\ lines
    |\b(?:is|does)\ {FILE}\ (?:well|any\ good|valid|ok|correct|clear|complete|ready|safe
      |an?\ (?:good|bad)|up\ to\ date|look|make\ sense)\b"""
)
_WAVED_OFF = re.compile(
    rf"""(?x)\b(?:don'?t|do\ not|never|no\ need\ to|without|stop|needn'?t)\ (?:(?:bother|need\ to|even|go)\ )?
      (?:open|read|look|check|us[ei]|search|consult|rely)\w*\ (?:\w+\ ){{0,2}}{FILE}
    |\b(?:don'?t|do\ not|no\ need\ to)\ (?:open|read)\ it\b
    |\b(?:ignore|ignoring|forget|skip|never\ ?mind|aside\ from|apart\ from|unrelated\ to|regardless\ of)
      \ (?:about\ )?(?:{FILE}|it\b)
    |\bnot\ from\ {FILE}|\bi(?:'m\ going\ to|'ll|\ will)\ (?:edit|update|read|fix)\ {FILE}
    |\balready\ (?:read|checked|saw|seen|looked\ at|know)\ {FILE}"""
)
_GENERAL = re.compile(r"\b(?:in general|generally|anyway|unrelated|best practice)\b")
_POINTS_AT = re.compile(
    rf"(?:\b(?:it'?s|is|be|somewhere|probably|written|mentioned|documented) in|according to|\bper|\bsee) {FILE}"
    rf"|(?:think|believe|sure) {FILE} (?:has|says|lists)"
    rf"|{FILE} (?:should|might|will) (?:say|have|list)|{FILE} (?:says|mentions) (?:some|wh|how)"
)
_ASKS = re.compile(rf"{_QUESTION_WORD}|(?:is|are|was|were|do|does|did|can|has|have|any)\b|{_any_of('look')}")
_WONDERS = re.compile(
    r"\?|\b(?:i need\b|i want\b|i'd like|looking for|trying to (?:find|work|figure)|wonder\w*|forg[eo]t|remember|recall"
    rf"|not sure|curious|know (?:wh|how|if))|{FILE} {_QUESTION_WORD}(?<!which)|{FILE} which (?!is|was|has|i\b|we\b)"
)
_STATES = re.compile(r"\b(?:i|we|s?he|they|thanks?|thx|fyi|btw|is|are|was|were|has|had|looks|helped|will|works)\b")
_CHATTER = re.compile(r"\b(?:i|my|we|our|thanks?|thx|sorry|cheers|morning|question|no rush|asked|asking)\b")
_ABOUT_THE_REPLY = re.compile(
    r"(?:please |just |only )*(?:(?:answer|reply|respond|return|output) (?:in|with|as|only|briefly|just|json)\b"
    r"|keep (?:it|this)|be (?:brief|concise)|don'?t (?:change|edit|modify|send|share|guess)|do not\b|no need\b)"
)
_FOREIGN_CHANGE = re.compile(_any_of("change-foreign"))
_FOREIGN_WHOLE = re.compile(_any_of("whole-foreign"))
_FOREIGN_ASKS = re.compile(_any_of("ask-foreign"))
_FOREIGN_ASIDE = re.compile(_any_of("aside-foreign"))
_KEEP_LOCAL = re.compile(
    r"(?i)\b(?:offline|locally|local[ -]only|privately|(?:don'?t|do not|never) (?:send|share|upload))\b"
)


class _Clause(NamedTuple):
    typed: str
    """With the punctuation that ends it."""
    text: str
    """In lower case, without lead-ins such as "please"."""
    before: str
    as_verb: bool
    """A lead-in such as "can you" shows that the first word is a verb."""

    @property
    def asks(self) -> bool:
        return _ASKS.match(self.text) is not None

    @property
    def is_other_work(self) -> bool:
        """A task, such as "draft a reply", that is not done to the file."""
        return bool((_WORK.match(self.text) or _WHOLE.match(self.text)) and not _THE_FILE.search(self.text))


def objection(request: str, *, foreign: bool) -> str | None:
    """Why `request`, with `FILE` for each name, is no look-up."""
    text = _plain(request)
    if foreign and (reason := _foreign_objection(text)):
        return reason
    clauses = _clauses(request)
    asks = any(clause.asks for clause in clauses)
    for clause in clauses:
        if asks and clause.is_other_work:
            continue
        if _WHOLE.match(clause.text):
            return "whole_file_request"
        if _commands_a_change(clause, questioning="?" in text):
            return "edit_request"
    if _ABOUT_THE_WHOLE.search(text):
        return "whole_file_request"
    return "passing_mention" if _is_aside(text, asks=asks or foreign) else None


def without_chatter(request: str) -> str:
    """Drop background, other tasks and wishes for the reply, whose words no passage could be expected to hold."""

    def matters(clause: _Clause) -> bool:
        return bool(FILE in clause.typed or clause.asks or _WONDERS.search(_plain(clause.typed)))

    kept = []
    for sentence in map(_clauses, _SENTENCE_BREAK.split(request)):
        if any(map(matters, sentence)):
            kept += [
                clause.typed
                for clause in sentence
                if not (_ABOUT_THE_REPLY.match(clause.text) or clause.is_other_work)
                and (matters(clause) or not _CHATTER.search(clause.text))
            ]
    return " ".join(kept)


def _plain(request: str) -> str:
    return re.sub(r"[^\S\n]+", " ", request.lower().replace("’", "'")).strip()


def _clauses(request: str) -> list[_Clause]:
    pieces, clauses, before = _CLAUSE_BREAK.split(request), [], ""
    for words, ending in zip_longest(pieces[::2], pieces[1::2], fillvalue=""):
        lead = _LEAD_IN.match(text := _plain(words))
        assert lead  # it can match nothing
        clauses.append(_Clause(words + ending, text[lead.end() :], before, bool(lead["asks"])))
        before = (before + words.lower() + ending)[-200:]
    return clauses


def wants_it_local(request: str) -> bool:
    return _KEEP_LOCAL.search(request) is not None


def _commands_a_change(clause: _Clause, *, questioning: bool) -> bool:
    text, joined = clause.text, clause.before.endswith(" and ")
    if re.search(r"\bhow (?:to|do|does|can|should)\b[^.?!]* and $", clause.before):  # "how to stop and reset it"
        return False
    if _PROPOSAL.search(text) or (_WISH.search(text) and not clause.asks):
        return True
    if change := _CHANGE.match(text):
        return not joined or re.match(_OBJECT, text[change.end() :]) is not None
    verb = _CHANGE_OR_NOUN.match(text)
    if verb is None:
        return False
    # "update interval in FILE?" and "the read and write timeouts" ask; "set retries to 5" does not.
    reads_as_command = _TERSE_COMMAND.match(text) or _TAKES_A_VALUE.search(text)
    return bool(verb["object"] or clause.as_verb or (reads_as_command and not (questioning or joined)))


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
