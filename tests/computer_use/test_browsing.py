"""What the tool can see and do in real Chromium."""

import time
from urllib.parse import parse_qs, urlsplit

import pytest

from hermes_switchyard import MAX_OPTIONS, MAX_REQUEST_BYTES
from hermes_switchyard_computer_use.testing import Site

WIN = "document.body.append('You won')"


def table(request):
    return list(request["state"]["controls"].values())


def test_a_form_is_filled_in_and_submitted_with_one_request_per_step(browse, site, jev):
    site.pages["/sent"] = "<title>Sent</title>Thank you"
    form = """<form action=/sent>
        <label>Full name: * <input name=who></label> <input name=day type=date aria-label=Day>
        <label for=note>Note</label><textarea id=note name=note>old</textarea>
        <label>Size <select name=size><option>Small<option>Large</select></label>
        <input id=gift name=gift type=checkbox style="display:none"><label for=gift>Gift wrap</label>
        <button>Submit</button></form>"""
    script = ["TYPE_TEXT name", "TYPE_TEXT Day", "TYPE_TEXT Note", "SELECT Large", "CLICK checkbox", "CLICK Submit"]

    result = browse(form, *script, typing={"full name": "Zoë 李", "Day": "2031-04-05", "Note": "a\nb\n"}, until="Thank")

    assert (result["status"], result["verified"], result["title"]) == ("completion_candidate", True, "Sent")
    sent = {name: value for name, (value,) in parse_qs(urlsplit(site.visits[-1]).query).items()}
    assert sent == {"who": "Zoë 李", "day": "2031-04-05", "note": "a\r\nb\r\n", "size": "Large", "gift": "on"}
    effects = [action["effect_status"] for action in result["actions"]]
    assert effects == ["text_entered"] * 3 + ["document_changed"] * 2 + ["url_changed"]
    assert [action["goal_verified"] for action in result["actions"]] == [False] * 5 + [True]
    assert result["jev_request_count"] == len(jev.requests) == 7


def test_the_table_names_usable_controls_in_any_script_through_frames_and_shadow_roots(browse, site, jev):
    site.pages |= {"/frame": "<button>In a frame</button>", "/hidden": "<button>In a hidden frame</button>"}
    page = """<a href=#top>次へ</a> <button aria-label="بحث">🔍</button>
        <a href=/x><img alt=Главная width=9 height=9></a>
        <span id=l>Labelled</span><input aria-labelledby=l> <div style="cursor:pointer">Styled</div>
        <button hidden>Hidden</button> <button disabled>Disabled</button>
        <details><summary>More</summary><a href=/y>Shut</a></details>
        <table><tr><td>Pears<td><button>Edit</button><tr><td>Plums<td><button>Edit</button></table>
        <x-button id=x>Slotted</x-button>
        <script>x.attachShadow({mode:'open'}).innerHTML='<button><slot></slot></button>'</script>
        <iframe src=/frame></iframe><iframe src=/hidden style="visibility:hidden"></iframe>"""

    browse(page)

    assert table(jev.requests[0]) == [
        'link "次へ"',
        'button "بحث"',
        'link "Главная"',
        'textbox "Labelled"',
        'clickable "Styled"',
        'button (collapsed) "More"',
        'button "Edit" in: Pears Edit',
        'button "Edit" in: Plums Edit',
        'button "Slotted"',
        'button "In a frame"',
    ]


def test_a_field_without_a_label_is_named_by_the_words_beside_it(browse, jev):
    browse("<div><input><p>Below</p></div><div><input><p>Also below</p></div>Before <input> Some prose. <input>")

    assert table(jev.requests[0]) == ['textbox "Below"', 'textbox "Also below"', 'textbox "Before"', "textbox"]


def test_a_menu_that_opens_over_the_target_as_the_pointer_arrives_is_not_clicked(browse):
    page = f"""<button onmouseenter="m.hidden = false">Go</button>
        <button id=m hidden style="position:fixed;inset:0;width:100%" onclick="{WIN}">Other</button>"""

    assert browse(page, "CLICK Go", until="You won")["actions"] == []


def test_a_frame_from_another_origin_can_be_typed_into_and_clicked(browse, settings):
    inner = f"<input aria-label=City id=c><button onclick=\"c.value == 'Oslo' && {WIN}\">Go</button>"
    with Site({"/": inner}) as other:
        settings["browser_allowed_hosts"].append("localhost")
        page = f"<div style='height:2000px'></div><iframe src=http://localhost:{other.server_port}/></iframe>"

        assert browse(page, "TYPE_TEXT City", "CLICK Go", typing={"City": "Oslo"}, until="You won")["verified"]


def test_enter_submits_a_search_box_that_has_no_button(browse, site):
    site.pages["/find"] = "3 results"
    page = "<form action=/find><input name=q placeholder='Search the docs'></form>"

    assert browse(page, "TYPE_TEXT", "PRESS_ENTER", typing={"search": "otters"}, until="3 results")["verified"]


def test_a_new_tab_is_followed_and_going_back_retraces_the_way(browse, site, jev):
    site.pages |= {"/tab": "<title>tab</title><a href=/deep>Deeper</a>", "/deep": "<title>deep</title><a href=/>Up</a>"}
    page = "<title>first</title><a href=/tab target=_blank>Open</a>"

    browse(page, "CLICK Open", "CLICK Deeper", "GO_BACK", "GO_BACK")

    assert [request["state"]["page"]["title"] for request in jev.requests] == ["first", "tab", "deep", "tab", "first"]
    assert "GO_BACK" not in jev.requests[-1]["questions"]["operation"]["criteria"]


def test_scrolling_reveals_what_loads_lazily_and_text_follows_the_viewport(browse, jev):
    lines = "".join(f"<p>Paragraph {number} {'words ' * 30}</p>" for number in range(120))
    page = f"""{lines}<script>onscroll = () => scrollY > 2000 && !window.b &&
        document.body.insertAdjacentHTML('beforeend', `<button id=b onclick="{WIN}">Late</button>`)</script>"""

    assert browse(page, "SCROLL_DOWN", "SCROLL_DOWN", "CLICK Late", until="You won")["verified"]
    first, _, third, _ = (request["state"]["page"]["text"] for request in jev.requests)
    assert first.startswith("Paragraph 0 ")
    assert "Paragraph 0 " not in third


def test_an_inner_list_scrolls_by_itself(browse):
    page = f"""<div style="height:90px;overflow:auto" onscroll="{WIN}"><p style="height:900px">Terms</p></div>"""

    assert browse(page, "SCROLL_DOWN Terms", until="You won")["verified"]


def test_jev_is_not_asked_until_a_late_page_has_drawn_its_controls(browse, jev):
    page = f"""Loading<script>
        setTimeout(() => document.body.innerHTML = `<button onclick="{WIN}">Go</button>`, 800)</script>"""

    assert browse(page, "CLICK Go", until="You won")["verified"]
    assert all(map(table, jev.requests))


@pytest.mark.parametrize(
    "later",
    ["fetch('/slow').then(show)", "setTimeout(show, 400)", "this.ariaExpanded = true; setTimeout(show, 700)"],
    ids=["request", "debounce", "menu that is open but empty"],
)
def test_the_next_look_waits_for_the_reaction_to_finish(browse, site, later):
    site.pages["/slow"] = lambda exchange: (time.sleep(0.4), exchange.reply({}))
    spinner = "" if "Expanded" in later else "document.title = 'Busy';"
    page = f"""<button onclick="{spinner}{later}">Open</button>
        <script>show = () =>
        document.body.insertAdjacentHTML('beforeend', `<button onclick="{WIN}">Item</button>`)</script>"""

    assert browse(page, "CLICK Open", "CLICK Item", until="You won")["verified"]


def test_controls_under_a_cookie_wall_appear_once_it_is_refused(browse, jev):
    page = f"""<button onclick="{WIN}">Read</button><div role=dialog style="position:fixed;inset:0;background:#fff">
        We use cookies to keep you logged in. Allow them?
        <button onclick="this.parentNode.remove()">Reject all</button></div>"""

    assert browse(page, "CLICK Reject", "CLICK Read", until="You won")["verified"]
    assert table(jev.requests[0]) == ['button "Reject all"']


def test_a_target_among_ten_thousand_links_is_reached_within_the_request_limits(browse, site, jev):
    site.pages["/8765"] = "You won"
    page = "".join(f"<p><a href=/{number}>Report {number} {'報告' * 100}</a></p>" for number in range(10_000))

    assert browse(page, "CLICK Report 8765 ", goal="Open report 8765", until="You won")["verified"]
    assert len(jev.raw_requests[0]) < MAX_REQUEST_BYTES
    assert len(jev.requests[0]["questions"]["click_target"]["criteria"]) <= MAX_OPTIONS


def test_a_page_that_reuses_the_browsers_names_and_forbids_scripts_still_works(browse, site):
    site.pages["/strict"] = "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">You won"
    page = """<script>var URL = Node = 1</script>
        <form>Guests <input name=children><a href=/strict>Go</a><a href=/other>Go</a></form>"""

    assert browse(page, "CLICK Go", until="You won")["verified"]


def test_broken_text_in_a_page_does_no_harm(browse):
    page = (
        f"""<button id=b onclick="{WIN}"></button><script>b.textContent = document.title = 'Go \\ud800\\0'</script>"""
    )

    assert browse(page, "CLICK Go", until="You won")["verified"]


@pytest.mark.parametrize(("label", "other", "wanted"), [("नीम", "नाम", "नीम"), ("关键词", "姓名", "搜索关键词")])
def test_a_value_finds_its_field_in_scripts_with_vowel_signs_or_no_spaces(browse, site, label, other, wanted):
    page = f"<form><input name=a aria-label={other}><input name=b aria-label={wanted}><button>Go</button></form>"

    browse(page, "TYPE_TEXT", "CLICK Go", typing={label: "fern"})

    assert site.visits[-1] == "/?a=&b=fern"


def test_a_control_drawn_after_jev_saw_no_way_on_is_still_used(browse):
    page = """<button>Help</button><button id=late hidden onclick="document.body.append('Started')">Start</button>
        <script>setTimeout(() => (late.hidden = false), 1200)</script>"""

    assert browse(page, "BLOCKED", "CLICK Start", until="Started")["verified"]


@pytest.mark.parametrize("delay", ["setTimeout(show, 1600)", "fetch('/slow').then(show)"])
def test_a_slow_reaction_is_not_taken_for_a_dead_button(browse, site, delay):
    site.pages["/slow"] = lambda exchange: (site.closing.wait(3), exchange.reply(b""))
    page = f"""<script>show = () => document.body.append('Ready')</script><button onclick="{delay}">Go</button>"""

    result = browse(page, "CLICK Go", until="Ready")

    assert (result["verified"], result["actions"][0]["effect_observed"]) == (True, True)


def test_a_frame_whose_sandbox_forbids_scripts_can_be_used(browse, site):
    site.pages |= {"/inner": "<a href=/end>Onward</a>", "/end": "Arrived"}

    assert browse("<iframe sandbox src=/inner></iframe>", "CLICK Onward", until="Arrived")["verified"]


@pytest.mark.parametrize("link", ["<a href=/end><p style=float:left>", "<a href=/end style=display:contents><p>"])
def test_a_link_with_no_box_of_its_own_is_clicked_on_its_content(browse, site, link):
    site.pages["/end"] = "Arrived"

    assert browse(f"{link}Card</p></a>", "CLICK Card", until="Arrived")["verified"]


def test_an_icon_is_clicked_only_once_the_image_for_its_hover_has_loaded(browse, site):
    icon = b'<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>'
    svg = {"Content-Type": "image/svg+xml"}
    site.pages["/plain.svg"] = lambda exchange: exchange.reply(icon, headers=svg)
    site.pages["/hover.svg"] = lambda exchange: (site.closing.wait(0.4), exchange.reply(icon, headers=svg))
    page = """<style>span { content: url(plain.svg) } span:hover { content: url(hover.svg) }</style><img src=plain.svg>
        <span role=button aria-label=Star onclick="this.after('Starred')"></span>"""

    result = browse(page, "CLICK Star", until="Starred")

    assert (result["verified"], len(result["actions"])) == (True, 1)
