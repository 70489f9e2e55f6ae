"""What the bill takes from inside Hermes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard import PLUGIN_ID, Internals, UsageError

INTERNALS = Internals()
_add = INTERNALS.add

_NO_REPLAY = "`bill --replay` does not run"
AGENT = _add("run_agent:AIAgent", "building the prefix that a replay stands behind", _NO_REPLAY)
SYSTEM_PROMPT = _add("run_agent:_build_system_prompt", "building a replay's system prompt", _NO_REPLAY, attribute=True)
REGISTRY = _add("tools.registry:registry", "declaring our tools in a replay", _NO_REPLAY)
TOOLSETS = _add("hermes_cli.tools_config:_get_platform_tools", "giving a replay each platform's tools", _NO_REPLAY)
PLUGINS = _add("hermes_cli.plugins:get_plugin_manager", "declaring our skills in a replay", _NO_REPLAY)
CONTEXT = _add("hermes_cli.plugins:PluginContext", "declaring our skills in a replay", _NO_REPLAY)
MANIFEST = _add("hermes_cli.plugins:PluginManifest", "declaring our skills in a replay", _NO_REPLAY)
STEADY_HEAD = _add(
    "agent.system_prompt:_cached_system_prompt_static",
    "marking a replay's system prompt as Hermes does",
    "it is marked once, at its end",
    optional=True,
    attribute=True,
)
CACHE_LIFE = _add(
    "agent.agent_init:_cache_ttl", "giving a replay's markers Hermes's life", "they last 5 minutes", attribute=True
)
TO_ANTHROPIC = _add(
    "agent.anthropic_message_convert, agent.anthropic_adapter:convert_messages_to_anthropic",
    "learning which thinking Hermes sends back to Claude",
    "a replay sends all of it",
)


class Head(NamedTuple):
    """What Hermes puts in front of a conversation, and how it sends the rest."""

    agent: object
    tools: Sequence[Mapping[str, Any]]
    system: Sequence[str]
    """The parts that each carry a cache marker."""
    cache_ttl: str
    keeps_old_thinking: bool
    """On Anthropic's format. Otherwise only the latest reply's thinking is sent back."""


def head(config: Mapping[str, Any], platform: str, own_toolsets: Sequence[str]) -> Head:
    """From a real agent for the model in `config`, which is never run."""
    new_agent, toolsets_of = AGENT.find(), TOOLSETS.find()
    if not (toolsets_of and SYSTEM_PROMPT.of(new_agent)):
        raise UsageError("a replay stands behind Hermes's own prompt, and this Python has no Hermes that can give it")
    toolsets = toolsets_of(config, platform)
    if set(toolsets) <= {f"hermes-{platform}"}:  # it has none of its own, as with subagents and the TUI
        toolsets = toolsets_of(config, "cli")
    route = config["model"]
    model = route["default"]
    agent = new_agent(
        base_url=route["base_url"],
        api_key=route["api_key"],
        provider=route["provider"],
        api_mode="chat_completions",
        model=model,
        platform=platform,
        enabled_toolsets=sorted({*toolsets, *own_toolsets}),
        quiet_mode=True,
    )
    system = SYSTEM_PROMPT.of(agent)()
    steady = STEADY_HEAD.of(agent) or ""
    parts = [steady, system.removeprefix(steady)] if system.startswith(steady) else [system]
    return Head(agent, agent.tools, list(filter(None, parts)), CACHE_LIFE.of(agent) or "5m", _keeps_old_thinking(model))


@contextmanager
def declared(tools: Mapping[str, Mapping[str, Any]], skills: Mapping[str, tuple[Path, str]]) -> Iterator[None]:
    """Give Hermes our tools and skills, so that it sends, defers or lists them as it would."""
    registry, plugins = REGISTRY.find(), PLUGINS.find()()
    context = CONTEXT.find()(MANIFEST.find()(name=PLUGIN_ID), plugins)
    for name, (path, description) in skills.items():
        context.register_skill(name, path, description)
    for name, tool in tools.items():
        registry.register(name=name, toolset=tool["toolset"], schema=tool["schema"], handler=tool["handler"])
    try:
        yield
    finally:
        for name in tools:
            registry.deregister(name)
        for name in skills:
            plugins.remove_plugin_skill(f"{PLUGIN_ID}:{name}")


def _keeps_old_thinking(model: str) -> bool:
    convert = TO_ANTHROPIC.find()
    if convert is None:
        return True
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    question = {"role": "user", "content": "Well?"}
    answer = {"role": "assistant", "content": "Yes.", "reasoning_details": [thought]}
    _, messages = convert([question, answer, question, answer, question], model=model)
    return thought in messages[1]["content"]
