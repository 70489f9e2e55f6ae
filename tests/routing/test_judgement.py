"""Deciding as a colleague would: the conversation, mentions, exclusions, versions, siblings and cost."""

import json

import pytest

from hermes_switchyard_routing import policy
from hermes_switchyard_routing.delivery import POINTER
from hermes_switchyard_routing.ranking import versions
from hermes_switchyard_routing.ranking.request import read
from hermes_switchyard_routing.ranking.situation import Situation
from hermes_switchyard_routing.scope import scope_of
from hermes_switchyard_routing.skill import Skill

TIERS = pytest.mark.parametrize("features", [["routing"], ["routing", "embeddings"]], ids=["words", "meaning"])
SCAN = "get the text out of these scanned contracts"
SKILLS = {
    "plan": ("Plan mode: write an actionable markdown plan, no execution.", "Do not implement. Write the plan."),
    "xlsx": ("Create, read and edit Excel .xlsx spreadsheets.", "Use openpyxl for sheets, cells and formulas."),
    "pdf": ("Create, merge, split and fill PDF files.", "Use pypdf. Export pages, read forms."),
    "sourdough-schedule": ("Work out a sourdough baking schedule.", "Count back from the bake."),
    "db-reset": ("Reset the database and reseed it.", "Never use this on production.\n\nDrop, migrate, seed."),
    "invoices": (
        "Create and send invoices to clients.",
        "Fill the invoice template.\n\n## When NOT to use\n\n- Renaming an invoice model or class in source code\n",
    ),
}


def calling(name, **arguments):
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "content": "", "tool_calls": [call]}, {"role": "tool", "content": "{}"}]


AT_WORK = [
    {"role": "user", "content": "the orders query in reports.py returns duplicates"},
    *calling("read_file", path="reports.py") * 4,
    *calling("patch", path="reports.py") * 4,
    {"role": "assistant", "content": "The SQL query joined twice. I fixed it and added an index to the table."},
]


@pytest.fixture
def stocked(routed, features):
    host = routed(features=features)
    for name, (description, body) in SKILLS.items():
        host.add_skill(name, description, body)
    host.prepare()
    return host


@TIERS
def test_a_skill_is_not_loaded_for_a_thing_that_is_only_mentioned(stocked):
    messages = [
        "Implement the following plan:\n\n# Plan: add a cache\n\n## Steps\n\n1. Write the plan file\n2. Add the store",
        "add *.xlsx and *.docx to .gitignore",
        "is the PDF export in our app slow because of the N+1 query?",
        "make a firing schedule for my kiln, cone 6",
        "Validate the release-notes skill",
    ]
    for message in messages:
        context = stocked.turn(message, session=message).context
        assert not any(f'<skill name="{name}"' in context for name in [*SKILLS, "release-notes"]), message
    assert '<skill name="pdf">' in stocked.turn("merge these two PDF files").context


@TIERS
@pytest.mark.parametrize(
    ("skill", "excluded", "served"),
    [
        ("db-reset", "reset the production database", "reset the database and reseed"),
        ("invoices", "rename the invoice model to Bill in models.py", "send an invoice to the client"),
    ],
)
def test_an_exclusion_rules_a_skill_out(stocked, skill, excluded, served):
    assert skill not in stocked.turn(excluded).context
    assert f"{skill} was ruled out: it says it is not for" in stocked.slash("why")
    assert f'<skill name="{skill}">' in stocked.turn(served, session="other").context


@TIERS
def test_work_in_hand_needs_no_skill_but_a_new_task_in_its_midst_does(routed, features):
    host = routed(features=features)
    for session, message in enumerate(
        ["why did you put the index on that table?", "also sort the table by date", SCAN]
    ):
        host.histories[str(session)] = list(AT_WORK)
        context = host.turn(message, session=str(session)).context
        assert ("scanned-documents" in context) if message == SCAN else not context


@TIERS
def test_a_request_that_no_skill_is_near_gets_no_pointers(routed, features):
    host = routed(features=features)
    for message in ["Check the disk space and warn me if it is low", "My user ID is omar_3817, I want a refund"]:
        assert host.turn(message, session=message).context == ""


@TIERS
def test_close_siblings_are_both_pointed_to(routed, features):
    host = routed(features=features)
    host.add_skill("certs-nginx", "Renew TLS certificates for nginx.", "Renew the certificate and reload nginx.")
    host.add_skill("certs-apache", "Renew TLS certificates for Apache.", "Renew the certificate and reload Apache.")
    host.prepare()
    context = host.turn("renew the TLS certificate").context
    assert context.startswith(POINTER)
    assert "`certs-nginx` Renew TLS certificates for nginx." in context
    assert "`certs-apache`" in context


def test_an_upgrade_gets_the_skill_for_its_versions_or_none(routed):
    host = routed()
    host.add_skill("migrate-dotnet9-to-dotnet10", "Migrate a project from .NET 9 to .NET 10.", "Upgrade the SDK.")
    assert "dotnet9" not in host.turn("migrate our project from .NET 10 to .NET 11").context
    assert "dotnet9" in host.turn("migrate our project from .NET 9 to .NET 10", session="other").context


@pytest.mark.parametrize(
    ("name", "description", "asked", "conflicts"),
    [
        ("upgrade", "Upgrade from Angular 15 to 16.", "move us from angular 16 to 17", True),
        ("upgrade", "Upgrade from Angular 15 to 16.", "upgrade to Angular 15", True),
        ("upgrade", "Upgrade from Angular 15 to 16.", "upgrade from angular 14 to 17", False),
        ("upgrade", "Upgrade from Angular 15 to 16.", "we are on Angular 15.2, upgrade us", False),
        ("upgrade", "Upgrade from Angular 15 to 16.", "upgrade angular, there are 17 apps", False),
        ("port", "Migrate Python 3.9 to 3.10.", "go from python 3.11 to 3.12", True),
        ("vue2-forms", "Forms in Vue 2.", "a form in Vue 3", True),
        ("vue2-forms", "Forms in Vue 2.", "a form in vue 2.7", False),
    ],
)
def test_versions_must_match(name, description, asked, conflicts):
    assert versions.conflicts(versions.span_of(name, description), asked) is conflicts


@pytest.mark.parametrize(
    ("description", "body", "excluded"),
    [
        ("Formats Go. Do not use for Rust files; use rustfmt.", "", ("Rust files",)),
        ("Writes a recap. For an agenda, use meeting-agenda.", "", ("an agenda",)),
        ("Edits.", "## When to use\n\n- Prose\n\n**Don't use for:**\n\n- Poems (see verse)\n", ("Poems",)),
        ("Edits.", "## Steps\n\nDo not use tabs. Never run it in a loop.\n", ()),
    ],
)
def test_exclusions_are_parted_from_what_a_skill_is_for(description, body, excluded):
    scope = scope_of(description, body)
    assert scope.exclusions == excluded
    assert not any(case in scope.description + scope.when + scope.body for case in excluded)


def test_a_long_skill_late_in_long_work_must_be_likelier():
    short, long = Skill("short", body="x" * 500), Skill("long", body="x" * 9_500)
    assert policy.load_bar(short, Situation(60, 30)) == policy.LOAD
    assert policy.LOAD < policy.load_bar(long, Situation()) < policy.load_bar(long, Situation(60, 30)) < 0.9


@pytest.mark.parametrize(
    ("message", "ask"),
    [
        ("translate this:\n\nRenew the certificate.", "translate this:"),
        ("I get this:\n\n```\nERROR 500\n```\n\nHow do I fix the proxy?", "I get this: How do I fix the proxy?"),
        ("Hi Sam!\n\nplease run `make -j4` again\n\nThanks", "please run `make -j4` again"),
    ],
)
def test_the_request_is_told_from_its_paste(message, ask):
    assert read(message).ask == ask
