"""Real Hermes in a subprocess, with a scratch home, a loopback model and no way to any other host."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from .home import Home
from .model_server import FakeModel
from .provider import FakeProvider
from .terminal import Terminal

_LOOPBACK_ONLY = """
import sys

def refuse_other_hosts(event, args):
    host = args[0] if event == "socket.getaddrinfo" else args[1][0] if event == "socket.connect" else None
    if event == "socket.connect" and not isinstance(args[1], tuple):
        return
    if host not in (None, "127.0.0.1", "::1", "localhost", b"127.0.0.1"):
        raise OSError(f"tests stay on loopback, not {host}")

sys.addaudithook(refuse_other_hosts)
"""
_PRELUDE = """
import json, os, sys
from run_agent import AIAgent
try:
    from tools.approval_context import set_current_session_key
except ImportError:
    from tools.approval import set_current_session_key

def new_agent(**options):
    return AIAgent(**{{
        **{route!r}, "quiet_mode": True, "reasoning_config": {{"enabled": True, "effort": "high"}}, **options,
    }})

def wait(seconds):
    import urllib.request
    from hermes_switchyard.contract.clock import recorded_time
    with urllib.request.urlopen({origin!r} + "/wait", json.dumps(seconds).encode()) as answer:
        recorded_time.set(json.load(answer))

if {waited!r}:
    wait(0)
"""
_CONVERSE = """
messages, options = json.load(sys.stdin)
agent, history, replies = new_agent(**options), None, []
for message in messages:
    if isinstance(message, (int, float)):
        wait(message)
        continue
    result = agent.run_conversation(message, conversation_history=history)
    history = result["messages"]
    replies.append(result["final_response"])
print(json.dumps(replies))
"""


class Hermes(Home):
    """Call `configure` first. `python` is the interpreter that Hermes is installed in."""

    def __init__(self, folder: Path, model: FakeModel, python: Path = Path(sys.executable)) -> None:
        super().__init__(folder / "hermes-home")
        self.model: FakeModel | FakeProvider = model
        self._route = {"provider": "custom", "model": "mock-1", "base_url": model.url, "api_key": "mock"}
        self.interpreter = python
        self.cwd = folder / "work"
        self.base_config = {
            "model": {
                "provider": "custom",
                "default": "mock-1",
                "base_url": model.url,
                "api_key": "mock",
                "context_length": 200_000,
            },
            "agent": {"reasoning_effort": "high"},
            "model_catalog": {"enabled": False},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "updates": {"check": False},
            "auth": {"adopt_external_logins": False},  # or Hermes borrows other programs' logins
            "telemetry": {"shared_metrics": {"enabled": False, "send": False, "offer_version": 2}},
        }
        self.env = {
            "HOME": str(folder),
            "HERMES_HOME": str(self.path),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")),
            "PATH": os.pathsep.join([str(python.parent), os.environ["PATH"]]),
            "PYTHONPATH": str(folder / "guard"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        # Hermes fetches from the internet unless its caches are fresh.
        release = next((found.version for found in distributions(name="hermes-agent")), None)
        update_check = {"ts": 9_999_999_999, "behind": 0, "rev": None, "ver": release}
        files = {
            self.path / ".update_check": json.dumps(update_check),
            self.path / "models_dev_cache.json": json.dumps({"mock": {"models": {}}}),
            self.path / "cache" / "openrouter_model_metadata.json": json.dumps({"mock-1": {"context_length": 200_000}}),
            folder / "guard" / "sitecustomize.py": _LOOPBACK_ONLY,
        }
        self.cwd.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def talk_to(self, provider: FakeProvider) -> None:
        """Use this provider, in its wire format. Call it before `configure`."""
        self.model = provider
        address = {"base_url": provider.url, "api_mode": provider.api_mode}
        self._route |= {**address, "model": provider.model}
        self.base_config["model"] |= {**address, "default": provider.model}
        abilities = {"context_length": 200_000, "prompt_caching": provider.marked}
        self.base_config["custom_providers"] = [{"name": "strict", **address, "models": {provider.model: abilities}}]

    def run(self, *arguments: str, check: bool = True, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """The `hermes` command."""
        return self._run([str(self.interpreter.parent / "hermes"), *arguments], check, stdin)

    def chat(self, message: str, *arguments: str) -> str:
        """One turn of `hermes chat -Q -q`. Returns standard output."""
        return self.run("chat", "-Q", "-q", message, *arguments).stdout

    def terminal(self, *arguments: str) -> Terminal:
        """The `hermes` command on a pseudo-terminal: `with hermes.terminal("chat") as cli`."""
        return Terminal([str(self.interpreter.parent / "hermes"), *arguments], self.cwd, self.env)

    def python(self, code: str, stdin: str = "") -> str:
        """Run code that embeds Hermes, and return its standard output.

        `new_agent(**options)`, Hermes's `set_current_session_key` and, with a provider, `wait(seconds)` are defined.
        """
        waited = isinstance(self.model, FakeProvider) and self.model.ahead > 0
        prelude = _PRELUDE.format(route=self._route, origin=self.model.origin, waited=waited)
        return self._run([str(self.interpreter), "-c", prelude + code], True, stdin).stdout

    def converse(self, messages: Sequence[object], **agent_options: Any) -> list[str]:
        """One conversation through `AIAgent`. A number is a pause of that many seconds. Returns the replies."""
        return list(json.loads(self.python(_CONVERSE, json.dumps([messages, agent_options])).splitlines()[-1]))

    def _run(self, command: list[str], check: bool, stdin: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=self.env, cwd=self.cwd, timeout=220
        )
        if check and done.returncode:
            raise AssertionError(f"exit code {done.returncode}\n{done.stdout}\n{done.stderr}")
        return done
