"""Writes `0.1.0.tar.gz`: a profile as that release left it. It runs only with that release's packages installed."""

import shutil
import sys
import tarfile
from pathlib import Path

from hermes_switchyard.testing import Host

HOME = Path("/tmp/switchyard-profile")  # the skill index holds absolute paths
LOG = "".join(f"Compiling module_{n}.c\n" for n in range(400))

shutil.rmtree(HOME, ignore_errors=True)
host = Host(HOME)
host.configure(settings={"repeated_output_compaction": True}, config={"tool_output": {"max_bytes": 1_200_000}})
host.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms", "Merge PDF files with qpdf.")
host.add_skill("calendar", "Add, move and list calendar events", "Use the calendar tool for events.")
host.start()
host.prepare()
for message in ("merge these two PDF files with qpdf", "build it", "thanks"):
    turn = host.turn(message)
    turn.request()
    turn.respond(input_tokens=100, cache_read_tokens=14_000, output_tokens=900, reasoning_tokens=800)
    turn.after_tool("terminal", {"command": "make"}, {"output": LOG, "exit_code": 0})
    turn.finish()
host.close()


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


with tarfile.open(sys.argv[1], "w:gz") as archive:
    for name in ("config.yaml", "skills", "plugin-data"):
        archive.add(HOME / name, name, filter=anonymous)
