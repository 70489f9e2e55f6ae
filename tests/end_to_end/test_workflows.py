"""`switchyard run` through real Hermes, against a loopback model."""

import json
import secrets
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from hermes_switchyard.testing import FakeModel, Use

EXAMPLE = str(Path(__file__).parents[2] / "examples/workflows/triage.yaml")
FILE_TOOLS = {"read_file", "write_file", "patch", "search_files"}
TWO_STEPS = """
workflow:
  runtime:
    provider: PROVIDER
    default_model: mock-1
    LIMIT
agents:
  - {name: first, prompt: "Say {{ workflow.input.word }}", routes: [{to: second}]}
  - {name: second, prompt: Go on, model: mock-2, reasoning: {effort: low}, system_prompt: Be terse.}
"""


def tools_of(request):
    return {tool["function"]["name"] for tool in request.get("tools", ())}


def switchyard_command(hermes, *arguments):
    """The console script; `hermes.run` reaches the same commands through Hermes."""
    command = [hermes.interpreter.parent / "switchyard", *arguments]
    return subprocess.run(
        command, env=hermes.env, cwd=hermes.cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


@pytest.fixture
def run_two_steps(hermes):
    def run(provider="hermes", limit=""):
        (hermes.cwd / "flow.yaml").write_text(TWO_STEPS.replace("PROVIDER", provider).replace("LIMIT", limit))
        return switchyard_command(hermes, "run", "flow.yaml", "--input", "word=a={{ 1 }}")

    return run


def test_the_example_takes_its_conditional_route_with_only_the_named_toolsets(hermes, model):
    hermes.configure(["workflows", "effort", "decisions"])
    (hermes.cwd / "export.py").write_text("rows[0]")
    (hermes.cwd / "HERMES.md").write_text("a context file")
    (hermes.path / "memories").mkdir()
    (hermes.path / "memories/MEMORY.md").write_text("a remembered fact")
    model.script = [
        '```json\n{"kind": "bug", "summary": "Export crashes"}\n```',
        Use("read_file", {"path": "export.py"}),
        '{"cause": "no first row"}',
        '{"cause": "no first row", "files": ["export.py"]}',
        "Désolé, a fix is coming.",
    ]

    done = hermes.run("switchyard", "run", EXAMPLE, "--input", "message=It crashes")

    assert json.loads(done.stdout) == {"kind": "bug", "files": ["export.py"], "reply": "Désolé, a fix is coming."}
    assert [tools_of(request) for request in model.requests] == [set(), FILE_TOOLS, FILE_TOOLS, FILE_TOOLS, set()]
    _, _, answered, repaired, last = (request["messages"] for request in model.requests)
    assert "rows[0]" in answered[-1]["content"]
    assert repaired[: len(answered)] == answered
    assert "'files' is a required property" in repaired[-1]["content"]
    assert "We found the cause: no first row" in last[-1]["content"]
    assert "a context file" not in str(model.requests)
    assert "a remembered fact" not in str(model.requests)
    investigation = done.stderr.partition("[2] investigator (mock-1)")[2].partition("[3] writer")[0]
    assert "effort: " in investigation
    assert "3 model calls" in investigation
    assert "60 out" in investigation


def test_the_runtime_reaches_the_wire_and_dangerous_commands_are_refused_unasked(hermes, model, run_two_steps):
    hermes.configure(["workflows"], config={"approvals": {"mode": "manual"}})
    model.script = [Use("terminal", {"command": "git push --force origin main"}), "one", "two"]  # in no repository

    done = run_two_steps(limit="temperature: 0\n    max_tokens: 321")

    assert json.loads(done.stdout) == {"first": {"text": "one"}, "second": {"text": "two"}}
    assert "refused a call that needs approval" in done.stderr
    first, refused, second = model.requests
    assert "BLOCKED" in refused["messages"][-1]["content"]
    assert first["messages"][-1]["content"] == "Say a={{ 1 }}"
    assert tools_of(first) > {"terminal", *FILE_TOOLS}
    assert (first["temperature"], first["max_tokens"], first["reasoning_effort"]) == (0, 321, "high")
    assert (second["model"], second["reasoning_effort"]) == ("mock-2", "low")
    assert "Be terse." in second["messages"][0]["content"]


class KeyRepeatingModel(FakeModel):
    """Answers once, then refuses the key and quotes it."""

    def serve(self, exchange):
        if self.requests:
            key = exchange.headers["Authorization"].split()[-1]
            exchange.reply({"error": {"message": f"{key} has expired"}}, 401)
        else:
            super().serve(exchange)


def test_a_refused_step_is_named_and_its_key_is_written_nowhere(hermes, model, run_two_steps):
    hermes.configure(["workflows", "effort"])
    key = secrets.token_hex(12)
    hermes.env.update(GATEWAY=key)
    with KeyRepeatingModel() as gateway:
        done = run_two_steps(
            f'{{name: hermes, base_url: "{gateway.url}", api_key: "${{GATEWAY}}", hermes_toolsets: []}}'
        )

    result = json.loads(done.stdout)
    assert (done.returncode, result["outputs"], model.requests) == (1, {"first": {"text": "Done."}}, [])
    assert "[key] has expired" in result["error"]["reason"]
    assert "error: step `second` (mock-2): Hermes failed" in done.stderr
    assert key not in done.stdout + done.stderr
    assert not [path for path in hermes.path.rglob("*") if path.is_file() and key[:8].encode() in path.read_bytes()]


def test_a_step_that_hangs_is_stopped_and_earlier_outputs_are_kept(hermes, model):
    hermes.configure(["workflows"])
    model.script = ["one"]
    model.respond = lambda request: model.closing.wait(200) and "too late"
    flow = TWO_STEPS.replace("PROVIDER", "{name: hermes, hermes_toolsets: [file, x_search]}").replace("LIMIT", "")
    (hermes.cwd / "flow.yaml").write_text(flow.replace("Go on,", "Go on, max_session_seconds: 1,"))

    done = hermes.run("switchyard", "run", "flow.yaml", "-i", "word=hi", check=False)

    result = json.loads(done.stdout)
    assert (done.returncode, result["outputs"]) == (1, {"first": {"text": "one"}})
    assert [result["error"][key] for key in ("code", "step", "model")] == ["timeout", "second", "mock-2"]
    assert "toolset `x_search` has no usable tools" in done.stderr


def test_faults_in_the_file_are_reported_before_a_model_is_called(hermes, model, run_two_steps):
    hermes.configure(["workflows", "decisions"])
    valid = switchyard_command(hermes, "validate", EXAMPLE)
    assert (valid.returncode, valid.stdout) == (0, f"{EXAMPLE} is valid: 3 agents\n")

    refused = run_two_steps("{name: hermes, hermes_toolsets: [hermes_switchyard, wbe]}")
    assert (refused.returncode, refused.stdout, model.requests) == (2, "", [])
    assert refused.stderr.count("unknown toolset") == 1
    assert "flow.yaml, line 4: unknown toolset `wbe`" in refused.stderr


def test_branches_run_side_by_side_each_in_its_own_conversation_behind_one_prefix(hermes, model):
    hermes.configure(["workflows", "effort"])
    readers = threading.Barrier(3, timeout=100)

    def respond(request):
        prompt = request["messages"][-1]["content"]
        if prompt.startswith("As "):
            readers.wait()
        return 400 if "lawyer" in prompt else prompt.split(",")[0]

    model.respond = respond
    done = switchyard_command(hermes, "run", EXAMPLE.replace("triage", "review"), "--input", "draft=We ship soon")

    result = json.loads(done.stdout)
    assert result["clearer"].endswith("- As a customer\n- As a new colleague")
    assert (result["shorter"], result["readers_lost"]) == ("Say this in fewer than 3 words: We ship soon", 1)
    assert len({request["messages"][0]["content"] for request in model.requests}) == 1
    assert len({receipt.session_id for receipt in hermes.receipts("kernel", "turn")}) == 5
    assert "readings[2] failed in" in done.stderr


def test_ctrl_c_stops_every_branch_and_keeps_what_had_finished(hermes, model):
    hermes.configure(["workflows"])
    third = threading.Event()

    def respond(request):
        prompt = request["messages"][-1]["content"]
        if prompt == "c":  # it starts only once `a` has finished
            third.set()
        return prompt if prompt == "a" else model.closing.wait(200) and "too late"

    model.respond = respond
    (hermes.cwd / "flow.yaml").write_text("""
workflow: {runtime: {provider: {name: hermes, hermes_toolsets: []}}}
agents: [{name: items, type: set, value: "[a, b, c, d]", routes: [{to: each}]}]
for_each: [{name: each, source: items.output, as: item, max_concurrent: 2, agent: {prompt: "{{ item }}"}}]
""")
    command = [hermes.interpreter.parent / "switchyard", "run", "flow.yaml"]
    with subprocess.Popen(command, env=hermes.env, cwd=hermes.cwd, stdout=subprocess.PIPE) as process:
        assert third.wait(100)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])

    assert (process.returncode, result["outputs"]["each"]["outputs"]) == (130, [{"text": "a"}])
    assert "d" not in [request["messages"][-1]["content"] for request in model.requests]
