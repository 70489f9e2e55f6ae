"""A real gateway process on loopback, with default features, a failing Jev and a restart."""

import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise

import httpx

from hermes_switchyard import Route
from hermes_switchyard.prompt import Prompt

KEY = "a-key-for-this-test-only-0123456789"
CHATS = ["ann", "bob", "cyd"]


@contextmanager
def gateway(hermes):
    """Gives a function that says something in a chat."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = {"ENABLED": "true", "HOST": "127.0.0.1", "PORT": str(port), "KEY": KEY}
    env = hermes.env | {f"API_SERVER_{name}": value for name, value in server.items()}
    command = [hermes.interpreter.parent / "hermes", "gateway", "run"]
    options = {"base_url": f"http://127.0.0.1:{port}", "headers": {"Authorization": f"Bearer {KEY}"}}
    with (
        subprocess.Popen(command, env=env, cwd=hermes.cwd, stdin=subprocess.DEVNULL) as process,
        httpx.Client(**options, timeout=120, trust_env=False) as client,
    ):

        def say(chat, text):
            body = {"messages": [{"role": "user", "content": text}]}
            reply = client.post("/v1/chat/completions", json=body, headers={"X-Hermes-Session-Id": chat})
            return reply.json()["choices"][0]["message"]["content"]

        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    client.get("/health")
                    break
                time.sleep(0.2)
            yield say
        finally:
            process.terminate()
            process.wait(60)
    assert process.returncode >= 0  # Hermes's own code for having been told to stop, and no signal of ours


def test_chats_stay_steady_and_apart_across_a_restart_while_jev_fails(hermes, provider, jev):
    strict = provider("anthropic")
    jev.fault = 500
    hermes.configure(jev=jev)
    hermes.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms", "Merge PDF files with qpdf.")

    for round_ in ("find the race condition", "look at the notes"):
        with gateway(hermes) as say, ThreadPoolExecutor(len(CHATS)) as pool:
            replies = pool.map(say, CHATS, [f"{chat}: {round_}" for chat in CHATS])
            assert list(replies) == ["Done."] * len(CHATS)

    sent = [Prompt.read(call.body, Route(api_mode="anthropic_messages")) for call in strict.calls]
    for chat in CHATS:
        own = [prompt for prompt in sent if prompt.of_kind("user")[0].text.startswith(chat)]
        assert [prompt.steps for prompt in own] == [0, 1]
        for earlier, later in pairwise(own):
            assert later.first_difference(earlier) == len(earlier.blocks)
    assert len(hermes.receipts("prefix", "before_request")) >= len(CHATS)
    assert [receipt for receipt in hermes.receipts() if receipt.reason == "feature_raised"] == []
