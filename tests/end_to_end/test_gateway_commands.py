"""`/switchyard` in a real gateway that several people share."""

import json

_GATEWAY = """
import asyncio
from gateway.config import GatewayConfig, Platform, PlatformConfig
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource
from hermes_cli.plugins import discover_plugins

os.environ["TELEGRAM_ALLOWED_USERS"] = "admin,guest"
discover_plugins()
access = {"allow_admin_from": ["admin"], "user_allowed_commands": ["switchyard"]}
runner = GatewayRunner(GatewayConfig(platforms={Platform.TELEGRAM: PlatformConfig(enabled=True, extra=access)}))

async def chat(messages):
    replies = []
    for user, text in messages:
        source = SessionSource(platform=Platform.TELEGRAM, chat_id=user, chat_type="dm", user_id=user)
        replies.append(await asyncio.create_task(runner._handle_message(MessageEvent(text=text, source=source))))
    return replies

print(json.dumps(asyncio.run(chat(MESSAGES))))
"""


def test_each_sees_their_own_turn_and_only_an_admin_changes_anything(hermes, model):
    hermes.add_skill("certs", "Renew TLS certificates with certbot.", "Steps.")
    hermes.configure(["routing", "bill"])
    script = [
        ("guest", "renew the TLS certificate with certbot", ""),
        ("admin", "/switchyard why", "no turn to explain"),
        ("guest", "/switchyard why", "Loaded certs"),
        ("admin", "/switchyard bill", "Telegram"),
        ("guest", "/switchyard routing off", "Only those who may change settings"),
        ("guest", "/switchyard routing wrong", "Only those who may change settings"),
        ("guest", "no, that's the wrong skill", ""),
        ("admin", "/switchyard routing", "0 from corrections"),
        ("admin", "renew the TLS certificate with certbot", "Skill: loaded certs"),
        ("admin", "no, that's the wrong skill", ""),
        ("admin", "/switchyard routing", "1 from corrections"),
        ("admin", "do the quarterly padlock chore", ""),
        ("admin", "/switchyard routing use certs", "Learned: certs"),
        ("admin", "/switchyard routing", "2 from corrections"),
        ("admin", "/switchyard routing shadow", "routing is in shadow"),
    ]
    messages = [(user, text) for user, text, _ in script]
    replies = json.loads(hermes.python(f"MESSAGES = {messages!r}\n{_GATEWAY}").splitlines()[-1])
    for (_, _, expected), reply in zip(script, replies, strict=True):
        assert expected in reply
