"""Which requests are look-ups, and which files they name."""

import unicodedata
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_prefetch import mentions
from hermes_switchyard_prefetch.listing import Listing
from hermes_switchyard_prefetch.lookup import understand
from hermes_switchyard_prefetch.sources import PassedOverError


def listed(root):
    listing = Listing(root)
    listing.refresh()
    return listing


def verdict(request, root):
    try:
        lookup = understand(request, listed(root))
    except PassedOverError as error:
        return error.reason
    return lookup and [str(source.path) for source in lookup.sources]


@pytest.mark.parametrize(
    "request_text",
    [
        "In notes.md, find the retry limit",
        "retry limit in notes.md",
        "what's the retry limit? it's in `notes.md`",
        "Read notes.md and tell me the retry limit",
        "Use notes.md to answer: what is the retry limit?",
        "hey, I'm on a call with the supplier and can't remember the retry limit, can you check notes.md? thanks!",
        'In notes.md, find the retry limit.\nAnswer in JSON with a "value" key.',
        "Find the retry limit in notes.md but don't change anything",
        "The nightly job keeps falling over on big supplier feeds. In notes.md, find the retry limit.",
        "Find the retry limit in notes.md and draft a friendly message for the purchasing department",
        "Use the importer-triage skill: in notes.md, find the retry limit",
        "what is the retry limit? notes.md should say",
        "notes.md should mention the retry limit",
        "can you double check the retry limit in notes.md",
        "Increase in retries per notes.md?",
        "`notes.md` what retry limit do we have",
        "how many attempts before we give up, per notes.md?",
        "¿Cuál es el límite de reintentos en notes.md?",
        "Wie viele Versuche sind laut notes.md erlaubt?",
        "Сколько попыток указано в notes.md?",
        "请在notes.md里查找重试次数的上限",
        "notes.mdのリトライ上限を教えて",
    ],
)
def test_a_look_up_gets_its_passage_however_it_is_phrased(ask, request_text):
    assert "at most 7 times" in ask(request_text).passages[0].text


@pytest.mark.parametrize(
    ("request_text", "reason"),
    [
        ("In notes.md, change the retry limit to 9", "edit_request"),
        ("find the retry limit in notes.md and double-check it, then update it", "edit_request"),
        ("could you raise the retry limit in notes.md?", "edit_request"),
        ("Would you mind changing the retry limit in notes.md?", "edit_request"),
        ("the retry limit in notes.md should be 9", "edit_request"),
        ("Tighten the timeout in notes.md", "edit_request"),
        ("Shave the retry limit in notes.md", "edit_request"),
        ("let's update retries in notes.md", "edit_request"),
        ("find the retry limit in notes.md and double it", "edit_request"),
        ("I want the retry limit in notes.md to match the client", "edit_request"),
        ("notes.md should warn about the retry limit", "edit_request"),
        ("give the importer more retries in notes.md", "edit_request"),
        ("Cambia el límite de reintentos en notes.md", "edit_request"),
        ("把 notes.md 里的重试上限改成 9", "edit_request"),
        ("summarise notes.md", "whole_file_request"),
        ("what's in notes.md?", "whole_file_request"),
        ("read notes.md", "whole_file_request"),
        ("Fasse notes.md zusammen", "whole_file_request"),
        ("thanks, notes.md had the retry limit I needed", "passing_mention"),
        ("Sam wrote notes.md, she knows the retry limit", "passing_mention"),
        ("Don't open notes.md, just tell me what a retry limit is", "passing_mention"),
        ("In plans.md, find the retry limit", "source_unavailable"),
        ("In notes.md and plans.md, find the retry limit", "source_unavailable"),
        ("In old/notes.md, find the retry limit", "source_unavailable"),
        ('In "old notes.md", find the retry limit', "source_unavailable"),
        ("what's a good retry limit for Node.js, e.g. on example.com?", None),
    ],
)
def test_anything_else_is_left_alone(root, request_text, reason):
    assert verdict(request_text, root) == reason


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("docs/ops/run.md", "docs/ops/run.md"),
        ("docs/ops/run.md", "RUN.md"),
        ("docs/ops/run.md", "ops/run.md"),
        ("docs/ops/run.md", r".\docs\ops\run.md"),
        ("docs/ops/run.md", "@docs/ops/run.md"),
        ("docs/ops/run.md", "{root}/docs/ops/run.md"),
        ("my docs/team plan (old).md", "my docs/team plan (old).md"),
        ("my docs/team plan.md", "team plan.md"),
        ("my docs/team plan.md", r"team\ plan.md"),
        ("my docs/team plan.md", "“team plan.md”"),
        ("team notes.md", "team notes.md"),
        (unicodedata.normalize("NFD", "a/résumé.txt"), "résumé.txt"),
        ("文档/会议记录.md", "会议记录.md"),
        ("logs/app.log.1", "app.log.1"),
        ("README.md", "the README"),
        ("build/Dockerfile", "Dockerfile"),
        ("bin/deploy", "bin/deploy"),
    ],
)
def test_a_file_is_found_by_path_or_unique_name(root, write, name, spelling):
    write(name, "The port is 8443.\n")
    assert verdict(f"what is the port in {spelling.format(root=root)}?", root) == [name]


def test_a_windows_absolute_path_is_placed_under_a_windows_root():
    known = PurePosixPath("docs/run.md")
    listing = SimpleNamespace(
        root=PureWindowsPath(r"C:\My Work"),
        ending_with=lambda tail: [known] * (tail == known),
        has_ending=lambda ending: ending == ".md",
    )

    def path(request):
        return mentions.find(request, listing)[0].path

    assert path(r"what is the port in c:\my work\docs\run.md?") == known
    assert path(r"what is the port in D:\Other\docs\run.md?") is None


def test_a_shared_base_name_is_not_guessed_even_if_the_twin_is_new(ask, write):
    write("a/run.md", "The port is 1111.\n")
    assert ask("what is the port in run.md?").passages[0].path == "a/run.md"
    write("b/run.md", "The port is 2222.\n")
    assert ask("what is the port in run.md?").reason == "ambiguous_source"


def test_a_new_file_of_a_rare_type_is_found_by_its_path(ask, write):
    ask("hello")
    write("init.fnl", "(set port 8443)\n")
    assert "8443" in ask("what is the port in init.fnl?").passages[0].text


def test_up_to_eight_files_are_searched(root, write):
    names = [f"docs/{number}.md" for number in range(9)]
    for name in names:
        write(name, "The port is 8443.\n")
    assert verdict(f"find the port in {','.join(names[:8])}", root) == names[:8]
    assert verdict(f"find the port in {', '.join(names)}", root) == "too_many_sources"


def test_a_name_that_the_file_itself_uses_is_a_subject_not_a_missing_file(ask, write):
    write("ops.md", "Every night at 02:00, backup.sh is started by cron.\n\nThe office is on the left.\n")
    assert "02:00" in ask("In ops.md, when is backup.sh started?").passages[0].text


def test_a_root_too_large_to_list_still_takes_paths_and_guesses_no_names(root, write):
    for number in range(30):
        write(f"d{number}/{number}.md", "The port is 8443.\n")
    listing = Listing(root)
    listing.refresh(limit=50)
    assert understand("find the port in d3/3.md", listing).sources
    with pytest.raises(PassedOverError, match="source_unavailable"):
        understand("find the port in 0.md", listing)


def test_turns_that_name_no_file_leave_no_trace_and_huge_ones_are_refused(ask):
    assert ask("hello there") == ask("") == ("", [], None)
    assert ask("In notes.md, find the retry limit " + "x " * 2_500_000).reason == "request_too_large"


PIECES = [
    *"\"'`/\\~.:@ \n\0\ud800\ufffc中é(?,",
    "..",
    "C:",
    "find ",
    "in ",
    "README.md",
    "handbook.md",
    "limit",
    "docs",
]
DOCUMENTS = listed(Path(__file__).parents[2] / "training/prefetch/documents")


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_request_gives_files_under_the_root_or_a_reason(request_text):
    try:
        lookup = understand(request_text, DOCUMENTS)
    except PassedOverError as error:
        reason = error.reason
    else:
        reason = "ok"
        assert lookup is None or {source.path for source in lookup.sources} <= set(DOCUMENTS)
    assert reason.isidentifier()
