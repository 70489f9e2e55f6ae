"""One offline price look-up, which never holds a turn."""

import threading

import pytest

from hermes_switchyard.prompt import Prices
from hermes_switchyard.runtime import prices
from hermes_switchyard.runtime.prices import PriceList


def test_the_setting_overrides_hermes_and_may_leave_out_the_maker(switchyard):
    own = {"gpt-4o": {"input": 1, "output": "2.5", "cache_read": 0.25}}
    listed = switchyard((), {"model_prices": own}).profile.prices
    assert listed.of("gpt-4o", "openai") == listed.of("openai/gpt-4o", "openrouter") == Prices(1, 2.5, 0.25)


@pytest.mark.parametrize("own", [{"m": {"input": 1}}, {"m": {"input": -1, "output": 1}}, {"m": 3}, {"m": {"in": 1}}])
def test_a_bad_price_is_reported_and_leaves_hosting_on(switchyard, jev, own):
    profile = switchyard((), {"model_prices": own}, jev=jev).profile
    assert [problem.setting for problem in profile.configuration.problems] == ["model_prices"]
    assert profile.prices.chosen("m") is None
    assert profile.way_out.hosting(None, None) == switchyard((), jev=jev).profile.way_out.hosting(None, None)


def test_genai_prices_knows_what_hermes_does_not_and_is_asked_once(tmp_path, monkeypatch):
    found = PriceList(tmp_path, dict).of("grok-4", "xai")
    assert 0 < found.cache_read < found.input < found.output
    assert PriceList(tmp_path, dict).of("grok-4", "nobody") is None
    monkeypatch.delattr(prices, "_from_genai_prices")
    assert PriceList(tmp_path, dict).of("grok-4", "xai") == found
    assert PriceList(tmp_path, dict).of("grok-4", "nobody") is None
    assert PriceList(tmp_path, dict).of("grok-4", "custom") is None


def test_a_turn_does_not_wait_for_the_table(tmp_path, monkeypatch):
    loaded, started = threading.Event(), []
    monkeypatch.setattr(prices, "_from_genai_prices", lambda model, provider: loaded.wait(20) and Prices(1, 2))
    in_background = prices.in_background
    monkeypatch.setattr(prices, "in_background", lambda function: started.append(in_background(function)))
    (tmp_path / "prices.json").write_text('{"version": 1, "models": {"p m": [0, "damaged"]}}')
    listed = PriceList(tmp_path, dict)
    assert [listed.of("m", "p", wait=False) for _ in range(2)] == [None, None]
    loaded.set()
    (only,) = started
    only.result(20)
    assert listed.of("m", "p", wait=False) == Prices(1, 2)
