"""What a feature adds reaches the model on this Hermes, or its receipt says that it did not."""

import json

from hermes_switchyard.testing import Use

_PROBE = """
from types import SimpleNamespace
from hermes_cli.plugins import discover_plugins
from hermes_switchyard import AddContext, Decision, Replace, hookimpl
from hermes_switchyard.runtime.profiles import Profiles

seen = []
note = lambda turn: turn.how_to_call("jev_stats")
probe = SimpleNamespace(
    decide_turn=hookimpl(lambda turn: Decision("added", "always", AddContext(f"NOTE on {turn.request}"))),
    after_tool=hookimpl(lambda result: seen.append(result.data.get("output"))),
    edit_tool_result=hookimpl(lambda result: Decision("cut", "always", Replace(note(result.call.turn)))),
)
discover_plugins()
Profiles.of_plugin.extra_features = {"probe": probe}
profile = Profiles.of_plugin.serving()
profile.configuration = Profiles.of_plugin._configure(profile.configuration.raw)

new_agent().run_conversation("a command")
new_agent().run_conversation("a second message", conversation_history=[{"role": "user", "content": "hi"}])
image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
new_agent().run_conversation([{"type": "text", "text": "an image"}, image])
print(json.dumps(seen))
"""


def test_receipts_and_notes_agree_with_what_the_model_got(hermes, model):
    hermes.configure(["decisions"], config={"model": {"supports_vision": True}})
    model.script = [Use("terminal", {"command": "echo whole"})]

    seen = json.loads(hermes.python(_PROBE).splitlines()[-1])

    first, after_tool, merged, with_image = model.requests
    assert seen == ["whole"]
    direct = any(tool["function"]["name"] == "jev_stats" for tool in first["tools"])
    assert after_tool["messages"][-1]["content"] == ("jev_stats" if direct else 'tool_call with name "jev_stats"')
    arrived = ["NOTE on" in json.dumps(request["messages"]) for request in (first, merged, with_image)]
    reasons = [receipt.reason for receipt in hermes.receipts("probe", "decide_turn")]
    assert reasons == [
        "always",
        "always" if arrived[1] else "message_merged",
        "always" if arrived[2] else "message_has_images",
    ]
    assert arrived in ([True, False, False], [True, True, True])
