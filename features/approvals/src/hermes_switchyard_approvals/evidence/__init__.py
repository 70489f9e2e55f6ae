"""What can be seen of the files that a call names. Looking changes nothing and runs none of the project's code."""

from .memory import Memory
from .site import NoEvidenceError, Site

__all__ = ["Memory", "NoEvidenceError", "Site"]
