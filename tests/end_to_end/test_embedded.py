"""Switchyard as a guest in a workflow engine that embeds Hermes, with every feature and opt-in on."""

import gc
import json

from hermes_switchyard.testing import Hermes, Use

# Conductor's call shape: a new agent for each step, on a pool thread, with no platform, under a home override.
ENGINE = """
from concurrent.futures import ThreadPoolExecutor
from hermes_constants import reset_hermes_home_override, set_hermes_home_override
from hermes_switchyard.runtime.profiles import Profiles

home, report, steps = json.load(sys.stdin)
noise = []
sys.addaudithook(lambda event, args: event == "builtins.input" and noise.append("prompted"))

def run(step):
    token = set_hermes_home_override(home)
    try:
        agent = new_agent(
            model=step["model"], reasoning_config={"effort": step["effort"]}, enabled_toolsets=step["toolsets"],
            stream_delta_callback=lambda text: streamed.append(text or ""), skip_memory=True, skip_context_files=True,
        )
        streamed = []
        return [agent.run_conversation(step["prompt"])["final_response"], "".join(streamed).strip()]
    finally:
        reset_hermes_home_override(token)

with open(report + ".printed", "w") as sys.stdout:
    sys.stderr = sys.stdout
    token = set_hermes_home_override(home)
    assert Profiles().serving().kit("workflows").await_warm_up(100)  # as in an engine that has been up a while
    reset_hermes_home_override(token)
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(run, steps))
sys.stdout = sys.stderr = sys.__stderr__
json.dump({"replies": replies, "noise": noise}, open(report, "w"))
"""
SCHEMA = json.dumps(
    {"plan": {"type": "string", "description": "Kubernetes cluster migration design, with a proof of each rollout"}},
    indent=2,
)
FORMAT = f"\n\n**IMPORTANT: You MUST respond with a JSON object matching this schema:**\n```json\n{SCHEMA}\n```\n"
FORMAT += "Return ONLY the JSON object, no other text."
EASY = "Say hello"
HARD = "Find the race that deadlocks our scheduler under load, prove it, and redesign the locking"
SKILLED = "Merge these two PDF files and fill in the PDF form"


def test_steps_get_exact_replies_capped_effort_and_no_noise(hermes, model, tmp_path):
    (tmp_path / "profile").mkdir()
    profile = Hermes(tmp_path / "profile", model)
    for home in (hermes, profile):
        home.configure_everything({"evidence_finder_root": str(hermes.cwd)})
    profile.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms", "PDF-STEPS")
    profile.add_skill("kubernetes", "Design a Kubernetes cluster migration and its rollout", "CLUSTER-STEPS")

    def step(prompt, reply, effort="high", toolsets=()):
        return {"prompt": prompt, "reply": reply, "effort": effort, "toolsets": list(toolsets)}

    steps = {
        "easy": step(EASY, "Hello, naïve world"),
        "easy-typed": step(EASY + FORMAT, '{"plan": "none"}'),
        "hard": step(HARD, "line one\n\nline two"),
        "hard-capped": step(HARD + FORMAT, '```json\n{"plan": "lock less"}\n```', effort="low"),
        "skilled": step(SKILLED, "Merged", toolsets=["skills"]),
        "skilled-typed": step(SKILLED + FORMAT, '{"plan": "merged"}', toolsets=["skills"]),
        "risky": step("Publish the branch", "Not allowed", toolsets=["terminal"]),
    }

    def respond(request):
        if request["model"] == "risky" and request["messages"][-1]["role"] == "user":
            return Use("terminal", {"command": "git push --force origin main"})  # outside any repository
        return steps[request["model"]]["reply"]

    model.respond = respond
    report = tmp_path / "report"
    listed = [{"model": name, **spec} for name, spec in steps.items()]

    hermes.python(ENGINE, json.dumps([str(profile.path), str(report), listed]))

    assert json.loads(report.read_text()) == {"replies": [[spec["reply"]] * 2 for spec in steps.values()], "noise": []}
    assert report.with_suffix(".printed").read_text() == ""
    assert [receipt.outcome for receipt in profile.receipts("approvals")] == ["blocked"]

    first = {request["model"]: request for request in reversed(model.requests)}
    effort = {name: request["reasoning_effort"] for name, request in first.items()}
    assert effort["easy-typed"] == effort["easy"] != "high"
    assert (effort["hard"], effort["hard-capped"]) == ("high", "low")
    added = {name: first[name]["messages"][-1]["content"].removeprefix(spec["prompt"]) for name, spec in steps.items()}
    assert "PDF-STEPS" in added["skilled"]
    assert added["skilled-typed"] == added["skilled"]
    assert added["easy-typed"] == added["easy"] == ""
    assert "tools" not in first["easy"]

    assert len(profile.receipts("kernel", "turn")) >= len(steps)
    assert not hermes.receipts("kernel", "turn")


def test_state_stops_growing_over_a_thousand_steps_that_never_sign_off(switchyard, tmp_path):
    host = switchyard(None)
    host.configure_everything({"evidence_finder_root": str(tmp_path)})
    host.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms")
    host.prepare()

    def objects_after(steps):
        for number in steps:
            turn = host.turn(f"Merge PDF {number}{FORMAT}", session=f"step-{number}")
            turn.request()
            turn.before_tool("terminal", {"command": f"ls {number}"})
            turn.after_tool("terminal", {"command": f"ls {number}"}, {"output": f"no {number}", "exit_code": 1})
            if number % 2:  # the rest die on a provider error
                turn.finish("{}")
        host.histories.clear()
        host.profile.writer.flush(20)
        gc.collect()
        return len(gc.get_objects())

    settled = objects_after(range(700))

    assert objects_after(range(700, 1000)) - settled < 300  # less than one object a step
    assert len(host.receipts("kernel", "turn")) >= 1000
