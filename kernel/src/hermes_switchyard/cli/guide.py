"""`switchyard guide`: a short tour."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..console.output import say
from ..runtime.profile import Profile

_GUIDE = """\
Switchyard makes the small decisions of a Hermes turn on this device, and asks Jev, a hosted
decision model, only if you allow it and only when unsure. It works with no key.

Start
  hermes switchyard setup                  take the recommended setup, or customise
  hermes switchyard try "thanks"           see the decisions about a message
  hermes switchyard status                 what is acting, and what fixes any problem

See what it did
  hermes switchyard receipt --human        the last turn
  hermes switchyard stats --since 24h      counts, failures and outcomes
  hermes switchyard wow --html wow.html    the week's report; in a chat, /switchyard wow
  hermes switchyard bill                   where the money went; --replay, what would be saved

Stay in control
  hermes switchyard try TEXT --show-request    the bytes that would go to Jev; sends nothing
  hermes switchyard features NAME shadow       decide and record, but change nothing
  hermes plugins disable hermes-switchyard     pause it all
  hermes switchyard uninstall                  leave, and give Hermes's settings back

Each feature is a package of its own. After `hermes plugins install`, `setup --features` picks
them; after a pip install, see docs/install.md. Settings are in config.yaml, under
plugins.entries.hermes-switchyard.settings. `hermes switchyard --help` lists every command."""


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    pass


def run(profile: Profile, args: Namespace) -> int:
    say(_GUIDE)
    return 0
