"""Signs that the user writes in another language than English, for `languages: auto`."""

from __future__ import annotations

import locale
import os
import re
import sys

from hermes_switchyard import Kit
from hermes_switchyard.storage import dig
from hermes_switchyard.text.language import is_english
from hermes_switchyard.text.pastes import part
from hermes_switchyard.text.wrappers import unwrap

from ._hermes import latest_messages
from .settings import Settings

_MESSAGES = 300
_FEWEST, _SMALLEST_SHARE = 3, 0.05  # well above what the test for English gets wrong
_ENGLISH_OR_NONE = re.compile(r"(?i)(?:c|posix|en|english)?(?:[-_.@].*)?")


def sign_of_other_languages(kit: Kit[Settings]) -> str | None:
    """The first that is found, in words for the user."""
    if not _ENGLISH_OR_NONE.fullmatch(name := _locale()):
        return f"your locale is {name}"
    if not _ENGLISH_OR_NONE.fullmatch(name := str(dig(kit.host_config, ("display", "language")) or "")):
        return f"Hermes's display.language is {name}"
    messages = [part(unwrap(*message).request).prose for message in latest_messages(kit.home, _MESSAGES)]
    other = sum(not is_english(message) for message in messages)
    if other >= max(_FEWEST, _SMALLEST_SHARE * len(messages)):
        return f"{other} of your latest {len(messages)} messages are not in English"
    return None


def _locale() -> str:
    """The language of messages, by gettext's order of variables. Windows sets none of them."""
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value.partition(":")[0]
    return (locale.getlocale()[0] or "") if sys.platform == "win32" else ""
