import pytest

from hermes_switchyard import JevError, Noul, hermes

ALLOW = {"version": 1, "decision": "allow", "data_class": "sanitized"}
OPENROUTER = "https://openrouter.ai/api/alpha/decisions"


@pytest.mark.parametrize(
    ("settings", "keys", "reason", "key_used"),
    [
        ({}, [], "no_consent", None),
        ({}, ["OPENROUTER_API_KEY"], "no_consent", None),
        ({}, ["TYPESAFE_API_KEY"], "typesafe_key", "TYPESAFE_API_KEY"),
        ({"jev_provider": "openrouter"}, ["OPENROUTER_API_KEY"], "provider_chosen", "OPENROUTER_API_KEY"),
        ({"jev_provider": "opencode"}, ["TYPESAFE_API_KEY"], "credential_required", None),
        ({"api_endpoint": OPENROUTER}, ["OPENROUTER_API_KEY"], "endpoint_chosen", "OPENROUTER_API_KEY"),
        (
            {"api_endpoint": "https://api.typesafe.ai.example.com/"},
            [],
            "endpoint_chosen",
            "SWITCHYARD_ENDPOINT_API_KEY",
        ),
        ({"api_endpoint": "http://example.com/v1/systemone"}, [], "invalid_endpoint", None),
        ({"api_endpoint": "https://user:word@example.com/"}, [], "invalid_endpoint", None),
        ({"api_endpoint": "https://example.com:port/"}, [], "invalid_endpoint", None),
        ({"public_or_sanitized_data_ack": False}, ["TYPESAFE_API_KEY"], "ack_required", None),
        ({"public_or_sanitized_data_ack": "flase"}, ["TYPESAFE_API_KEY"], "invalid_setting", None),
        ({"jev_provider": "nobody"}, ["TYPESAFE_API_KEY"], "invalid_setting", None),
    ],
)
def test_hosting_is_on_only_when_the_user_chose_it(switchyard, monkeypatch, settings, keys, reason, key_used):
    host = switchyard([], settings)
    for key in keys:
        monkeypatch.setenv(key, "a-key")
    hosting = host.kit("any").hosting()
    assert (hosting.reason, hosting.endpoint and hosting.endpoint.key_variable) == (reason, key_used)


@pytest.mark.parametrize(("own_key", "header"), [("", None), (" mine\n", "Bearer mine")])
def test_a_providers_key_never_goes_to_another_endpoint(switchyard, jev, monkeypatch, own_key, header):
    monkeypatch.setenv("TYPESAFE_API_KEY", "for-typesafe")
    monkeypatch.setenv("SWITCHYARD_ENDPOINT_API_KEY", own_key)
    switchyard([], {"jev_provider": "typesafe"}, jev=jev).kit("any").ask("state", {"q": Noul("?")}, deadline=10)
    assert jev.headers[0].get("authorization") == header


@pytest.mark.parametrize(
    ("message", "stays"),
    [
        ("Confidential: the merger closes on Friday", True),
        ("Sum this up.\n\n**CONFIDENTIAL**\nThe merger", True),
        ("x " * 9000 + "company confidential" + " x" * 9000, True),
        ("This report is confidential. Sum it up", True),
        ("STRENG VERTRAULICH\nDie Fusion", True),
        ("总结一下\n【机密】\n合并计划", True),
        ("Résume ceci, strictement confidentiel : la fusion", True),
        ("Конфиденциально\nплан", True),
        ("Sum up\nCONFI\u200bDENTIAL", True),
        ("Was bedeutet vertraulich auf Englisch?", False),
        ("什么是机密计算", False),
        ("Convert this proprietary format to CSV", False),
        ("What makes a hearing confidential?", False),
    ],
    ids=range(13),
)
def test_a_marked_message_stays_local_but_the_topic_does_not(switchyard, jev, asker, message, stays):
    turn = switchyard(jev=jev, modules={"asker": asker()}).turn(message)
    assert (turn.context, len(jev.requests)) == (("fallback", 0) if stays else ("noul 0.5", 1))


@pytest.mark.parametrize(
    ("message", "sent"),
    [
        ("Why does it fail?\n\nhost: db\nport: 5432", "Why does it fail?\n\n[pasted config, 2 lines]"),
        ("try plumtree77 next", "try [REDACTED] next"),
        (
            "DB_PASSWORD=plumtree\n\nIs plumtree too short?",
            "[pasted config, 20 characters]\n\nIs [REDACTED] too short?",
        ),
        ("open https://example.com/a?code=plum", "open https://example.com/a?[REDACTED]"),
    ],
)
def test_only_the_users_prose_leaves(switchyard, jev, asker, message, sent):
    switchyard(jev=jev, modules={"asker": asker()}).turn(message)
    assert jev.requests[0]["state"]["request"] == sent


def test_a_turn_that_speaks_of_a_password_takes_the_fallback(switchyard, jev, asker):
    host = switchyard(jev=jev, modules={"asker": asker()})
    assert host.turn("la contraseña del portal es ciruelo, entra y mira").context == "fallback"
    assert host.receipts("asker")[0].detail == {"kept_local": "unbounded_credential"}
    assert jev.requests == []


def test_a_doubt_in_a_tools_state_is_refused_unless_it_may_be_masked(switchyard, jev):
    kit, state = switchyard(jev=jev).kit("any"), "Welcome. The password is plum tree"
    with pytest.raises(JevError, match="unbounded_credential"):
        kit.ask(state, {"q": Noul("?")}, deadline=10)
    kit.ask(state, {"q": Noul("?")}, deadline=10, mask_doubts=True)
    assert [request["state"] for request in jev.requests] == ["Welcome. The password [REDACTED]"]


def test_marked_text_in_a_tools_state_stays_local(switchyard, jev):
    with pytest.raises(JevError, match="restricted_marking"):
        switchyard(jev=jev).kit("any").ask({"file": "Confidential: plans"}, {"q": Noul("?")}, deadline=10)
    assert jev.requests == []


@pytest.mark.parametrize(
    ("policy", "sent"),
    [
        (ALLOW, ["the message"]),
        ({**ALLOW, "allowed_payload": "a summary"}, ["a summary"]),
        ({**ALLOW, "decision": "deny"}, []),
        ({**ALLOW, "version": 2}, []),
        ("allow", []),
    ],
)
def test_the_hosts_policy_decides_what_is_sent(switchyard, jev, asker, policy, sent):
    switchyard(jev=jev, modules={"asker": asker()}).turn("the message", turn_egress_policy=policy)
    assert [request["state"]["request"] for request in jev.requests] == sent


def test_nothing_leaves_without_hermess_scrubber(switchyard, jev, asker, monkeypatch):
    monkeypatch.setattr(hermes, "scrubber", lambda: None)
    host = switchyard(jev=jev, modules={"asker": asker()})
    assert host.turn("hello").context == "fallback"
    assert host.receipts("asker")[0].detail == {"kept_local": "redaction_unavailable"}
    assert jev.requests == []


def test_a_profile_whose_config_does_not_parse_stays_local(switchyard, tmp_path, monkeypatch):
    other = switchyard().other_profile(tmp_path)
    monkeypatch.setenv("TYPESAFE_API_KEY", "a-key")
    (tmp_path / "config.yaml").write_text("public_or_sanitized_data_ack: [false\n")
    assert other.kit("any").hosting().reason == "invalid_setting"
