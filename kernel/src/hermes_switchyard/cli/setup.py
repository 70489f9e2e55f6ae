"""`switchyard setup`: one recommended choice, the gate and Jev, and the rest for those who customise."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Collection

from ..console.output import Table, say, show, warn
from ..contract.contributions import OptIn, UsageError
from ..contract.settings import SETTINGS_PATH
from ..footprint import enabling, spare_settings
from ..runtime.features import Installed
from ..runtime.profile import Profile
from . import consent, opt_ins, status, toggles
from .asking import ask, choose, confirm
from .preparing import prepare
from .toggles import save

_LANGUAGES = ("all", "en", "auto")
_TAKE_IT = "hermes switchyard setup --recommended"
_DONE = 'Set up. Restart any running Hermes or gateway, or see it now:\n  hermes switchyard try "thanks"'


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--recommended", action="store_true", help="ask nothing, and take the recommended, all-local setup")
    add("--yes", "-y", action="store_true", help="ask nothing, and turn on no opt-in and no hosting")
    add("--provider", choices=consent.CHOICES, help="ask Jev there when unsure")
    add("--features", metavar="A,B", help="switch these on and the rest off; default: all")
    add("--languages", choices=_LANGUAGES, help="`all` adds a model for other languages than English")
    add("--just-installed", help=SUPPRESS)  # the features that were named to an installer
    add("--exit-if-hosted", type=int, help=SUPPRESS)  # with this code: the installer has more to add, and calls again


def run(profile: Profile, args: Namespace) -> int:
    _restore_settings(profile)
    toggles.settle(profile)
    _switch_named(profile, args.features or args.just_installed or "", others_off=args.just_installed is None)
    save(profile, enabling.changes(profile.host_config, enable=True))
    if args.languages:
        _set_languages(profile, args.languages)
    asking = not (args.yes or args.recommended)
    if args.provider != "none" and (args.provider or args.yes):
        consent.show_what_leaves(profile)
    if args.provider:  # before any other question: a script's first line is the key
        consent.use_provider(profile, args.provider, asking=asking)
    if args.recommended:
        _show_recommendation(profile)
        _take_recommendation(profile)
    elif asking:
        _interview(profile, args)
    if args.exit_if_hosted and profile.way_out.hosting():
        return int(args.exit_if_hosted)
    prepare(profile)
    _conclude(profile)
    return 0


def _restore_settings(profile: Profile) -> None:
    if changes := spare_settings.to_restore(profile.home, profile.host_config):
        save(profile, changes)
        say("Your Switchyard settings were gone from config.yaml. The copy that `uninstall` kept is back.")
    spare_settings.discard(profile.home)


def _interview(profile: Profile, args: Namespace) -> None:
    _show_recommendation(profile)
    # Whoever has turned part of it down keeps that choice by pressing Enter.
    declined = any(opt_in.setting in profile.configuration.values for opt_in in _still_off(profile))
    default = "no" if declined else "yes"
    question = f"\nUse the recommended setup? yes, no (leave things as they are) or customise [{default}]"
    answer = choose(question, ("yes", "no", "customise"))
    if answer is None:
        return
    if (answer or default) == "yes":
        _take_recommendation(profile)
    asked = _offer_each(profile, lambda opt_in: opt_in.offer == "asked")
    if not args.provider and (provider := consent.ask_provider(profile)):
        consent.use_provider(profile, provider, asking=True)
    if answer == "customise":
        if not (args.features or args.just_installed):
            _ask_features(profile)
        _offer_each(profile, lambda opt_in: opt_in.setting not in asked)
        if not args.languages:
            _ask_languages(profile)


def _still_off(profile: Profile) -> list[OptIn]:
    """What taking the recommendation would turn on."""
    return [o for feature, o in opt_ins.offered(profile) if o.offer == "recommended" and not opt_ins.is_on(feature, o)]


def _show_recommendation(profile: Profile) -> None:
    recommended = [opt_in for _, opt_in in opt_ins.offered(profile) if opt_in.offer == "recommended"]
    live = [name for name, feature in profile.configuration.features.items() if feature.active and feature.mode == "on"]
    settings = {opt_in.setting: True for opt_in in recommended}
    for feature, preview in profile.calls.bound("preview_setup", features=live, settings=settings):
        try:
            for line in preview() or ():
                say(line)
        except Exception as error:
            warn(f"{feature} has no preview ({type(error).__name__}).")
    rows = [("the defaults", "Whatever each feature does unless told otherwise.")]
    rows += [(opt_ins.title(opt_in), opt_in.summary) for opt_in in recommended]
    say()
    show([Table("Recommended. It runs on this machine and needs no key", ("", ""), rows)])


def _take_recommendation(profile: Profile) -> None:
    for opt_in in _still_off(profile):
        save(profile, opt_ins.changes(profile, opt_in, on=True))


def _switch_named(profile: Profile, answer: str, *, others_off: bool, among: Collection[str] | None = None) -> None:
    if not (words := answer.replace(",", " ").split()):
        return
    features = profile.configuration.features
    among = features if among is None else among
    chosen = set(among) if words == ["all"] else {toggles.installed_name(profile, word) for word in words}
    modes = {name: "on" for name in chosen if features[name].mode == "off"}  # one in shadow stays there
    if others_off:
        modes |= {name: "off" for name in among if name not in chosen and features[name].mode != "off"}
    toggles.switch(profile, modes)


def _ask_features(profile: Profile) -> None:
    hosted = bool(profile.way_out.hosting())
    features = [f for f in profile.configuration.features.values() if hosted or not f.manifest.needs_jev]
    if not features:
        return
    names = [feature.name for feature in features]
    current = [feature.name for feature in features if feature.mode != "off"]
    say()
    show([Table("Features", ("", ""), [(feature.name, feature.manifest.summary) for feature in features])])
    while True:
        answer = ask(f"\nWhich features, separated by commas? [{'all' if current == names else ','.join(current)}]")
        try:
            _switch_named(profile, answer or "", others_off=True, among=names)
            return
        except UsageError as error:
            say(f"Try again: {error}.")


def _languages(profile: Profile) -> str | None:
    """The setting, if a feature that is on has it."""
    features = profile.configuration.features.values()
    return next(filter(None, (getattr(feature.settings, "languages", None) for feature in features)), None)


def _set_languages(profile: Profile, languages: str) -> None:
    if (current := _languages(profile)) is None:
        warn("--languages was ignored: no feature that is on has a model for languages.")
    elif languages != current:
        save(profile, {(*SETTINGS_PATH, "languages"): languages})


def _ask_languages(profile: Profile) -> None:
    if current := _languages(profile):
        question = f"\nWhich languages do you write in? all, en or auto (by your locale and history) [{current}]"
        _set_languages(profile, choose(question, _LANGUAGES) or current)


def _offer_each(profile: Profile, wanted: Callable[[OptIn], bool]) -> list[str]:
    """Returns the settings that it asked about. What needs Jev is offered only with Jev, or to turn it off."""
    hosted = bool(profile.way_out.hosting())
    asked = []
    for feature, opt_in in list(opt_ins.offered(profile)):
        if wanted(opt_in) and (hosted or not opt_in.needs_jev or opt_ins.is_on(feature, opt_in)):
            save(profile, _offer(profile, feature, opt_in, hosted=hosted))
            asked.append(opt_in.setting)
    return asked


def _offer(profile: Profile, feature: Installed, opt_in: OptIn, *, hosted: bool) -> dict[tuple[str, ...], object]:
    """The changes that the user's answer calls for."""
    title = opt_ins.title(opt_in)
    say(f"\n{title[0].upper()}{title[1:]}: {opt_in.summary}")
    if hosted and opt_in.sends:
        say(f"  Jev may be sent: {opt_in.sends}")
    if opt_in.hermes_config:
        say(f"  While on, it replaces Hermes's {' and '.join(opt_in.hermes_config)}.")
    was_on = opt_ins.is_on(feature, opt_in)
    advised = opt_in.offer == "recommended" and opt_in.setting not in profile.configuration.values
    on = confirm("Keep it on?" if was_on else "Turn it on?", was_on, advised=advised)
    if on == was_on:
        return {(*SETTINGS_PATH, opt_in.setting): False} if advised and not on else {}  # not to be advised again
    needs = opt_in.needs if on else {}
    needed = {name: ask(f"{prompt}:") or getattr(feature.settings, name) for name, prompt in needs.items()}
    if not all(needed.values()):
        say("Left off, since it needs that.")
        return {}
    return {(*SETTINGS_PATH, name): value for name, value in needed.items()} | opt_ins.changes(profile, opt_in, on=on)


def _conclude(profile: Profile) -> None:
    report = status.collect(profile)
    features = report["features"]
    every = [opt_in for feature in features.values() for opt_in in feature["opt_ins"].values()]
    rows = [
        ("Features", ", ".join(name for name, feature in features.items() if feature["acting"]) or "none"),
        ("Opt-ins", ", ".join(opt_in["title"] for opt_in in every if opt_in["acting"]) or "none"),
    ]
    say()
    acting = Table("Acting", ("", ""), rows, "`hermes switchyard features` lists the rest.")
    show([acting, _reminder(profile), report["hosting"]["summary"], *status.advice(report), _DONE])


def _reminder(profile: Profile) -> str:
    """For those who update with `--yes`, and so never see the recommendation."""
    undecided = [opt_ins.title(o) for o in _still_off(profile) if o.setting not in profile.configuration.values]
    return f"Recommended, and still off: {', '.join(undecided)}.\n  {_TAKE_IT}" if undecided else ""
