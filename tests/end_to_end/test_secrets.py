"""What real Hermes lets Jev see of a message that holds a secret."""


def test_a_paste_is_described_and_a_spoken_password_keeps_the_turn_local(hermes, model, jev):
    hermes.configure(
        ["routing"], {"automatic_skill_jev_mode": "always", "automatic_skill_deadline_seconds": 5}, jev=jev
    )
    hermes.add_skill("deploy", "Find out why a deploy fails", "Read the logs.")
    paste = 'why does my deploy fail with this?\n- name: DB_PASSWORD\n  value: "plumtree"'

    hermes.converse(["hello", paste, "the deploy fails, mein Passwort ist plumtree"])

    sent = [request["state"]["request"] for request in jev.requests]
    assert sent[-1] == "why does my deploy fail with this?\n[pasted config, 2 lines]"
    assert b"plumtree" not in b"".join(jev.raw_requests)
    assert hermes.receipts("routing")[-1].detail["kept_local"] == "unbounded_credential"
    assert "mein Passwort ist plumtree" in str(model.requests[-1]["messages"][-1])
