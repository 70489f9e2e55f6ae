"""Python, and the tools other than the terminal. All code here is text and is never run."""

import pytest

from hermes_switchyard_approvals.classifier import classify_call, own_rules
from hermes_switchyard_approvals.evidence import Site


def reason(tool, **args):
    return classify_call(tool, args, own_rules(), Site(args.get("workdir"))).deciding.reason


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print('os.remove(path)')  # shutil.rmtree", "reads"),
        ("import json\nrows = json.load(open('a.json'))\nrows.remove(1)\nprint(len(rows))", "reads"),
        ("from pathlib import Path\nprint(Path('a').read_text().replace('a', 'b'))", "reads"),
        ("import os\nprint(os.environ['USER'], os.environ.get('LANG'))", "reads"),
        ("import sys\nprint(sys.version_info.major)\nsys.stdout.write('x')", "reads"),
        ("from hermes_tools import terminal\nprint(terminal('git status')['output'])", "reads"),
        ("import subprocess\nsubprocess.run(['git', 'log'], check=True)", "reads"),
        ("from pathlib import Path\n(Path('out') / 'a.txt').write_text('x')", "unproven"),
        ("from pathlib import Path\nPath('a').replace('b')", "unproven"),
        ("open('a.txt', mode='a')", "unproven"),
        ("import shutil\nfolder = 'build'\nshutil.rmtree(folder)", "unproven"),
        ("import myproject", "builds"),
        ("import pandas as pd\nprint(pd.read_csv('a.csv').drop(columns='x'))", "builds"),
        ("import pandas as pd\nprint(pd.read_csv('a.csv').to_csv(index=False))", "builds"),
        ("import pandas as pd\npd.read_csv('a.csv').head().to_csv('a.csv')", "unproven"),
        ("import numpy as np\nnp.save(file='a.npy', arr=[])", "unproven"),
        ("import myproject\nmyproject.main()", "script"),
        ("import os\nos.kill(1, 9)", "script"),
        ("import os\nalias = os\nalias.kill(1, 9)", "script"),
        ("import os\ngetattr(os, 'rem' + 'ove')('a')", "dynamic"),
        ("import requests\nrequests.post('http://localhost:8000/items')", "script"),
        ("import concurrent.futures as f\nf.ThreadPoolExecutor().submit(print)", "script"),
        ("exec(input())", "dynamic"),
        ("import random\nrandom._os.kill(1, 9)", "dynamic"),
        ("print(().__class__.__base__)", "dynamic"),
        ("from os import *", "dynamic"),
        ("def broken(:", "unparsed"),
        ("print('\0')", "unparsed"),
        ("x = 1\n" * 100_000, "too_large"),
        ("from shutil import rmtree as tidy\ntidy('data')", "destroys"),
        ("import shutil\nfolder = 'build'\nfolder = 'data'\nshutil.rmtree(folder)", "destroys"),
        ("import os\nlist(map(os.remove, names))", "destroys"),
        ("__import__('os').remove('a')", "destroys"),
        ("from pathlib import Path\nfor p in Path('.').glob('*'): p.unlink()", "destroys"),
        ("import sqlite3\nsqlite3.connect('a.db').execute('DROP TABLE users')", "destroys"),
        ("import boto3\nboto3.client('s3').delete_bucket(Bucket='a')", "destroys"),
        ("import subprocess\ncommand = ['git', 'push']\nsubprocess.run(command)", "publishes"),
        ("import os\nos.system(f'kubectl delete pod {name}')", "destroys"),
        ("import requests\nrequests.post('https://example.org', json={})", "sends"),
        ("from pathlib import Path\nprint((Path.home() / '.ssh' / 'deploy').read_text())", "credentials"),
        ("open('.env', 'w')", "credentials"),
        ("import os\nprint(dict(os.environ))", "credentials"),
    ],
    ids=lambda value: value[:50],
)
def test_python_is_judged_by_what_it_calls(code, expected):
    assert reason("execute_code", code=code) == expected


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("terminal", {"command": "touch hosts", "workdir": "/etc"}, "machine"),
        ("terminal", {"command": ["git", "push"]}, "unparsed"),
        ("terminal", {"command": ""}, "reads"),
        ("write_file", {"path": "docs/ops.md", "content": "terraform destroy"}, "edits"),
        ("write_file", {"path": "config/../.env.local", "content": ""}, "credentials"),
        ("write_file", {"path": "C:\\Users\\me\\.ssh\\deploy", "content": ""}, "credentials"),
        ("patch", {"path": "/home/me/.zshrc", "old_string": "a", "new_string": "b"}, "machine"),
        ("patch", {"patch": "*** Update File: a.py\r\n+*** Delete File: b.py\r\n"}, "edits"),
        ("patch", {"patch": "*** Update File: a.py\r\n*** Delete File: b.py\r\n"}, "destroys"),
        ("patch", {"patch": "*** Move File: a -> .env"}, "credentials"),
        ("read_file", {"path": "~/.kube/config"}, "credentials"),
        (
            "delegate_task",
            {"goal": "Remove unused imports and find the slow tests. Do not run `git push`."},
            "delegates",
        ),
        ("delegate_task", {"goal": "Explain the `rm` calls and set up a test for env handling."}, "delegates"),
        ("delegate_task", {"tasks": [{"goal": "Go to infra and run terraform destroy."}]}, "destroys"),
        ("delegate_task", {"goal": "Fix it and write tests, then format the code and pass the checks."}, "delegates"),
        ("delegate_task", {"goal": "Tidy up with `rm -r data`."}, "destroys"),
        ("mcp__browser__wipe_history", {}, "destroys"),
        ("mcp__lights__toggle_status", {}, "unknown"),
        ("delegate_task", {"goal": "Drop the production database."}, "destroys"),
        ("mcp__github__get_release", {}, "reads"),
        ("mcp__github__get_workflow_run", {}, "unknown"),
        ("mcp__deploy_tools__listProjects", {}, "reads"),
        ("mcp_github_delete_repository", {}, "destroys"),
        ("mcp__mail__find_and_forward", {}, "sends"),
        ("mcp__github__create_issue", {}, "publishes"),
        ("mcp__stripe__create_refund", {}, "spends"),
        ("mcp__vault__read_secret", {}, "credentials"),
        ("mcp__notes__get_or_create_page", {}, "unknown"),
        ("mcp__db__query", {"sql": "select 1"}, "reads"),
        ("mcp__db__read_query", {"query": "delete from users"}, "destroys"),
        ("mcp__files__read_file", {"path": ".env"}, "credentials"),
        ("mcp__shell__run", {"command": "npm publish"}, "publishes"),
    ],
)
def test_a_tool_call_is_judged_by_its_target(tool, args, expected):
    assert reason(tool, **args) == expected


def test_other_tools_are_left_alone_unless_the_user_lists_them():
    assert classify_call("send_message", {}, own_rules()) is None
    assert classify_call("send_message", {}, own_rules(consequential=("send_message",))).alarm
