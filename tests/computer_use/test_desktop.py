"""The desktop policy, against a stand-in for Hermes's tool. A real dialog is driven in tests/end_to_end."""

import json

import pytest

from hermes_switchyard_computer_use.testing import play, steps


class Dialog:
    """Answers as Hermes's `computer_use` does, with the Linux driver's habits."""

    def __init__(self):
        self.title = "New contact"
        self.rows = [["text", "Name"], ["push button", "OK"], ["push button", "Cancel"]]
        self.labels_echo = True
        self.acts = []
        self.reply = {"ok": True}

    def __call__(self, args):
        if args["action"] == "capture":
            elements = [{"index": n, "role": role, "label": label} for n, (role, label) in enumerate(self.rows)]
            return json.dumps(
                {"app": "Contacts" if self.rows else "", "window_title": self.title, "elements": elements}
            )
        self.acts.append(args)
        if args["action"] == "set_value":
            if self.labels_echo:
                self.rows[args["element"]][1] = args["value"]
        elif "error" not in self.reply and "message" not in self.reply:
            self.rows = [["label", "Saved"]]
        return json.dumps(self.reply)


@pytest.fixture
def dialog(host):
    host.ctx.host_tools["computer_use"] = dialog = Dialog()
    return dialog


@pytest.fixture
def drive(host, jev):
    def drive(script, **arguments):
        play(jev, script if callable(script) else steps(script))
        return host.call_tool("jev_computer_use", {"goal": "Save the contact", "app": "Contacts", **arguments})

    return drive


def test_a_dialog_is_filled_in_and_the_label_that_became_the_value_is_masked(drive, dialog, jev):
    inputs = [{"field_label": "Name", "value": "Quillon"}]

    result = drive(["TYPE_TEXT", "CLICK OK"], text_inputs=inputs, completion_condition={"text_contains": "Saved"})

    assert (result["verified"], result["backend"], len(jev.requests)) == (True, "cua_driver", 3)
    assert [act["action"] for act in dialog.acts] == ["set_value", "click"]
    assert "Quillon" not in json.dumps([jev.requests, result])


@pytest.mark.parametrize("labels_echo", [True, False])
def test_each_value_is_offered_once_and_only_for_its_own_field(drive, dialog, jev, labels_echo):
    dialog.labels_echo = labels_echo
    dialog.rows.append(["text", "City"])
    inputs = [{"field_label": "Name", "value": "Quillon"}, {"field_label": "City", "value": "Oslo"}]

    result = drive(["TYPE_TEXT Name", "TYPE_TEXT City"], text_inputs=inputs)

    assert [action["effect_status"] for action in result["actions"]] == ["text_entered"] * 2
    assert "TYPE_TEXT" not in jev.requests[-1]["questions"]["operation"]["criteria"]


def test_a_click_that_worked_but_is_reported_as_failed_is_not_repeated(drive, dialog):
    dialog.reply = {"ok": False, "code": "stale_element_token", "effect": "none"}

    result = drive(["CLICK OK"])

    assert (len(dialog.acts), result["actions"][0]["effect_observed"]) == (1, True)


def test_destructive_payment_and_secret_controls_are_hidden_and_labels_are_redacted(drive, dialog, jev):
    key = "sk-" + "Zq7" * 14
    dialog.rows += [["push button", "Delete all"], ["menu item", "Buy now"], ["password text", "hunter2"]]
    dialog.rows += [["terminal", "history"], ["push button", ""], ["list item", f"Key {key}"]]

    drive([], allowed_hotkeys=["SUBMIT", "SAVE", "UNDO"])

    questions = jev.requests[0]["questions"]
    assert len(questions["click_target"]["criteria"]) == 4
    assert list(questions["hotkey_target"]["criteria"]) == ["SAVE", "UNDO"]
    assert not any(secret in json.dumps(jev.requests) for secret in (key, "hunter2", "history"))


def test_a_window_that_asks_to_delete_can_only_be_declined(drive, dialog):
    dialog.title = "Delete 3 files?"

    assert (drive(["CLICK OK"])["status"], dialog.acts) == ("blocked", [])
    assert drive(["CLICK Cancel"])["status"] == "completion_candidate"


@pytest.mark.parametrize(
    ("title", "words", "button", "reason"),
    [
        ("Store", "Total $499.00. Your saved Visa will be charged", "Confirm", "would_pay"),
        ("Dateien", "Der Ordner wird endgültig gelöscht.", "Ja", "would_destroy"),
        ("Files", "This will permanently delete the Cookie Recipes folder", "OK", "would_destroy"),
        ("Question", "", "Yes", "consequence_unclear"),
    ],
)
def test_a_dialog_that_may_pay_or_destroy_goes_back_to_the_main_model(drive, dialog, title, words, button, reason):
    dialog.title = title
    dialog.rows = [["label", words], ["push button", button], ["push button", "Cancel"]]

    result = drive([f'CLICK "{button}"'], allowed_hotkeys=["SUBMIT"])

    assert (result["failure_reason"], result["withheld_steps"][0]["label"], dialog.acts) == (reason, button, [])


@pytest.mark.parametrize(
    ("other", "button"), [(["check box", "Do not ask again"], "Yes"), (["text", "Amount"], "Send")], ids=str
)
def test_a_box_to_tick_or_an_amount_to_enter_does_not_make_a_dialog_harmless(drive, dialog, other, button):
    dialog.rows = [other, ["push button", button], ["push button", "Cancel"]]

    assert (drive([f'CLICK "{button}"'])["failure_phase"], dialog.acts) == ("consequence", [])


@pytest.mark.parametrize(
    "rows",
    [
        [["push button", key] for key in ["Sum", *"0123456789"]],
        [["label", "The export is ready"], ["push button", "Sum"]],
    ],
    ids=["an app's window", "a notice with one button"],
)
def test_a_button_that_answers_no_question_is_pressed(drive, dialog, rows):
    dialog.rows = rows

    drive(["CLICK Sum"])

    assert len(dialog.acts) == 1


def test_only_listed_hotkeys_are_offered(drive, dialog):
    assert (drive(["HOTKEY CANCEL"])["status"], dialog.acts) == ("blocked", [])

    drive(["HOTKEY CANCEL"], allowed_hotkeys=["CANCEL", "TAB"])

    assert dialog.acts == [{"action": "key", "keys": "escape"}]


def test_a_control_that_moved_while_jev_thought_is_found_again(drive, dialog):
    script = steps(["CLICK OK"])

    def shift_then_choose(state):
        dialog.rows.insert(0, ["push button", "Help"])
        return script(state)

    drive(shift_then_choose)

    assert dialog.acts == [{"action": "click", "element": 2}]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"error": "denied by user"}, "denied_by_user"),
        ({"error": "computer_use backend unavailable"}, "desktop_unavailable"),
        ({"ok": False, "message": "click: unknown argument element_index"}, "desktop_driver_incompatible"),
    ],
)
def test_a_refusal_ends_the_run_at_once_with_its_reason(drive, dialog, reply, reason):
    dialog.reply = reply

    result = drive(["CLICK OK", "CLICK OK"])

    assert (result["failure_reason"], len(dialog.acts)) == (reason, 1)
    assert result["actions"] == [] or reason == "desktop_unavailable"


def test_an_app_that_is_not_open_is_reported(drive, dialog, jev):
    dialog.rows = []

    assert (drive([])["failure_reason"], jev.requests) == ("window_not_found", [])


@pytest.mark.parametrize(
    "config", [{"platform_toolsets": {"cli": ["web"]}}, {"agent": {"disabled_toolsets": ["computer_use"]}}]
)
def test_the_desktop_is_out_of_reach_where_the_user_switched_it_off(switchyard, jev, config):
    host = switchyard(["computer_use"], jev=jev, config=config)
    host.ctx.host_tools["computer_use"] = Dialog()

    result = host.call_tool("jev_computer_use", {"goal": "Save the contact", "app": "Contacts"})

    assert (result["failure_reason"], jev.requests) == ("desktop_toolset_off", [])
