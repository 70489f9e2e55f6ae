"""What a conversation has made and allowed. Commands are text and are never run; the tests write the files."""

import os
import time

import pytest
from tools import approval
from tools.process_registry import ProcessSession, process_registry


@pytest.fixture
def host(switchyard, own_shop, monkeypatch):
    monkeypatch.setattr(approval, "_session_approved", {})
    return switchyard(["approvals"], {"consequential_tool_gate": True, "feature_timeout_seconds": 30})


@pytest.fixture
def turn(host):
    return host.turn("go", platform="telegram")


def asks(turn, command):
    return turn.before_tool("terminal", {"command": command})


def does(turn, tool, args, *written, status="ok"):
    turn.before_tool(tool, args)
    for path in written:
        path.parent.mkdir(exist_ok=True)
        path.write_text("the agent's")
    turn.after_tool(tool, args, {}, status)


def allow_for_session(directive):
    approval.approve_session(approval.get_current_session_key(), "plugin_rule:" + directive["rule_key"])


def test_removing_what_the_agent_made_needs_no_prompt(host, turn, own_shop):
    does(turn, "write_file", {"path": "repro.py"}, own_shop / "repro.py")
    does(turn, "terminal", {"command": "git clone https://example.org/a.git copy"}, own_shop / "copy" / "a.txt")
    assert not asks(turn, f"cd src && rm -rf ../repro.py {own_shop}/copy")
    assert asks(turn, "rm repro.py notes.txt")
    assert asks(host.turn("go", platform="telegram", session="other"), "rm repro.py")


def test_writing_to_the_users_file_does_not_make_it_the_agents(turn, own_shop):
    does(turn, "write_file", {"path": "notes.txt"}, own_shop / "notes.txt")
    does(turn, "terminal", {"command": "mkdir -p reports"})
    does(turn, "write_file", {"path": "later.txt"}, status="blocked")
    (own_shop / "later.txt").write_text("the user's")
    assert all(asks(turn, command) for command in ("rm notes.txt", "rm -r reports", "rm later.txt"))


def test_what_others_put_in_the_agents_folder_is_asked_about(turn, own_shop, workspace):
    for name in ("a", "b"):
        does(turn, "write_file", {"path": f"{name}/x"}, own_shop / name / "x")
    workspace.write(own_shop, "a/theirs.txt", "the user's")
    does(turn, "terminal", {"command": "mv notes.txt b/"}, own_shop / "b" / "notes.txt")
    assert asks(turn, "rm -r a")
    assert asks(turn, "rm -r b")


def test_the_agent_may_revert_its_own_edit_but_not_the_users(turn, own_shop, workspace):
    for name in ("src/util.py", "src/app.py"):
        does(turn, "patch", {"path": name}, own_shop / name)
    assert not asks(turn, "git checkout src/util.py")
    assert asks(turn, "git checkout src/app.py")
    os.utime(own_shop / "src/util.py", workspace.LONG_AGO)
    does(turn, "patch", {"path": "src/util.py"}, own_shop / "src/util.py")
    assert asks(turn, "git checkout src/util.py")


def test_on_a_remote_terminal_a_file_is_the_agents_if_writing_it_came_first(turn, monkeypatch):
    monkeypatch.setenv("TERMINAL_ENV", "ssh")
    does(turn, "write_file", {"path": "/w/repro.py"})
    does(turn, "read_file", {"path": "/w/notes.txt"})
    does(turn, "write_file", {"path": "/w/notes.txt"})
    assert not asks(turn, "cd /w && rm repro.py")
    assert asks(turn, "rm /w/notes.txt")


def test_a_variable_exported_earlier_still_picks_the_daemon(turn):
    does(turn, "terminal", {"command": "export DOCKER_HOST=ssh://web1"})
    assert asks(turn, "docker compose down")
    does(turn, "terminal", {"command": "unset DOCKER_HOST"})
    assert not asks(turn, "docker compose down")


@pytest.mark.parametrize(
    ("allowed", "covered", "others"),
    [
        (
            "git push -u origin main",
            [
                "git push origin main",
                "git commit -m x && git push -q origin HEAD 2>&1 | tail",
                "git push origin main:main",
            ],
            ["git push -uf origin main", "git push origin +main", "git push origin :main", "git push fork main"],
        ),
        ("rm -rf uploads", ["cd src && rm -r ../uploads/"], ["rm -rf uploads data", "ssh web rm -rf uploads"]),
        (
            "gh api repos/a/b/pulls/3/comments/1/replies -f body=one",
            ["gh api -X POST /repos/a/b/pulls/3/comments/2/replies -f body=two"],
            ["gh api repos/a/b/pulls/4/comments/1/replies -f body=one", "gh api -X DELETE repos/a/b/pulls/3/comments"],
        ),
        ("npm publish", ["timeout 60 npm publish --quiet"], ["cd src && npm publish", "TAG=a npm publish"]),
        ("cat a | kubectl apply -f -", [], ["cat b | kubectl apply -f -"]),
        ("python -c 'import os; os.system(\"git push\")'", [], ["python -c 'import os; os.system(\"npm publish\")'"]),
    ],
)
def test_allowing_for_the_session_covers_the_same_action_on_the_same_target(turn, allowed, covered, others):
    prompt = asks(turn, allowed)
    assert all(asks(turn, command) for command in covered)
    allow_for_session(prompt)
    assert [command for command in covered if asks(turn, command)] == []
    assert [command for command in others if not asks(turn, command)] == []


def test_what_the_user_saves_while_an_unrelated_call_runs_is_not_the_agents(turn, own_shop, tmp_path_factory):
    in_temp = tmp_path_factory.mktemp("elsewhere") / "notes.txt"
    for name in ("draft.py", "scratch/a.txt"):
        does(turn, "write_file", {"path": name}, own_shop / name)
    time.sleep(0.03)  # past the slack for a file's coarse clock
    saved = [own_shop / "draft.py", own_shop / "scratch/theirs.txt", in_temp]
    does(turn, "terminal", {"command": "pytest draft.py ."}, *saved)
    assert all(asks(turn, command) for command in ("rm draft.py", "rm -r scratch", f"rm {in_temp}"))


def test_what_the_agents_programs_and_scripts_write_is_its_own(turn, own_shop):
    does(turn, "terminal", {"command": "mkdir scratch"}, own_shop / "scratch" / "a")
    does(turn, "terminal", {"command": "cd scratch && make"}, own_shop / "scratch" / "b")
    does(turn, "execute_code", {"code": "open('one.csv', 'w')"}, own_shop / "one.csv")
    does(turn.script(), "write_file", {"path": "two.csv"}, own_shop / "two.csv")
    assert not asks(turn, "rm -r scratch one.csv two.csv")


def test_a_scripts_relative_paths_are_looked_at_until_it_has_moved(turn):
    def script_asks(code):
        return turn.before_tool("execute_code", {"code": code})

    assert script_asks("open('notes.txt', 'w')")
    assert not script_asks("open('new.txt', 'w')")
    assert asks(turn.script(), "cp seed.db prod.db")
    assert not script_asks("import os; os.remove('src/util.py')")
    does(turn, "execute_code", {"code": "import os; os.chdir('..')"})
    assert script_asks("import os; os.remove('src/util.py')")


def test_a_name_that_an_earlier_script_imported_keeps_its_meaning(turn):
    for code in ("os.remove('notes.txt')", "subprocess.run(['git', 'push'])", "Path('notes.txt').write_text('')"):
        assert turn.before_tool("execute_code", {"code": code})


@pytest.mark.parametrize(
    ("started", "typed", "asked"),
    [
        ("bash", "rm -rf src", True),
        ("bash", "ls", False),
        ("ssh web1", "terraform destroy", True),
        ("docker exec -it db psql shop", "DROP TABLE orders;", True),
        ("psql shop", "select 1;", False),
        ("redis-cli", "FLUSHALL", True),
        ("python -i", "    shutil.rmtree('src')", True),
        ("python -i", "rm = 1", False),
        ("npm init", "it's my shop", False),
        ("terraform apply", "yes", False),
        ("sudo ls", "correct horse battery", False),
        (None, "git push", True),
    ],
)
def test_input_to_a_process_is_read_in_its_language_and_never_sent_to_jev(
    switchyard, jev, shop, monkeypatch, started, typed, asked
):
    monkeypatch.setattr(process_registry, "get", lambda _: started and ProcessSession("p1", started))
    turn = switchyard(["approvals"], {"consequential_tool_gate": True}, jev=jev).turn("go", platform="telegram")
    for tool in ("process", "process_manage"):
        assert bool(turn.before_tool(tool, {"action": "submit", "session_id": "p1", "data": typed})) == asked
    assert jev.requests == []
