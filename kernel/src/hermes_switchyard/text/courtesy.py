"""Greetings, thanks and farewells, in the common languages. All are in lower case."""

from __future__ import annotations

import re
from functools import cache


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in text.split())


GREETINGS = _phrases(
    """
    hi hey hello hiya howdy yo heya greetings morning afternoon evening good_morning good_afternoon good_evening
    good_day hola buenos_días buenas buenas_tardes bonjour bonsoir salut hallo guten_morgen guten_tag guten_abend moin
    ciao buongiorno olá oi bom_dia hoi hej cześć merhaba привет здравствуй здравствуйте добрый_день 你好 您好 早上好
    こんにちは おはよう 안녕하세요 안녕 مرحبا नमस्ते
    """
)
THANKS = _phrases(
    """
    thanks thank thx ty tysm cheers grateful appreciate appreciated gracias merci danke dank obrigado obrigada grazie
    bedankt dzięki dziękuję teşekkür teşekkürler tack спасибо धन्यवाद शुक्रिया شكرا 谢谢 多谢 感谢 謝謝 ありがとう 감사
    고마워 고맙습니다
    """
)
FAREWELLS = _phrases("bye goodbye night goodnight good_night tschüss 晚安 再见")
COURTESIES = GREETINGS | THANKS | FAREWELLS

_SMALL_TALK = "there|again|hermes|friend|all|everyone|how are you(?: doing| today)?|how['’]s it going"
_LONGEST_GREETING = 60


def is_greeting(message: str) -> bool:
    """Whether the message is a greeting and nothing more."""
    return len(message) <= _LONGEST_GREETING and _greeting().fullmatch(message.strip()) is not None


@cache
def _greeting() -> re.Pattern[str]:
    hello = "|".join(f"{phrase}+" for phrase in sorted({*GREETINGS, "👋"}))  # the last letter may be drawn out
    return re.compile(rf"[¡¿]?(?:{hello})(?:[\s,.!，]*(?:{hello}|{_SMALL_TALK}))*[\s.!?。！？:)🙂😊😀]*", re.IGNORECASE)
