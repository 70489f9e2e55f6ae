"""A strict stand-in for model providers. It is the check on `hermes_switchyard.prompt`, so it shares no code."""

from .parts import Reply
from .server import Call, FakeProvider

__all__ = ["Call", "FakeProvider", "Reply"]
