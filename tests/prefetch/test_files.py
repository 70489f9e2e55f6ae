"""What may be read, and files as people save them."""

import hashlib
import os
import unicodedata
from pathlib import PurePosixPath

import pytest

from hermes_switchyard.testing.planted import planted_secrets
from hermes_switchyard_prefetch import sources

RETRY = "In notes.md, find the retry limit"


@pytest.fixture(params=["posix", "windows"])
def either_way(request, monkeypatch):
    """Both ways of opening a file."""
    monkeypatch.setattr(sources, "HAS_DIR_FD", request.param == "posix")


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/plan.md").write_text("The retry limit is 99.\n")
    return tmp_path / "outside"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip().encode(),
        lambda text: unicodedata.normalize("NFD", text).encode(),
    ],
    ids=["crlf", "cr", "bom", "no final newline", "decomposed accents"],
)
def test_the_way_a_file_was_saved_changes_only_its_hash(ask, root, write, save, either_way):
    requests = [RETRY, "when does the cafe close in notes.md?"]

    def best():
        return [[unicodedata.normalize("NFC", part) for part in ask(request).passages[0]] for request in requests]

    clean = best()
    saved = write("notes.md", save((root / "notes.md").read_text("utf-8")))
    assert best() == clean
    assert hashlib.sha256(saved.read_bytes()).hexdigest() in ask(RETRY).context


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"retry limit\0\x01", "binary_source"),
        ("The retry limit is 7, café.".encode("latin-1"), "invalid_encoding"),
        ("The retry limit is 7.".encode("utf-16"), "invalid_encoding"),
        (b" \n", "empty_source"),
        (b"x" * (sources.MAX_FILE_BYTES + 1), "source_too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_passed_over_with_a_reason(ask, write, content, reason):
    write("other.txt", content)
    assert ask("In other.txt, find the retry limit").reason == reason
    both = ask("In other.txt and notes.md, find the retry limit")
    assert (both.passages[0].path, both.receipt.detail["passed_over"]) == ("notes.md", [reason])


def test_a_pipe_does_not_hang_the_turn(ask, root):
    os.mkfifo(root / "pipe.log")
    assert ask("In pipe.log, find the retry limit").reason == "not_regular_file"


def test_nothing_outside_the_root_is_read(ask, root, outside, either_way):
    (root / "link.md").symlink_to(outside / "plan.md")
    (root / "linked").symlink_to(outside)
    reasons = {
        "../outside/plan.md": "invalid_source",
        r"..\outside\plan.md": "invalid_source",
        f"{outside}/plan.md": "invalid_source",
        f"{root}/../outside/plan.md": "invalid_source",
        "link.md": "source_unavailable",
        "linked/plan.md": "source_unavailable",
        "plan.md": "source_unavailable",
    }
    assert {name: ask(f"In {name}, find the retry limit").reason for name in reasons} == reasons


@pytest.mark.parametrize("swaps_back", [False, True])
def test_a_folder_swapped_for_a_link_while_opening_is_not_followed(
    root, write, outside, monkeypatch, either_way, swaps_back
):
    write("docs/plan.md", "The retry limit is 7.\n")
    real_open = os.open

    def swapping_open(path, *arguments, **options):
        if not str(path).endswith(("docs", "plan.md")):
            return real_open(path, *arguments, **options)
        (root / "docs").rename(root / "aside")
        (root / "docs").symlink_to(outside)
        try:
            return real_open(path, *arguments, **options)
        finally:
            if swaps_back:
                (root / "docs").unlink()
                (root / "aside").rename(root / "docs")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", swapping_open)
        with pytest.raises(sources.PassedOverError, match="source_unavailable"):
            sources.read(root, PurePosixPath("docs/plan.md"))


def test_hidden_and_credential_files_are_left_out(ask, write):
    names = [".env", ".config/app.toml", "prod.env", "secrets.yaml", "credentials.json", "tls.key", "secrets/db.txt"]
    for name in names:
        write(name, "retry_limit = 7\n")
    assert {ask(f"In {name}, find the retry limit").reason for name in names} == {"private_source"}


def test_no_secret_is_attached_or_sent(start, write, jev):
    ask = start(jev=jev)
    jev.decide = lambda *_: 0.9
    for planted in planted_secrets():
        write(
            "ops.md", f"# Ops\n\nThe limit on lunch is 30 minutes.\n\nThe retry limit is 7, set with {planted.text}\n"
        )
        assert ask("In ops.md, find the retry limit").reason == "source_requires_sanitization"
        context = ask("In ops.md, find the limit on guests").context
        assert not planted.shows_in(context + b"".join(jev.raw_requests).decode())
    assert jev.requests


def test_the_inside_of_a_long_key_block_is_withheld(ask, write):
    edge = "-----{} PRIVATE KEY-----\n"
    write(
        "ops.txt",
        edge.format("BEGIN") + "QUJD+retry+limit+7+QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVo\n" * 90 + edge.format("END"),
    )
    assert not ask("In ops.txt, find the retry limit").context
    write("ops.txt", edge.format("BEGIN") + ("QUJD" * 16 + "\n") * 90 + "retry+limit+7\n" + edge.format("END"))
    assert ask("In ops.txt, find the retry limit").reason == "source_requires_sanitization"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deploy.yaml", 'env:\n  - name: DB_PORT\n    value: "5433"\n  - name: DB_PASSWORD\n    value: "plumtree"\n'),
        ("deploy.md", "The db port is 5433.\nPasswort: plumtree\n"),
        ("deploy.csv", "name,password,note\n" + "web,x,none\n" * 40 + "db,plumtree,the db port is 5433\n"),
        (
            "deploy.md",
            "| name | password | note |\n" + "| web | x | none |\n" * 40 + "| db | plumtree | db port 5433 |\n",
        ),
    ],
    ids=range(4),
)
def test_a_neighbouring_password_is_not_attached(ask, write, name, text):
    write(name, text.replace("assword", "art").replace("asswort", "art").replace("ASSWORD", "ART"))
    assert "5433" in ask(f"what is the db port in {name}?").context
    write(name, text)
    assert "plumtree" not in ask(f"what is the db port in {name}?").context


def test_a_setting_next_to_a_secret_is_attached_alone(ask, write):
    write("app.yaml", "database:\n  password: hunter2hunter2\n  port: 5433\n\ncache:\n  ttl: 60\n")
    found = ask("what is the database port in app.yaml?")
    assert found.passages[0][1:] == ("3-3", "  port: 5433")
    assert "hunter2" not in found.context


@pytest.mark.parametrize("bad", ["", "relative/folder", "/no/such/folder"])
def test_a_root_that_is_no_absolute_folder_is_named_as_the_cause(start, bad):
    ask = start(settings={"evidence_finder_root": bad})
    assert ask(RETRY).reason == "root_unavailable"
    ((_, (check,)),) = ask.host.profile.calls.gather("status")
    assert not check.ok
    assert "evidence_finder_root" in check.fix


def test_nothing_is_read_until_the_user_opts_in(start):
    assert start(settings={"evidence_finder_enabled": False})(RETRY) == ("", [], None)
