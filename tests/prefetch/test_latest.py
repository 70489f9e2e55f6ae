"""Asked for the latest entry of a log."""

import pytest


def log(days, per_day):
    kinds = ["INFO heartbeat", "ERROR upload failed", "INFO backup finished", "WARN slow query"]
    return [
        f"2026-03-{day:02} {number // 60:02}:{number % 60:02}:00 {kinds[number % 4]} job={day}-{number}\n"
        for day in range(1, days + 1)
        for number in range(per_day)
    ]


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("per_day", [8, 800], ids=["small", "large"])
@pytest.mark.parametrize(
    ("request_text", "from_the_end"),
    [
        ("what's the latest entry in app.log?", 1),
        ("when did the backup last finish in app.log?", 2),
        ("most recent error in app.log", 3),
    ],
)
def test_the_latest_entry_that_matches_comes_first(ask, write, order, per_day, request_text, from_the_end):
    entries = log(9, per_day)
    write("app.log", "".join(entries[::order]))
    assert ask(request_text).passages[0].text == entries[-from_the_end].strip()


def test_nothing_is_attached_if_no_entry_matches(ask, write):
    write("app.log", "".join(log(2, 8)))
    assert ask("what was the last deadlock in app.log?").passages == []
