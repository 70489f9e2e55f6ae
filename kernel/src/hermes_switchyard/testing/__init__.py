"""Stand-ins and drivers for testing features: ours, and other people's.

For the pytest fixtures, run `pytest -p hermes_switchyard.testing.fixtures`.
"""

from .home import Home
from .host import Host, HostTurn
from .jev_server import FakeJev
from .model_server import FakeModel, Use
from .provider import FakeProvider, Reply
from .real_hermes import Hermes

__all__ = ["FakeJev", "FakeModel", "FakeProvider", "Hermes", "Home", "Host", "HostTurn", "Reply", "Use"]
