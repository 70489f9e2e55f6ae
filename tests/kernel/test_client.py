import pytest

from hermes_switchyard import JevError, Noul
from hermes_switchyard.egress.jev.breaker import Breaker
from hermes_switchyard.testing import FakeJev


@pytest.fixture
def host(switchyard, jev):
    host = switchyard(jev=jev)
    host.prepare()
    return host


@pytest.fixture
def ask(host):
    """Ask once, and give the reason code."""

    def ask(deadline=10):
        try:
            host.kit("any").ask("the state", {"q": Noul("Is it?")}, deadline=deadline)
        except JevError as error:
            return error.reason
        return "ok"

    return ask


def test_requests_share_one_connection_and_each_leaves_its_bill(host, jev, ask):
    assert [ask(), ask(), ask()] == ["ok"] * 3
    assert jev.connections == 1
    receipt = host.receipts("kernel", "request")[-1]
    assert (receipt.tier, receipt.model, receipt.request_id) == ("jev", "jev-stand-in", "stand-in-3")
    assert (receipt.output_tokens, receipt.cost) == (20, None)


def test_a_stale_socket_is_retried_once(jev, ask):
    def drop_once(exchange):
        exchange.close_connection, jev.fault = True, None

    jev.fault = drop_once
    assert ask() == "ok"
    jev.fault = "reset"
    assert ask() == "transport_failed"
    assert len(jev.requests) == 4


def test_a_redirect_is_not_followed(jev, ask):
    with FakeJev() as elsewhere:
        jev.fault = lambda exchange: exchange.reply({}, 307, {"Location": elsewhere.url})
        assert (ask(), elsewhere.requests) == ("redirect", [])


def test_a_loopback_endpoint_bypasses_the_users_proxy(switchyard, jev, monkeypatch):
    with FakeJev() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin)
        switchyard(jev=jev).kit("any").ask("state", {"q": Noul("?")}, deadline=10)
        assert (len(jev.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (401, {}, "authentication_failed"),
        (402, {}, "out_of_credit"),
        (403, {"detail": {"error_type": "authentication_error"}}, "authentication_failed"),
        (403, b"<html>Blocked</html>", "content_refused"),
        (400, {"error": {"message": '{"detail":{"error_type":"max_tokens_exceeded"}}'}}, "request_too_large"),
        (422, {"detail": [{"input": "the state"}]}, "http_422"),
        (429, {}, "rate_limited"),
        (529, {}, "overloaded"),
        (200, b"not JSON", "invalid_response"),
        (200, b"[" * 5000, "invalid_response"),
        (200, {"answers": [{"type": "noul", "noul": 0.1}]}, "invalid_response"),
    ],
    ids=range(11),
)
def test_failures_are_classified_by_status_and_body_and_never_stored(host, jev, ask, status, body, reason):
    jev.fault = lambda exchange: exchange.reply(body, status)
    assert ask() == reason
    assert "the state" not in str(host.receipts())


@pytest.mark.parametrize("fault", ["hang", "drip"])
def test_the_deadline_is_wall_clock_time(jev, ask, fault):
    jev.fault = fault
    assert ask(deadline=0.3) == "deadline_exceeded"


@pytest.mark.parametrize(("fault", "tries"), [(500, 3), (401, 1), (402, 1)])
def test_the_breaker_stops_requests(host, jev, ask, fault, tries):
    jev.fault = fault
    reasons = [ask() for _ in range(5)]
    assert (len(jev.requests), reasons[tries:]) == (tries, ["breaker_open"] * (5 - tries))
    assert host.receipts("kernel", "request")[-1].detail["breaker"] == "open"


def test_a_new_key_is_tried_at_once(jev, ask, monkeypatch):
    jev.fault = 401
    ask()
    jev.fault = None
    monkeypatch.setenv("SWITCHYARD_ENDPOINT_API_KEY", "a-new-key")
    assert ask() == "ok"


def test_the_user_is_told_once_that_credit_ran_out(switchyard, jev, asker):
    host = switchyard(jev=jev, modules={"asker": asker()})
    jev.fault = 402
    replies = [host.turn("hello", platform="telegram").finish("Hi.") for _ in range(2)]
    assert "out_of_credit" in replies[0]
    assert replies[1] == "Hi."


def test_an_open_breaker_lets_one_probe_through_later():
    now = [0]
    breaker = Breaker(lambda: now[0])
    for _ in range(3):
        assert breaker.admits()
        breaker.failed("http_500")
    assert not breaker.admits()
    now[0] = 31
    assert [breaker.admits(), breaker.admits()] == [True, False]
    breaker.succeeded()
    assert [breaker.admits(), breaker.admits(), breaker.is_open] == [True, True, False]
