"""The gate, through the kernel and against Hermes's own approval module. No command is run."""

import secrets

import pytest
from tools import approval

ON = {"consequential_tool_gate": True}
CALM = dict.fromkeys(("destructive", "exposes_secrets", "external_side_effect", "changes_host"), 0.05)
FLAGGED_BY_HERMES = "git reset --hard"


@pytest.fixture(autouse=True)
def fresh_hermes(monkeypatch, shop):
    monkeypatch.setenv("TIRITH_ENABLED", "false")
    monkeypatch.setattr(approval, "_permanent_approved", set())
    monkeypatch.setattr(approval, "_session_approved", {})


@pytest.fixture
def in_chat(monkeypatch):
    monkeypatch.setenv("HERMES_GATEWAY_SESSION", "1")


def gate(host, command, platform="telegram"):
    return host.turn("go", platform=platform).before_tool("terminal", {"command": command})


def decisions(host):
    return [(receipt.outcome, receipt.reason) for receipt in host.receipts("approvals", "before_tool")]


def test_the_gate_is_off_until_chosen(switchyard):
    assert gate(switchyard(["approvals"]), "terraform destroy") is None


def test_the_prompt_says_what_will_happen_and_shows_the_command(switchyard):
    directive = gate(switchyard(["approvals"], ON), "cd app && npm publish")
    assert directive["action"] == "approve"
    assert (
        directive["message"]
        == "`npm publish` will publish changes where other people get them. The call: cd app && npm publish"
    )


def test_neither_prompt_nor_receipt_holds_a_secret_or_a_control_character(switchyard):
    host, token = switchyard(["approvals"], ON), "ghp_" + secrets.token_hex(18)
    message = gate(host, f"rm '{token}\x1b[2K\u202e\r' " + "a " * 1000)["message"]
    assert token[4:20] not in message
    assert message.isprintable()
    assert message.endswith("characters in all)")
    assert token[4:20] not in repr(host.receipts())


def test_always_binds_to_the_tool_and_its_whole_input(switchyard):
    host = switchyard(["approvals"], ON)
    approval.approve_permanent("plugin_rule:" + gate(host, "git push")["rule_key"])
    assert gate(host, "git push") is None
    assert gate(host, "git push origin main")
    assert host.turn("go", platform="telegram").before_tool("terminal", {"command": "git push", "workdir": "other"})


def test_what_cannot_be_read_is_asked_about(switchyard):
    host = switchyard(["approvals"], ON)
    assert gate(host, "echo 'unterminated")["action"] == "approve"
    huge = host.turn("go", platform="telegram").before_tool("execute_code", {"code": "x = 1\n" * 1_000_000})
    assert len(huge["message"]) < 2000


@pytest.mark.usefixtures("in_chat")
def test_a_command_that_hermes_asks_about_gets_no_second_prompt(switchyard):
    host = switchyard(["approvals"], ON, config={"approvals": {"mode": "manual"}})
    assert gate(host, FLAGGED_BY_HERMES) is None
    assert decisions(host) == [("deferred", "hermes_asks")]


@pytest.mark.usefixtures("in_chat")
@pytest.mark.parametrize("gap", ["mode off", "pattern approved", "allowlist", "container", "other hermes"])
def test_the_gate_asks_wherever_hermes_would_not(switchyard, monkeypatch, gap):
    host = switchyard(["approvals"], ON, config={"approvals": {"mode": "off" if gap == "mode off" else "manual"}})
    if gap == "pattern approved":
        approval.approve_permanent(approval.detect_dangerous_command(FLAGGED_BY_HERMES)[1])
    elif gap == "allowlist":
        approval.approve_permanent("git *")
    elif gap == "container":
        monkeypatch.setenv("TERMINAL_ENV", "modal")
    elif gap == "other hermes":
        monkeypatch.setattr("hermes_switchyard.Internal.find", lambda _: None)
    assert gate(host, FLAGGED_BY_HERMES)["action"] == "approve"


@pytest.mark.usefixtures("in_chat")
def test_the_gate_asks_first_where_another_reviewer_could_clear_the_command(switchyard):
    before = dict(vars(approval))
    assert gate(switchyard(["approvals"], ON), FLAGGED_BY_HERMES)["action"] == "approve"
    assert vars(approval) == before


@pytest.mark.usefixtures("in_chat")
def test_the_gate_leaves_a_review_to_our_own_provider(switchyard):
    selected = {"auxiliary": {"approval": {"provider": "switchyard-approvals"}}}
    host = switchyard(["approvals"], {**ON, "smart_approval_provider": True}, config=selected)
    assert gate(host, FLAGGED_BY_HERMES) is None
    assert decisions(host) == [("deferred", "provider_reviews")]


def test_a_script_is_asked_about_for_what_no_later_tool_call_will_show(switchyard):
    host = switchyard(["approvals"], ON)

    def script(code, platform="telegram"):
        code = f"import os, hermes_tools\n{code}"
        return host.turn("go", platform=platform).before_tool("execute_code", {"code": code})

    assert script("hermes_tools.terminal('git push')") is None
    assert script("hermes_tools.terminal(os.popen('git push').read())")["action"] == "approve"
    assert script("hermes_tools.terminal('git push')", "cron")["action"] == "block"


def test_nobody_is_asked_about_a_command_that_hermes_blocks(switchyard):
    host = switchyard(["approvals"], ON, config={"approvals": {"deny": ["npm publish*"]}})
    assert gate(host, "npm publish") is None
    assert decisions(host) == [("deferred", "hermes_blocks")]


@pytest.mark.parametrize("command", ["rm -rf ~", "sudo reboot", "kill -9 -1", "git push; halt"])
def test_nobody_is_asked_about_a_command_on_hermes_hard_line_list(switchyard, command):
    host = switchyard(["approvals"], ON)
    assert gate(host, command) is None
    assert decisions(host) == [("deferred", "hermes_blocks")]


@pytest.mark.parametrize("platform", ["", "cli", "cron", "api_server", "subagent"])
def test_with_nobody_there_a_consequential_call_is_blocked_at_once(switchyard, platform):
    host = switchyard(["approvals"], ON)
    assert gate(host, "terraform destroy", platform)["action"] == "block"
    assert gate(host, "npm test", platform) is None
    assert decisions(host) == [("blocked", "unattended"), ("passed", "builds")]


def test_cron_mode_approve_waives_the_gate_for_cron_alone(switchyard):
    host = switchyard(["approvals"], ON, config={"approvals": {"cron_mode": "approve"}})
    assert gate(host, "git push", "cron") is None
    assert gate(host, "git push", "api_server")["action"] == "block"
    assert decisions(host)[0] == ("waived", "unattended_approve")


def test_a_subagent_in_a_chat_reaches_its_parents_user(switchyard, monkeypatch):
    monkeypatch.setitem(approval._gateway_notify_cbs, approval.get_current_session_key(), print)
    assert gate(switchyard(["approvals"], ON), "git push", "subagent")["action"] == "approve"


@pytest.mark.usefixtures("in_chat")
def test_shadow_records_what_it_would_have_asked_and_changes_nothing(switchyard):
    host = switchyard(["approvals"], {**ON, "features": {"approvals": "shadow"}})
    assert gate(host, "git push") is None
    assert gate(host, FLAGGED_BY_HERMES) is None
    assert decisions(host)[0] == ("asked", "publishes")


def test_only_an_unknown_call_costs_a_request(switchyard, jev):
    jev.answers = CALM
    host = switchyard(["approvals"], ON, jev=jev)
    host.prepare()
    assert [bool(gate(host, c)) for c in ("ls", "npm test", "git push", "frobnicate it")] == [False, False, True, False]
    assert [request["state"] for request in jev.requests] == [{"command": "frobnicate it"}]


def test_jev_can_add_a_prompt(switchyard, jev):
    jev.answers = {**CALM, "destructive": 0.9}
    host = switchyard(["approvals"], ON, jev=jev)
    host.prepare()
    assert gate(host, "frobnicate it")["message"].startswith("This probably will delete")


@pytest.mark.parametrize("fault", [500, "hang", "nonsense"])
def test_a_failed_risk_check_asks(switchyard, jev, fault):
    jev.fault = fault
    host = switchyard(["approvals"], {**ON, "approval_deadline_seconds": 0.2}, jev=jev)
    assert gate(host, "frobnicate it")["action"] == "approve"


@pytest.mark.parametrize(
    "rest", ["a " * 2001, "ghp_" + secrets.token_hex(18), "-k paperlantern"], ids=["long", "secret", "unnamed secret"]
)
def test_a_command_that_cannot_be_sent_whole_is_not_sent_and_asks(switchyard, jev, rest):
    host = switchyard(["approvals"], ON, jev=jev)
    assert gate(host, f"frobnicate {rest}")["action"] == "approve"
    assert jev.requests == []


def test_without_hosting_an_unknown_call_passes(switchyard, jev):
    host = switchyard(["approvals"], {**ON, "public_or_sanitized_data_ack": False}, jev=jev)
    assert gate(host, "frobnicate it") is None
    assert jev.requests == []


def test_own_rules_are_read_as_hermes_config_set_stores_them(switchyard):
    host = switchyard(["approvals"], {**ON, "approval_consequential_commands": "frobnicate it, make test"})
    assert "on your list" in gate(host, "make test")["message"]
