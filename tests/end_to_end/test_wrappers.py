"""What the installed gateway and cron really wrap around a message comes off again."""

import json

from hermes_switchyard.text.wrappers import unwrap

_WRAP = """
import asyncio
from pathlib import Path
from cron import scheduler
from gateway.config import GatewayConfig, Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource

runner = GatewayRunner(GatewayConfig(group_sessions_per_user=False))
source = SessionSource(platform=Platform.DISCORD, chat_id="1", chat_type="group", user_id="2", user_name="Sam")
event = MessageEvent(
    text="prove it", source=source, message_id="3", reply_to_message_id="4", reply_to_text="Lima",
    channel_context="[Recent channel messages]\\n[Ana] arxiv", media_urls=["a.pdf", "b.mp4"],
    media_types=["application/pdf", "video/mp4"],
)
chat = asyncio.run(runner._prepare_inbound_message_text(event=event, source=source, history=[]))

skill = Path(os.environ["HERMES_HOME"], "skills", "disks", "SKILL.md")
skill.parent.mkdir(parents=True)
skill.write_text("---\\nname: disks\\ndescription: Disks\\n---\\nUse df.")
job = {"id": "ab12", "prompt": "check the disks", "script": "collect.py"}
skill_lists = [], ["gone"], ["gone", "disks"]
jobs = [scheduler._build_job_prompt({**job, "skills": skills}, (True, "91%")) for skills in skill_lists]
print(json.dumps([chat, jobs]))
"""


def test_the_users_words_are_found_in_what_hermes_builds(hermes):
    hermes.configure([])
    chat, jobs = json.loads(hermes.python(_WRAP).splitlines()[-1])
    assert "[Sam] " in chat
    assert unwrap(chat, "discord") == ("prove it", "Lima", True, False)
    assert [unwrap(job, "cron").request for job in jobs] == ["check the disks"] * 3
    assert [unwrap(job, "cron").invokes_skill for job in jobs] == [False, False, True]
