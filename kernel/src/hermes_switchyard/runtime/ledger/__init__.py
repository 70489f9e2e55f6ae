"""The one account of what Switchyard saves: each answered request, against what plain Hermes would have sent."""

from .entries import Entry, Ledger
from .footprints import Notes, note

__all__ = ["Entry", "Ledger", "Notes", "note"]
