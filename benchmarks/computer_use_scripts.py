"""Scripts that play Jev's part in MiniWoB++ tasks. Each yields steps, and reads only the request's state."""

import calendar
import re
from datetime import datetime
from re import escape

TASKS = {}
SUBMIT = 'CLICK button.* "Submit"'


class Screen:
    def show(self, state):
        self.goal, self.text, self.controls = state["goal"], state["page"]["text"], state["controls"]
        self.values = state["values"]

    def find(self, pattern):
        """The numbers of the controls whose line matches."""
        return [number for number, line in self.controls.items() if re.search(pattern, line)]

    def says(self, pattern):
        return re.search(pattern, self.goal)[1]

    @property
    def quoted(self):
        return self.says(r'"([^"]+)"')


def solves(names, values=lambda goal, text: {}):
    """`values` writes the call's `text_inputs` from the task's first screen."""

    def register(script):
        TASKS.update(dict.fromkeys(names.split(), (script, values)))
        return script

    return register


def named(name, role=r"\w+"):
    return rf'{role}(?: \([^)]*\))? "{escape(name)}"'


def click(number):
    return f"CLICK ^{number} "


def quotes(goal):
    return re.findall(r'"([^"]+)"', goal)


# Buttons, links and boxes


@solves("click-button unicode-test click-link")
def _(s):
    yield f"CLICK {named(s.quoted, '(?:button|clickable)')}"


@solves("click-test click-dialog")
def _(s):
    yield "CLICK button"


@solves("click-test-2 click-test-transfer")
def _(s):
    yield "CLICK " + named(s.says(r"button (\w+)"))


@solves("click-button-sequence")
def _(s):
    yield from ("CLICK ONE", "CLICK TWO")


@solves("click-dialog-2")
def _(s):
    yield "CLICK " + named("Close" if s.quoted == "x" else s.quoted)


@solves("click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option")
def _(s):
    for name in s.says("Select (.*) and click").split(", "):
        if name != "nothing":
            yield "CLICK " + named(name, "(?:checkbox|radio)")
    yield SUBMIT


@solves("click-widget")
def _(s):
    yield "CLICK " + {"text": r"textbox(?! \(multi)", "textarea": "multiline"}.get(s.quoted, rf"^\d+ {s.quoted}")


@solves("focus-text focus-text-2")
def _(s):
    yield click(s.find("textbox")[int(s.says(r"(\d|$)") or 1) - 1])


@solves("odd-or-even")
def _(s):
    for row, number in enumerate(re.findall(r"-?\d+", s.text)):
        yield click(s.find(named("Odd" if int(number) % 2 else "Even"))[row])
    yield SUBMIT


@solves("use-spinner")
def _(s):
    wanted = int(s.says(r"(-?\d+)"))
    yield from [f"CLICK spinner-{'up' if wanted > 0 else 'down'}"] * abs(wanted)
    yield SUBMIT


@solves("generate-number")
def _(s):
    def fits(number):
        if bound := re.search(r"(less|greater) than (\d+)", s.goal):
            return number < int(bound[2]) if bound[1] == "less" else number > int(bound[2])
        return number % 2 == ("odd" in s.goal)

    while not ((shown := re.search(r"(?m)^\d+$", s.text)) and fits(int(shown[0]))):
        yield "CLICK Generate"
    yield SUBMIT


# Lists, tabs, menus and calendars


@solves("choose-list click-scroll-list")
def _(s):
    for name in s.says("Select (.*) from the").split(", "):
        if not s.find(rf'\(selected.*"{escape(name)}"'):
            yield "SELECT " + named(name)
    yield SUBMIT


@solves("form-sequence-3")
def _(s):
    yield "CLICK ▾"
    yield "CLICK " + named(s.says("Choose (.*) from"))
    yield "CLICK " + named(s.quoted)


@solves("click-tab")
def _(s):
    yield "CLICK " + named(s.says(r"(Tab #\d)"))


@solves("click-collapsible click-collapsible-nodelay")
def _(s):
    yield from ("CLICK Section", 'CLICK "Submit"')


@solves(
    "click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard click-collapsible-2 click-collapsible-2-nodelay"
)
def _(s):
    link = named(s.quoted, "clickable")
    for panel in range(1 if "section" in s.goal else 2, 7):
        if not s.find(link):
            yield f'CLICK {panel}"'
    yield f"CLICK {link}"


@solves("click-menu")
def _(s):
    *menus, item = s.says("Select (.*)").split(">")
    yield from (f"HOVER {named(menu)}" for menu in menus)
    yield f"CLICK {named(item)}"


@solves("navigate-tree")
def _(s):
    while not s.find(named(s.quoted)):
        yield "CLICK expandable-hitarea"
    yield "CLICK " + named(s.quoted)


@solves("phone-book")
def _(s):
    while s.says(r"Find (\w+)") not in s.text.splitlines():
        yield 'CLICK ">"'
    yield click(s.find("clickable")[["phone", "email", "address"].index(s.says(r"their (\w+)"))])


@solves("choose-date choose-date-easy choose-date-medium choose-date-nodelay")
def _(s):
    month, day, _ = map(int, s.says(r"([\d/]{8,})").split("/"))
    yield "CLICK textbox"
    while f"{calendar.month_name[month]} 20" not in s.text:
        yield "CLICK Prev"
    yield "CLICK " + named(str(day), "link")
    yield SUBMIT


@solves("social-media-all social-media-some")
def _(s):
    icons = rf"in: {s.quoted.lower()}\b.*{s.says(r'(@[a-z]+)')}\b"
    for position in range(int(s.says(r"on (\d+|(?=all))") or len(s.find(icons)))):
        yield click(s.find(icons)[position])
    yield SUBMIT


@solves("social-media")
def _(s):
    user, action = s.says(r"(@\w+)"), s.quoted
    direct = action in ("Reply", "Retweet", "Like")
    yield rf"CLICK in: {action.lower() if direct else 'more'}\b.*{user}\b"
    yield f'CLICK "{action}'


@solves("email-inbox-important")
def _(s):
    yield "CLICK star: " + s.says(r"by (\w+)")


# Typing


def types_and_submits(names, values, button='button "Submit"'):
    @solves(names, values)
    def _(s):
        for number in range(1, 4):
            if f"[value {number}]" in s.values:
                yield rf"TYPE_TEXT ^\d+ \[value {number}\]|^\d+ textbox"
        yield f"CLICK {button}"


def reformatted(pattern, given, wanted):
    return lambda goal, _: {"answer": datetime.strptime(re.search(pattern, goal)[0], given).strftime(wanted)}


def table_cells(goal, text):
    labels = re.findall(r"(?m)^(.+):$", text) or [re.search("value of (.*) into", goal)[1]]
    return {label: re.search(rf"(?m)^{label}\s(.*)", text)[1] for label in labels}


def sum_of(_, text):
    left, sign, right = re.search(r"(\d+) ([-+x]) (\d+) =", text).groups()
    return {"math-answer": str({"+": int.__add__, "-": int.__sub__, "x": int.__mul__}[sign](int(left), int(right)))}


def movie(goal, text):
    genre, director, year = re.search(r"for (\w+) movies directed by (\w+) from year (\d+)", goal).groups()
    return {"genre": genre, "director": director, "date" if "Date" in text else "year": year}


types_and_submits("enter-text enter-text-dynamic", lambda goal, _: {"answer": quotes(goal)[0]})
types_and_submits(
    "enter-text-2", lambda goal, _: {"answer": (str.upper if "upper" in goal else str.lower)(quotes(goal)[0])}
)
types_and_submits("enter-date", reformatted(r"[\d/]{8,}", "%m/%d/%Y", "%Y-%m-%d"))
types_and_submits("enter-time", reformatted(r"\d+:\d+ .M", "%I:%M %p", "%H:%M"))
types_and_submits("read-table read-table-2", table_cells)
types_and_submits("simple-arithmetic", sum_of)
types_and_submits("multi-layouts multi-orderings", movie, button='"(?:Submit|Search|Go!)"')


@solves("form-sequence-2", lambda goal, _: {"number": quotes(goal)[0]})
def _(s):
    radio, box = (int(place) - 1 for place in re.findall(r"(\d)(?:st|nd|rd)", s.goal))
    yield click(s.find("radio")[radio])
    yield f"TYPE_TEXT ^{s.find('textbox')[box]} "
    yield SUBMIT


@solves("search-engine", lambda goal, _: {"search": quotes(goal)[0]})
def _(s):
    page, place = divmod(int(s.says(r"(\d+)\w\w search")) - 1, 3)
    yield from ("TYPE_TEXT", "CLICK button")
    if page:
        yield "CLICK " + named(str(page + 1))
    yield click(s.find("link")[place])


@solves("email-inbox-reply", lambda goal, _: {"reply": quotes(goal)[0]})
def _(s):
    yield 'CLICK "' + s.says(r"by (\w+)")
    yield from ('CLICK "Reply"', "TYPE_TEXT", "CLICK send-reply")


@solves("email-inbox-forward", lambda goal, _: {"to": re.search(r"to (\w+)\.", goal)[1]})
def _(s):
    yield 'CLICK "' + s.says(r"by (\w+|\[value 1)").replace("[", r"\[")
    yield from ('CLICK "Forward"', "TYPE_TEXT", "CLICK send-forward")
