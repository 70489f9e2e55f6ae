from types import SimpleNamespace

import pytest

from hermes_switchyard import AddContext, Decision, Inquiry, Noul, hookimpl


@pytest.fixture
def feature():
    """A feature module made of the given hook functions."""

    def build(feature=None, **hooks):
        manifest = {"feature": feature} if feature else {}
        return SimpleNamespace(**manifest, **{name: hookimpl(function) for name, function in hooks.items()})

    return build


@pytest.fixture
def asker(feature):
    """A feature that is always unsure, and injects the noul it gets or else its fallback."""

    def build(request_chars=100, deadline=10.0, state=None):
        def decide_turn():
            return Inquiry(
                {"sure": Noul("Is `request` clear?")},
                finish=lambda reply: Decision("added", "answered", AddContext(f"noul {reply.noul('sure')}")),
                fallback=Decision("added", "unsure", AddContext("fallback")),
                request_chars=request_chars,
                deadline=deadline,
                state=state or {},
            )

        return feature(decide_turn=decide_turn)

    return build
