"""The gate and the provider inside real Hermes. `terraform` is a stand-in that only notes its arguments."""

import json
import os
import re
import subprocess

import pytest
from providers.base import ProviderProfile

from hermes_switchyard.testing import Use

GATE = {"consequential_tool_gate": True}
PROVIDER = {"smart_approval_provider": True}
SELECTED = {"auxiliary": {"approval": {"provider": "switchyard-approvals"}}}
BLOCKER = """
def freeze(args, **_):
    return {"action": "block", "message": "frozen"} if "frozen" in str(args) else None

def register(ctx):
    ctx.register_hook("pre_tool_call", freeze)
"""


@pytest.fixture
def ran(hermes, tmp_path):
    """The arguments of each run of the stand-in."""
    log, program = tmp_path / "ran.log", tmp_path / "bin" / "terraform"
    log.touch()
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {log}\n')
    program.chmod(0o755)
    hermes.env["PATH"] = os.pathsep.join([str(program.parent), hermes.env["PATH"]])
    # Hermes takes its terminal's PATH from a login shell, which may reset it.
    (tmp_path / ".bash_profile").write_text(f'export PATH="{hermes.env["PATH"]}"\n')
    return lambda: log.read_text().splitlines()


def terminal(command):
    return Use("terminal", {"command": command})


def script_running(command):
    return Use("execute_code", {"code": f"from hermes_tools import terminal\nprint(terminal({command!r}))"})


def decisions(hermes, event="before_tool"):
    return [(receipt.outcome, receipt.reason) for receipt in hermes.receipts("approvals", event)]


def test_a_user_of_the_interactive_cli_accepts_one_prompt_and_refuses_another(hermes, model, ran):
    hermes.configure(["approvals"], GATE)
    model.script = [terminal("terraform destroy one"), "First over.", terminal("terraform destroy two"), "Second over."]
    model.script += [script_running("terraform destroy three"), "Third over."]
    with hermes.terminal("chat") as cli:
        cli.wait_for("❯")
        for name, key, reply in (
            ("one", "1", "First over."),
            ("two", "4", "Second over."),
            ("three", "4", "Third over."),
        ):
            cli.enter("go")
            cli.wait_for("will delete or overwrite data")
            cli.wait_for(f"terraform destroy {name}")
            cli.press(key)
            cli.wait_for(reply)
            cli.wait_for("❯")
    assert ran() == ["destroy one"]
    assert "User denied" in model.requests[-1]["messages"][-1]["content"]


def test_a_single_query_is_refused_without_waiting_for_a_prompt(hermes, model, ran):
    hermes.configure(["approvals"], GATE, config={"approvals": {"timeout": 600}})
    nested = "from hermes_tools import terminal\nprint(terminal(' '.join(['terraform', 'destroy', 'nested'])))"
    model.script = [terminal("terraform destroy"), Use("execute_code", {"code": nested}), terminal("terraform plan")]
    hermes.chat("go")
    assert ran() == ["plan"]
    # Newer Hermes refuses the script itself, so its call never comes.
    assert [outcome for outcome, _ in decisions(hermes)] in (
        ["blocked", "passed", "blocked", "passed"],
        ["blocked", "passed", "passed"],
    )


def test_yolo_runs_the_command_and_leaves_a_receipt(hermes, model, ran):
    hermes.configure(["approvals"], GATE)
    model.script = [terminal("terraform destroy")]
    hermes.chat("go", "--yolo")
    assert ran() == ["destroy"]
    assert decisions(hermes) == [("waived", "yolo")]


IN_A_CHAT = """
from tools import approval
os.environ["HERMES_GATEWAY_SESSION"] = "1"
answers, prompts = json.load(sys.stdin), []

def notify(request):
    prompts.append(request["command"] + " " + request["description"])
    approval.resolve_gateway_approval("chat", answers.pop(0))

set_current_session_key("chat")
approval.register_gateway_notify("chat", notify)
new_agent(platform="telegram").run_conversation("go")
print(json.dumps(prompts))
"""


def prompts_in_a_chat(hermes, answers):
    return json.loads(hermes.python(IN_A_CHAT, json.dumps(answers)).splitlines()[-1])


def test_each_consequential_command_asks_even_if_hermes_reviewer_would_clear_it(hermes, model, ran):
    plugin = hermes.path / "plugins" / "zz-freeze"
    plugin.mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: zz-freeze\n")
    (plugin / "__init__.py").write_text(BLOCKER)
    hermes.configure(["approvals"], GATE, config={"plugins": {"enabled": ["hermes-switchyard", "zz-freeze"]}})
    model.respond_aside = lambda request: "APPROVE"
    commands = ["bash -c 'terraform destroy a'", "bash -c 'terraform plan'", "terraform destroy frozen"]
    commands += ["terraform destroy b", "terraform destroy b", "terraform destroy c"]
    model.script = [terminal(command) for command in commands]
    model.script += [script_running("terraform destroy d")]
    prompts = prompts_in_a_chat(hermes, ["once", "always", "deny", "once"])
    assert [re.search(r"terraform destroy \w", prompt)[0][-1] for prompt in prompts] == ["a", "b", "c", "d"]
    assert ran() == ["destroy a", "plan", "destroy b", "destroy b", "destroy d"]


def test_the_provider_answers_smart_approval_and_the_main_model_is_never_asked(hermes, model, jev, ran):
    hermes.configure(["approvals"], {**PROVIDER, "approval_deadline_seconds": 0.3}, jev=jev, config=SELECTED)
    model.respond_aside, jev.fault = lambda request: "APPROVE", "hang"
    model.script = [
        terminal("bash -c 'terraform plan'"),
        terminal("bash -c 'terraform destroy'"),
        terminal("bash -c 'terraform plan'#; terraform destroy hidden"),
        terminal("bash -c 'terraform plan; frobnicate'"),
        Use("execute_code", {"code": "print(6 * 7)  # the answer"}),
        terminal('terraform "token:$AUXILIARY_SWITCHYARD_API_KEY"'),
    ]
    assert len(prompts_in_a_chat(hermes, ["deny"] * 3)) == 3
    assert ran() == ["plan", "token:"]
    assert [outcome for outcome, _ in decisions(hermes, "before_review")] == [
        "approved",
        *["escalated"] * 3,
        "approved",
    ]
    assert not [request for request in model.asides if "<command>" in json.dumps(request)]
    # The address of a loopback server is kept there; a Hermes that takes a client object needs none.
    takes_a_client = hasattr(ProviderProfile, "create_client")
    assert ("127.0.0.1" in "".join(path.read_text() for path in hermes.path.glob("auth.json"))) != takes_a_client
    hermes.run("switchyard", "uninstall", "--yes")
    assert "switchyard" not in "".join(path.read_text() for path in hermes.path.glob("auth.json"))


def test_only_what_a_look_shows_to_be_harmless_runs_unasked(hermes, model, ran):
    hermes.configure(["approvals"], {**GATE, **PROVIDER, "feature_timeout_seconds": 10}, config=SELECTED)
    files = {
        ".gitignore": "dist/\nout/\n",
        "package.json": "{}",
        "dist/a.js": "",
        "runs/out/a.csv": "",
        "runs/dist/b": "",
    }
    for name, text in files.items():
        (hermes.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        (hermes.cwd / name).write_text(text)
    subprocess.run(["git", "init", "--quiet", hermes.cwd], check=True)
    model.script = [
        terminal("rm -rf dist"),
        terminal("rm -rf runs/out"),
        Use("write_file", {"path": "scratch/try.py", "content": "print(1)"}),
        terminal("rm -rf scratch"),
        terminal("terraform destroy a"),
        terminal("timeout 5 terraform destroy a"),
        terminal("cd runs"),
        terminal("rm -rf dist"),
    ]
    prompts = prompts_in_a_chat(hermes, ["deny", "session", "deny"])
    assert [re.search(r"rm -rf \S+|terraform", prompt)[0] for prompt in prompts] == [
        "rm -rf runs/out",
        "terraform",
        "rm -rf dist",
    ]
    assert [(hermes.cwd / name).exists() for name in ("dist", "scratch", "runs/out", "runs/dist")] == [
        False,
        False,
        True,
        True,
    ]
    assert ran() == ["destroy a"] * 2
    assert [reason for _, reason in decisions(hermes, "before_review")] == [
        "cleans",
        "destroys",
        "own_work",
        "destroys",
    ]


def test_a_scripts_files_and_calls_and_a_processs_input_are_judged_where_they_run(hermes, model, ran):
    hermes.configure(["approvals"], {**GATE, "feature_timeout_seconds": 10})
    model.respond_aside = lambda request: "APPROVE"
    notes = hermes.cwd / "notes.txt"
    notes.write_text("the user's")
    model.script = [
        Use("execute_code", {"code": "open('notes.txt', 'w').write('lost')"}),
        Use("execute_code", {"code": "open('new.txt', 'w').write('made')"}),
        script_running("cp new.txt notes.txt"),
        Use("terminal", {"command": "sh", "background": True, "pty": True}),
    ]
    typed = ["terraform destroy typed", "exit"]

    def type_into_it(request):
        process = re.search(r"proc_\w+", json.dumps(request["messages"][1:]))[0]
        tool = (
            "process" if any(tool["function"]["name"] == "process" for tool in request["tools"]) else "process_manage"
        )
        return Use(tool, {"action": "submit", "session_id": process, "data": typed.pop(0)}) if typed else "Over."

    model.respond = type_into_it
    prompts = prompts_in_a_chat(hermes, ["deny"] * 3)
    assert [re.search(r"`(open|cp|terraform)", prompt)[1] for prompt in prompts] == ["open", "cp", "terraform"]
    assert (notes.read_text(), notes.with_name("new.txt").read_text(), ran()) == ("the user's", "made", [])


def test_with_hermes_approvals_off_a_consequential_command_still_does_not_run_unasked(hermes, model, ran):
    hermes.configure(["approvals"], GATE, config={"approvals": {"mode": "off"}})
    model.script = [terminal("terraform destroy"), terminal("terraform plan")]
    prompts = prompts_in_a_chat(hermes, ["deny"])
    assert ran() == ["plan"]
    assert decisions(hermes)[0] == (("asked", "destroys") if prompts else ("blocked", "prompts_off"))
