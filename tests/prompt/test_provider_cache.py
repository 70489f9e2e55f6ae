"""The cache model, and what a route's reported usage teaches it."""

import pytest

from hermes_switchyard import hookimpl
from hermes_switchyard.contract.clock import recorded_time
from hermes_switchyard.prompt import (
    AUTOMATIC,
    MARKERS,
    Charge,
    Miss,
    Prompt,
    ProviderCache,
    ReplaceResult,
    SetEffort,
    edited,
)

START = 2e9


def steps(count):
    return [("go" if not n else "", [(f"c{n}", {"path": "x"}, f"{n} " + "word " * 4_000)]) for n in range(count)]


def test_a_marked_prefix_is_written_then_read_and_then_expires(formats):
    wire, cache = formats["anthropic"], ProviderCache()
    first, second = (Prompt.read(wire.body(steps(count), marked=True), wire.route) for count in (1, 2))
    assert cache.send(first, MARKERS, 0) == Charge(written=first.tokens())
    assert cache.send(second, MARKERS, 299) == Charge(read=first.tokens(), written=second.tokens() - first.tokens())
    assert cache.send(second, MARKERS, 600).read == 0


def test_an_entry_further_back_than_a_provider_looks_is_not_found(formats):
    wire, cache = formats["anthropic"], ProviderCache()
    first, later = (Prompt.read(wire.body(steps(count), marked=True), wire.route) for count in (1, 12))
    cache.send(first, MARKERS, 0)
    assert cache.cached(later, MARKERS, 1) == later.history_start


def test_an_automatic_cache_is_read_up_to_the_first_change(wire):
    cache, plain = ProviderCache(), Prompt.read(wire.body(steps(3)), wire.route)
    cache.send(plain, AUTOMATIC, 0)
    second = plain.of_kind("result")[1]
    assert cache.cached(edited(plain, [ReplaceResult.of(second, "-")]), AUTOMATIC, 1) == plain.positions[second.ref]
    assert cache.cached(edited(plain, [SetEffort("low")]), AUTOMATIC, 1) == plain.history_start


@pytest.fixture
def watched(switchyard, formats):
    """Sends a growing conversation after a pause, reports how much was read, and gives what features were told."""

    class Watcher:
        @hookimpl
        def before_request(self, request):
            self.cache = request.cache

        @hookimpl
        def after_response(self, response):
            self.miss = response.miss

    watcher, count, clock = Watcher(), [0], [START]
    host = switchyard([], modules={"watcher": watcher})

    def send(pause, read_share, marked=False, effort="high"):
        count[0] += 1
        clock[0] += pause
        recorded_time.set(clock[0])
        body = formats["chat"].body(steps(count[0]), marked) | {"reasoning_effort": effort}
        turn, tokens = host.turn("go"), 5_000 * count[0]
        turn.request(body)
        read = round((tokens - 5_000) * read_share)
        turn.respond(input_tokens=tokens - read, cache_read_tokens=read)
        return watcher

    yield send
    recorded_time.set(None)


def test_a_route_is_taken_to_cache_until_it_shows_that_it_does_not(watched):
    assert [watched(10, 0).cache.rules.cache for _ in range(3)] == ["automatic", "automatic", "none"]
    assert watched(10, 1).cache.cost_of_change(0) == 0
    assert watched(10, 1).cache.cost_of_change(0) > 15_000


def test_one_miss_does_not_disprove_a_cache(watched):
    assert [watched(10, share).cache.rules.cache for share in (0, 1, 0, 0, 1)][-1] == "automatic"


def test_a_cache_that_lapses_early_twice_is_given_the_shorter_life(watched):
    for pause, share in ((0, 0), (10, 1), (900, 0), (1_000, 0)):
        watched(pause, share)
    cache = watched(1_200, 0).cache
    assert (cache.rules.life, cache.warm) == (1_000, False)


def test_each_miss_is_given_its_cause(watched):
    watched(0, 0, marked=True)
    assert watched(10, 1, marked=True).miss is None
    assert watched(400, 0, marked=True).miss == Miss("expired", 10_000)
    assert watched(10, 0, marked=True).miss.cause == "provider"
    assert watched(10, 0.01, marked=True, effort="low").miss.cause == "effort_changed"
