import pytest


@pytest.fixture
def host(switchyard, jev):
    """The decision tools, with hosting on."""
    return switchyard(["decisions"], jev=jev)
