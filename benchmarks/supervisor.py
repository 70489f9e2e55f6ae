"""What the supervisor's tool hooks add to a tool call, through Hermes's real hook dispatch.

    uv run python benchmarks/supervisor.py

Each call fires the three tool hooks. One result in ten is a failure. Jev is a loopback stand-in that never answers.
"""

import json
import statistics
import tempfile
from pathlib import Path

from common import percentile

from hermes_switchyard.testing import FakeJev, FakeModel, Hermes

ON_DEVICE = dict.fromkeys(("loop_breaker", "cross_tool_stuck_detection", "verify_completion"), True)
SIZES = {"ordinary (2 KB)": (2_000, 1_000), "large (100 KB)": (100_000, 200)}
CALLS_A_TURN = 50
PROBE = """
import time
from hermes_cli.plugins import invoke_hook

def tool_call(number, size, ids):
    lines = (f"src/part{number}.py:{line}: total = price * count".ljust(49) for line in range(size // 50))
    text = "\\n".join(lines)
    if number % 2:
        name, args, result = "read_file", {"path": f"part{number}.py"}, {"content": text}
    else:
        name, args = "terminal", {"command": f"python part{number}.py"}
        result = {"output": text, "exit_code": int(number % 10 == 0)}
    call = dict(tool_name=name, args=args, tool_call_id=str(number), **ids)
    outcome = dict(result=json.dumps(result), status="ok")
    started, cpu = time.perf_counter(), time.process_time()
    invoke_hook("pre_tool_call", **call)
    invoke_hook("post_tool_call", **call, **outcome)
    invoke_hook("transform_tool_result", **call, **outcome)
    return (time.perf_counter() - started) * 1000, (time.process_time() - cpu) * 1000

def run(size, calls):
    for number in range(calls):
        if number % calls_a_turn == 0:
            ids = dict(session_id="s", task_id="t", turn_id=f"{size}:{number}")
            invoke_hook("pre_llm_call", user_message="fix the build", conversation_history=[], platform="", **ids)
        yield tool_call(number, size, ids)

sizes, calls_a_turn = json.load(sys.stdin)
new_agent()
time.sleep(1)
print(json.dumps({name: list(run(*shape)) for name, shape in sizes.items()}))
"""


def main():
    with tempfile.TemporaryDirectory() as folder, FakeModel() as model, FakeJev() as jev:
        jev.fault = "hang"
        hermes = Hermes(Path(folder), model)
        arms = {
            "no feature": ([], {}, None),
            "on the device": (["supervisor"], ON_DEVICE, None),
            "all on, Jev hanging": (["supervisor"], {**ON_DEVICE, "background_supervision": True}, jev),
        }
        print("| Arm | Result | Median ms | 95th percentile ms | Median CPU ms |\n|---|---|---|---|---|")
        for arm, (features, settings, server) in arms.items():
            hermes.configure(features, settings, jev=server)
            output = hermes.python(PROBE, json.dumps([SIZES, CALLS_A_TURN]))
            for size, calls in json.loads(output.splitlines()[-1]).items():
                wall, cpu = zip(*calls, strict=True)
                figures = (statistics.median(wall), percentile(wall, 95), statistics.median(cpu))
                print(f"| {arm} | {size} |", *(f"{figure:.2f} |" for figure in figures))
        print(f"\nRequests left hanging: {len(jev.requests)}")


if __name__ == "__main__":
    main()
