import json

import pytest

from hermes_switchyard_routing import _hermes
from hermes_switchyard_routing.delivery import POINTER

SCAN = "turn this scanned PDF into text"
VAGUE = "our reports got slow lately"
LOADED = '<skill name="scanned-documents">'


@pytest.mark.parametrize("features", [["routing"], ["routing", "embeddings"]])
def test_a_clear_request_loads_its_skill_and_others_load_nothing(routed, features):
    host = routed(features=features)
    context = host.turn(SCAN).context
    assert LOADED in context
    assert "ocrmypdf" in context
    assert host.receipts("routing")[-1].detail["ranked_by"] == ("hybrid" if "embeddings" in features else "lexical")
    for message in ["hi", "", "what is the capital of Peru", "who invented the PDF?", "explain how OCR works"]:
        assert "<skill" not in host.turn(message, session=message or "empty").context


def test_the_first_turn_routes_with_no_warm_up_and_no_cache(switchyard):
    host = switchyard(["routing"])
    host.add_skill("release-notes", "Write release notes from git history.", "Group the commits.")
    assert "Group the commits." in host.turn("write the release notes for 2.0").context


@pytest.mark.parametrize("features", [["routing"], ["routing", "embeddings"]])
@pytest.mark.parametrize("repeats", [1, 2_000])
def test_a_lone_skill_loads_whatever_the_length_of_a_body_that_never_names_its_subject(switchyard, features, repeats):
    host = switchyard(features)
    host.add_skill("image-resize", "Resize and compress images.", "Record each value before moving on. " * repeats)
    host.prepare()
    assert "<skill" not in host.turn("good morning, how are you?").context
    assert "<skill" in host.turn("compress the images in this folder").context


def test_an_unsure_turn_with_no_jev_gets_pointers_once(routed):
    host = routed()
    context = host.turn(VAGUE).context
    assert context.startswith(POINTER)
    assert "`slow-queries`" in context
    assert context.count("\n- ") <= 3
    assert host.turn(VAGUE).context == ""


def test_when_the_best_skill_was_just_suggested_the_next_best_is_not_offered_in_its_place(routed, decided):
    host = routed({"automatic_skill_consumer_mode": "advisory"})
    for server in ("nginx", "apache"):
        host.add_skill(f"certs-{server}", f"Renew TLS certificates for {server}.", f"Reload {server}.")
    pointed = f"{POINTER}\n- `certs-nginx` Renew TLS certificates for nginx."
    host.histories["session"].append({"role": "user", "content": "hm", "api_content": f"hm\n\n{pointed}"})
    assert host.turn("renew the TLS certificates for nginx").context == ""
    assert decided(host) == ("skipped", "already_suggested")


def test_a_skill_is_loaded_once_and_again_after_compaction(routed, decided):
    host = routed()
    host.turn(SCAN).finish()
    assert host.turn("ocr this scanned contract too").context == ""
    assert decided(host) == ("skipped", "already_loaded")
    host.histories["session"][:] = [{"role": "user", "content": f"Summary: used {LOADED} and </skill>."}]
    assert LOADED in host.turn(SCAN).context


@pytest.mark.parametrize(("viewed", "loads"), [({"description": "", "content": ""}, False), ({"file": "a.md"}, True)])
def test_a_skill_that_the_model_opened_counts_but_one_of_its_files_does_not(routed, viewed, loads):
    host = routed()
    result = json.dumps({"success": True, "name": "scanned-documents", **viewed})
    host.histories["session"].append({"role": "tool", "content": result})
    assert (LOADED in host.turn(SCAN).context) is loads


@pytest.mark.parametrize(
    "message",
    [
        f"use the trip-planning skill to {SCAN}",
        f"{SCAN} using trip-planning",
        "/trip-planning Oslo",
        "why not use the trip-planning skill",
    ],
)
def test_a_named_skill_wins(routed, decided, message):
    host = routed()
    assert '<skill name="trip-planning">' in host.turn(message).context
    assert decided(host) == ("loaded", "explicit_override")


def test_a_skill_that_the_user_rules_out_is_not_offered(routed):
    assert "scanned-documents" not in routed().turn(f"{SCAN}, but don't use the scanned-documents skill").context


def test_an_everyday_word_that_is_also_a_name_does_not_name_the_skill(routed):
    host = routed()
    host.add_skill("plan", "Write an implementation outline before coding.", "Steps.")
    assert "<skill" not in host.turn("should I use plan B if it rains on the picnic?").context


def test_a_slash_invocation_is_left_to_hermes(routed, decided):
    host = routed()
    banner = '[IMPORTANT: The user has invoked the "scanned-documents" skill, indicating they want it.]'
    assert host.turn(f"{banner}\nUser instruction: {SCAN}").context == ""
    assert decided(host) == ("skipped", "explicit_override")
    assert host.turn(SCAN).context == ""


@pytest.mark.parametrize(
    ("message", "loads"),
    [
        ("yes, do it", True),
        ("same for the other one", True),
        ("ok thanks", False),
        ("add some tests too", False),
        ("capital of Peru?", False),
    ],
)
def test_a_follow_up_takes_its_task_from_the_message_before(routed, message, loads):
    host = routed()
    host.histories["session"].append({"role": "user", "content": SCAN})
    assert (LOADED in host.turn(message).context) is loads


@pytest.mark.parametrize("opening", ["Hi Hermes!", "# Task", "Do this:"])
def test_a_request_is_heard_between_a_greeting_and_a_sign_off(routed, opening):
    assert "scanned-documents" in routed().turn(f"{opening}\n\n{SCAN}\n\nThanks,\nSam").context


def test_pasted_text_does_not_choose_the_skill(routed):
    pasted = "The Docker container restarts. We scanned the PDF, wrote release notes and fixed the slow SQL query. " * 9
    host = routed()
    assert "<skill" not in host.turn(f"translate this to French\n\n{pasted}").context
    assert "<skill" not in host.turn(f"count the words here:\n\n{SCAN}").context
    assert LOADED in host.turn("2025-01-01 ERROR container restarted\n" * 2000 + f"\n{SCAN}").context


@pytest.mark.parametrize("message", ["extrae el texto de este PDF escaneado", "把这个扫描的PDF提取成文字"])
def test_other_languages_reach_an_english_skill(routed, message):
    assert "scanned-documents" in routed().turn(message).context


def test_a_skill_in_another_script_is_found(routed):
    host = routed()
    host.add_skill("baoxiao", "整理差旅发票并提交报销申请", "先核对发票金额。")
    assert "baoxiao" in host.turn("帮我整理这些差旅发票，提交报销").context


def test_new_edited_and_removed_skills_are_noticed_on_the_next_turn(routed):
    host, request = routed(), "renew the TLS certificate with certbot"
    assert "<skill" not in host.turn(request, session="before").context
    path = host.add_skill("ops/certs", "Renew TLS certificates with certbot.", "First wording.")
    assert "First wording." in host.turn(request, session="added").context
    host.add_skill("ops/certs", "Prune and water tomato plants.", "Second wording.")
    assert "<skill" not in host.turn(request, session="edited").context
    assert "Second wording." in host.turn("prune my tomato plants", session="edited").context
    path.unlink()
    assert host.turn("prune my tomato plants", session="removed").context == ""
    assert LOADED in host.turn(SCAN, session="removed").context


@pytest.mark.parametrize(
    ("skills", "platform", "loads"),
    [
        ({"disabled": ["scanned-documents"]}, "cli", False),
        ({"platform_disabled": {"telegram": ["scanned-documents"]}}, "telegram", False),
        ({"platform_disabled": {"telegram": ["scanned-documents"]}}, "cron", True),
    ],
)
def test_a_disabled_skill_is_not_even_named(routed, skills, platform, loads):
    host = routed(config={"skills": skills})
    for message in (SCAN, "use the scanned-documents skill"):
        assert ("scanned-documents" in host.turn(message, platform=platform, session=message).context) is loads


@pytest.mark.parametrize(
    ("front_matter", "loads"),
    [
        ({"platforms": ["plan9"]}, False),
        ({"metadata": {"hermes": {"requires_toolsets": ["browser"]}}}, False),
        ({"metadata": {"hermes": {"fallback_for_tools": ["terminal"]}}}, False),
        ({"metadata": {"hermes": {"requires_toolsets": ["terminal"]}}}, True),
        ({"metadata": {"hermes": {"session_platforms": ["telegram"]}}}, False),
        ({"metadata": {"hermes": {"session_platforms": ["CLI"]}}}, True),
    ],
)
def test_a_skill_needs_its_system_and_its_tools(routed, monkeypatch, front_matter, loads):
    tools = _hermes.Tools(frozenset({"terminal", "skill_view"}), frozenset({"terminal", "skills"}))
    monkeypatch.setattr(_hermes, "tools_of", lambda _: tools)
    host = routed()
    host.add_skill("certs", "Renew TLS certificates with certbot.", "Steps.", **front_matter)
    assert ("certs" in host.turn("renew the TLS certificate with certbot", platform="cli").context) is loads


def test_a_skill_that_would_prompt_for_a_key_or_run_a_command_is_only_pointed_to(routed, decided):
    host = routed(config={"skills": {"inline_shell": True}})
    host.add_skill("keyed", "Needs a key.", "Steps.", required_environment_variables=["ROUTING_TEST_UNSET"])
    host.add_skill("shelled", "Runs a command.", "Today is !`date`.")
    for name, reason in (("keyed", "setup_needed"), ("shelled", "runs_commands")):
        assert host.turn(f"use the {name} skill").context.startswith(POINTER)
        assert decided(host) == ("suggested", reason)


@pytest.mark.parametrize("how", ["front matter", "policy file"])
def test_a_manual_skill_loads_only_when_it_is_named(routed, how):
    host, request = routed(), "renew the TLS certificate with certbot"
    flag = {"disable-model-invocation": how == "front matter"}
    path = host.add_skill("certs", "Renew TLS certificates with certbot.", "Steps.", **flag)
    if how == "policy file":
        assert "Steps." in host.turn(request, session="before").context
        (path.parent / "agents").mkdir()
        (path.parent / "agents/openai.yaml").write_text("policy:\n  allow_implicit_invocation: false\n")
    assert host.turn(request).context == ""
    assert "Steps." in host.turn("use the certs skill").context


def test_a_skill_whose_rules_do_not_fit_is_pointed_to_and_not_counted_as_used(routed, decided):
    host = routed()
    host.add_skill("certs", "Renew TLS certificates with certbot.", "## Rules\n\n" + "Keep the old key.\n" * 900)
    assert host.turn("renew the TLS certificate with certbot").context.startswith(POINTER)
    assert decided(host) == ("suggested", "rules_do_not_fit")
    assert not (host.path / "skills/.usage.json").exists()


def test_each_profile_routes_among_its_own_skills(routed, tmp_path):
    other = routed().other_profile(tmp_path / "other")
    other.configure(["routing"])
    other.add_skill("certs", "Renew TLS certificates with certbot.", "Steps.")
    assert other.turn(SCAN).context == ""
    assert "Steps." in other.turn("renew the TLS certificate with certbot").context


def test_a_message_with_an_image_records_no_load(routed, decided):
    host = routed()
    assert host.turn([{"type": "text", "text": SCAN}, {"type": "image_url", "image_url": {"url": "x"}}]).context == ""
    assert decided(host) == ("not_delivered", "message_has_images")
    assert LOADED in host.turn(SCAN).context


def test_shadow_records_the_load_and_changes_nothing(routed, decided):
    host = routed({"features": {"routing": "shadow"}})
    assert host.turn(SCAN).context == ""
    assert decided(host) == ("loaded", "local_match")
    assert not (host.path / "skills/.usage.json").exists()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"automatic_skill_routing_mode": False}, ("skipped", "routing_mode_off")),
        ({"automatic_skill_consumer_mode": "advisory"}, ("suggested", "local_match")),
        ({"automatic_skill_mandatory_skills": ["release-notes"]}, ("suggested", "mandatory_conflict")),
        ({"automatic_skill_platforms": ["telegram"]}, ("skipped", "platform_not_listed")),
        ({"automatic_skill_candidates": ["trip-planning"]}, ("nothing", "no_local_match")),
        (
            {"automatic_skill_candidates": [{"name": "trip-planning", "description": "Turn a scanned PDF into text"}]},
            ("loaded", "local_match"),
        ),
    ],
)
def test_settings_narrow_what_happens(routed, decided, settings, expected):
    host = routed(settings)
    host.turn(SCAN)
    assert decided(host) == expected


@pytest.mark.parametrize(
    "message", ["\ud800 \0 pdf", "pdf " * 1_250_000, "\n" * 100_000 + "x", "扫" * 100_000], ids=len
)
def test_strange_and_huge_messages_are_decided(routed, decided, message):
    host = routed(features=["routing", "embeddings"])
    host.turn(message)
    assert decided(host)[0] != "failed"


def test_broken_skill_files_do_not_spoil_the_rest(routed):
    host = routed()
    broken = {"binary": b"\xff\xfe\0", "empty": b"", "odd": b"---\nname: [1]\ndescription: {a: b}\nmetadata: 3\n---\n"}
    for name, content in broken.items():
        (host.path / "skills" / name).mkdir()
        (host.path / "skills" / name / "SKILL.md").write_bytes(content)
    (host.path / "skills/empty/loop").symlink_to(host.path / "skills")
    assert LOADED in host.turn(SCAN).context
