"""Public https only. Every server here is on loopback, and every name is resolved by the `dns` fixture."""

import asyncio

import pytest

from hermes_switchyard_computer_use.browser import gate
from hermes_switchyard_computer_use.browser.destinations import Destinations, is_public
from hermes_switchyard_computer_use.testing import Site


@pytest.fixture
def private():
    with Site({"/": "Private"}) as server:
        yield server


def redirect(url):
    return lambda exchange: exchange.reply(b"", 302, {"Location": url})


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://example.com/a?b=c\\d", ""),
        ("https://bücher.example.com.:8443/", ""),
        ("http://example.com/", "scheme_not_allowed"),
        ("file:///notes.txt", "scheme_not_allowed"),
        ("data:text/html,hello", "scheme_not_allowed"),
        ("https://me:pw@example.com/", "credentials_in_url"),
        ("https://example.com\\@127.0.0.1/", "malformed_url"),
        ("https://example.com:99999/", "malformed_url"),
        ("https://exa\tmple.com/", "malformed_url"),
        ("https://127.0.0.1/", "non_public_address"),
        ("https://[::ffff:127.0.0.1]/", "non_public_address"),
        ("https://１２７.0.0.1/", "non_public_address"),
        ("https://2130706433/", "ambiguous_host"),
        ("https://0x7f.1/", "ambiguous_host"),
        ("https://%6cocalhost/", "ambiguous_host"),
        ("https://LOCALHOST./", "non_public_host"),
        ("https://printer.local/", "non_public_host"),
    ],
)
def test_urls_are_judged_by_their_spelling(url, reason):
    assert Destinations().check_url(url) == reason


@pytest.mark.parametrize(
    "address",
    ["10.1.2.3", "100.64.0.1", "169.254.0.9", "224.0.0.1", "0.0.0.0", "fd00::1", "64:ff9b::a01:203", "2002:a01:203::"],
)
def test_special_addresses_are_not_public(address):
    assert not is_public(address)


def test_a_bare_host_allows_any_port_and_a_port_only_itself():
    check = Destinations.allowing(["Dev.Test", "http://localhost:3000/", "::1"]).check_url

    assert not any(map(check, ["http://dev.test:81/", "https://dev.test/", "http://localhost:3000", "http://[::1]:9/"]))
    assert all(map(check, ["http://localhost:3001/", "http://x.dev.test/", "ftp://dev.test/", "http://u@dev.test/"]))


def test_by_default_a_local_server_is_refused_before_a_browser_starts(browse, settings, site):
    settings.clear()

    result = browse("Hello")

    assert (result["status"], result["failure_phase"], site.connections) == ("blocked", "destination_policy", 0)


def test_a_redirect_to_a_private_server_ends_the_run_and_names_only_its_host(browse, site, private):
    site.pages["/out"] = redirect(f"{private.origin}/?ticket=1")

    result = browse("<a href=/out>Out</a>", "CLICK Out")

    assert (result["failure_phase"], result["destination"]) == ("destination_blocked", "http://127.0.0.1")
    assert (len(result["actions"]), private.connections) == (1, 0)


@pytest.mark.parametrize("scheme", ["https", "http"])
def test_a_public_name_that_resolves_to_a_private_address_is_refused(browse, dns, private, scheme):
    dns["shop.example.com"] = ["127.0.0.1"]

    result = browse(redirect(f"{scheme}://shop.example.com:{private.server_port}/"))

    expected = "non_public_address" if scheme == "https" else "scheme_not_allowed"
    assert (result["status"], result["failure_reason"], private.connections) == ("blocked", expected, 0)


def test_a_new_tab_cannot_reach_a_private_server(browse, private):
    result = browse(f"<button onclick=\"window.open('{private.origin}')\">Open</button>", "CLICK Open")

    assert (result["status"], private.connections) == ("blocked", 0)


def test_nothing_inside_a_page_reaches_a_private_server_and_the_run_goes_on(browse, private, jev):
    page = f"""<img src={private.origin}/i><iframe src={private.origin}/f></iframe><a href={private.origin}>Private</a>
        <script>const url = '{private.origin}', over = (x) => new Promise((end) => x.onerror = x.onmessage = end)
        const worker = new Worker(URL.createObjectURL(new Blob([`fetch('${{url}}').finally(() => postMessage(1))`])))
        Promise.allSettled([fetch(url), over(worker), over(new WebSocket(url.replace('http', 'ws')))])
            .then(() => document.body.append('Tried'))</script><button>Stay</button>"""

    result = browse(page, until="Tried")

    assert (result["verified"], private.connections) == (True, 0)
    assert result["destination_policy"]["refused_connections"] >= 4
    assert list(jev.requests[0]["state"]["controls"].values()) == ['button "Stay"']


@pytest.mark.parametrize(
    ("addresses", "first_bytes", "dialled"),
    [(["public"], b"\x16tls", True), (["public"], b"GET ", False), (["public", "127.0.0.1"], b"\x16tls", False)],
    ids=["https", "plain http", "partly private answer"],
)
def test_the_gate_dials_the_addresses_it_checked_and_only_for_tls(monkeypatch, dns, addresses, first_bytes, dialled):
    dns["shop.example.com"], asked = addresses, []
    monkeypatch.setattr(gate, "is_public", lambda address: address == "public")

    async def through_the_gate():
        async def echo(reader, writer):
            writer.write(await reader.readexactly(4))
            writer.close()

        async def dial(addresses, port):
            asked.append((addresses, port))
            return await asyncio.open_connection(*upstream.sockets[0].getsockname())

        monkeypatch.setattr(gate, "dial", dial)
        proxy = gate.Gate()
        proxy.destinations = Destinations()
        port = int((await proxy.open()).rpartition(":")[2])
        async with await asyncio.start_server(echo, "127.0.0.1") as upstream:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"\x05\x01\x00" + b"\x05\x01\x00\x03\x10shop.example.com\x01\xbb" + first_bytes)
            answer = await reader.read()
        writer.close()
        proxy.close()
        return answer

    assert asyncio.run(through_the_gate()).endswith(first_bytes) == dialled
    assert asked == [(addresses, 443)] * dialled


def test_a_plain_link_to_a_public_site_is_tried_over_https(browse, dns, monkeypatch):
    dns["shop.example.com"], ports = ["public"], []

    async def dial(addresses, port, dial=gate.dial):
        if addresses == ["127.0.0.1"]:
            return await dial(addresses, port)
        ports.append(port)
        raise ConnectionRefusedError

    monkeypatch.setattr(gate, "is_public", lambda address: address == "public")
    monkeypatch.setattr(gate, "dial", dial)

    result = browse("<a href=http://shop.example.com/>Shop</a>", "CLICK Shop")

    assert (result["failure_reason"], set(ports)) == ("navigation_failed", {443})


def test_the_browser_looks_up_no_host_of_its_own_accord(browse, site, monkeypatch):
    hosts, resolve = set(), gate.resolve
    monkeypatch.setattr(gate, "resolve", lambda host, port: hosts.add(host) or resolve(host, port))
    form = "<form><input name=name aria-label=Name><input name=email><input name=zip><button>Send</button></form>"

    result = browse(form, "TYPE_TEXT Name", "CLICK Send", typing={"Name": "Ada"})

    assert (hosts, result["destination_policy"]["refused_connections"]) == ({"127.0.0.1"}, 0)
