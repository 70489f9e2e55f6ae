import json

import pytest

from hermes_switchyard import cli
from hermes_switchyard_computer_use.condition import Condition
from hermes_switchyard_computer_use.task import read_task, unsupported
from hermes_switchyard_computer_use.view import Control, View

TOOL = "jev_computer_use"


def test_the_advertised_schema_fits_its_budget(host):
    assert len(json.dumps({"type": "function", "function": host.visible_tools()[TOOL]})) <= 1100


def test_the_tool_is_hidden_when_hosting_is_off(switchyard):
    assert TOOL not in switchyard(["computer_use"]).visible_tools()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"goal": "Please log in and read the news"}, "dom_authentication_unsupported"),
        ({"goal": "Open the form, then upload my CV"}, "dom_file_upload_unsupported"),
        ({"goal": "Use my current browser session"}, "dom_existing_session_unsupported"),
        ({"goal": "Type otters into the search box"}, "dom_text_input_value_required"),
        ({"text_inputs": [{"field_label": "Password", "value": "x"}]}, "dom_sensitive_text_input_unsupported"),
        ({"allowed_hotkeys": ["SAVE"]}, "dom_hotkey_unsupported"),
    ],
)
def test_what_it_will_not_do_is_refused_before_anything_starts(browse, site, jev, arguments, code):
    result = browse("Hello", **arguments)

    assert (result["status"], result["failure_reason"]) == ("unsupported_capability", code)
    assert (site.connections, jev.requests) == (0, [])


@pytest.mark.parametrize("goal", ["Find the help page on how to log in", "Enter the site", "Find the upload limit"])
def test_a_goal_that_only_mentions_such_things_is_accepted(goal):
    assert unsupported(read_task({"goal": goal, "start_url": "https://example.com"}, 100)) == []


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"start_url": ""}, "start_url"),
        ({"goal": "  "}, "goal"),
        ({"max_steps": 101}, "max_steps"),
        ({"allowed_hotkeys": ["ctrl+w"]}, "SELECT_ALL"),
        ({"completion_condition": {"text": "x"}}, "completion_condition"),
        ({"text_inputs": [{"field_label": "a", "value": ""}] * 2}, "twice"),
        ({"public_or_sanitized_data_ack": False}, "ack_required"),
    ],
)
def test_a_bad_argument_is_named(browse, arguments, named):
    assert named in browse("Hello", **arguments)["error"]["reason"]


def test_a_bad_allowed_host_is_named(browse, settings):
    settings["browser_allowed_hosts"] = ["*.test"]

    assert "browser_allowed_hosts: '*.test'" in browse("Hello")["error"]["reason"]


def test_status_names_a_browser_that_is_not_there(switchyard, jev, capsys):
    switchyard(["computer_use"], {"browser_executable": "no-such-chrome"}, jev=jev)

    assert cli.main(["status", "--check"]) == 1
    assert "browser_executable" in capsys.readouterr().out


def test_a_confidential_turn_keeps_the_tool_from_starting(browse, host, site):
    host.turn("Company confidential: check the staging page")

    assert (browse("Hello")["status"], site.connections) == ("error", 0)


def test_the_start_and_the_condition_can_come_from_the_goal():
    task = read_task({"goal": 'From (https://example.com/Io_(moon)), go on until the title contains "Jupiter".'}, 100)

    assert task.start_url == "https://example.com/Io_(moon)"
    assert task.condition == Condition(title_contains="Jupiter", source="derived_goal_title")


def test_every_part_of_a_condition_must_hold():
    view = View("https://example.com/caf%C3%A9/", "Menu", "Soup of\nthe day", [Control(0, "press", "link", "Next")])
    parts = {"url_equals": "https://example.com/café", "text_contains": "OF THE", "element_label": "next"}

    assert Condition(**parts).holds(view)
    assert not Condition(**parts, title_contains="Bill").holds(view)
