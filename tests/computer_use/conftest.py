import socket

import pytest

from hermes_switchyard_computer_use.browser.pool import pool_for
from hermes_switchyard_computer_use.testing import Site, play, steps


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """The only names that resolve. No test can reach beyond this machine."""
    records = {"127.0.0.1": ["127.0.0.1"], "localhost": ["127.0.0.1"]}

    def getaddrinfo(host, port, *_, **__):
        if host not in records:
            raise socket.gaierror(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in records[host]]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return records


@pytest.fixture(autouse=True, scope="session")
def _browser_closed_afterwards():
    yield
    pool_for("").close()


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def settings(site):
    return {"browser_allowed_hosts": [f"127.0.0.1:{site.server_port}"]}


@pytest.fixture
def host(switchyard, jev, settings):
    return switchyard(["computer_use"], settings, jev=jev)


@pytest.fixture
def browse(request, site, jev):
    """`browse(html, *script, **arguments)` runs the tool on that page, with the script as Jev."""

    def browse(html, *script, until="", typing=None, **arguments):
        site.pages["/"] = html
        play(jev, steps(script))
        if until:
            arguments["completion_condition"] = {"text_contains": until}
        if typing:
            arguments["text_inputs"] = [{"field_label": label, "value": value} for label, value in typing.items()]
        arguments = {"goal": "Finish the task", "start_url": f"{site.origin}/", **arguments}
        return request.getfixturevalue("host").call_tool("jev_computer_use", arguments)

    return browse
