"""`/switchyard why`, and switching a feature from a conversation."""

import json

from hermes_switchyard import cli

BODY = {"messages": [{"role": "user", "content": "hi"}], "reasoning_effort": "high"}


def level(host, session):
    return host.turn("hi", session=session).request(BODY)["reasoning_effort"]


def test_why_explains_the_last_turn_alone_in_plain_words(switchyard):
    host = switchyard(["effort"])
    assert "no turn to explain" in host.slash("why")
    level(host, "session")
    assert "the message looked easy" in host.slash("why")
    host.turn("drop the production database").request(BODY)
    host.turn("hi", session="nightly", platform="cron").request(BODY)
    said = host.slash("why")
    assert "a mistake could be costly" in said
    assert "easy" not in said


def test_try_explains_too(switchyard, capsys):
    switchyard(["effort"])
    assert cli.main(["try", "--why", "--json", "hi"]) == 0
    assert "the message looked easy" in "\n".join(json.loads(capsys.readouterr().out)["why"])


def test_a_feature_is_switched_from_the_next_turn_even_if_all_were_off(switchyard):
    host = switchyard([])
    assert "effort is off" in host.slash("effort")
    assert host.slash("effort on") == "effort is on from the next turn."
    assert level(host, "on") == "low"
    host.slash("Effort SHADOW")
    assert level(host, "shadow") == "high"
    assert "In shadow" in host.slash("why")
    host.slash("effort off")
    assert level(host, "off") == "high"
