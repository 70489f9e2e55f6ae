"""Judge the use of a control: whether it is withheld, and if not, what it may send.

A step may write to a server only on evidence that it is harmless: its name is one for looking around, it answers a
cookie notice, or it sends a form or does a routine thing where the page speaks of neither money nor loss.
"""

from __future__ import annotations

import re
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from attrs import frozen

from ..view import Control, Move
from . import names, stakes
from .amounts import count_amounts
from .concerns import Concern, Reason, Terms
from .lexicon import Concept, concepts, is_understood
from .stakes import Stakes, stakes_in

_NAME_WORDS = 6  # a longer name is content, such as a row of a list
_CHOOSING_ROLE = re.compile(r"(?i)check|radio|switch|option|^(?:page )?tab$|tree ?item|combo|list ?item|cell|label")
_MESSAGE_FIELDS = {"textarea", "email"}
_TICKED_FIELDS = {"checkbox"}
_NUMERIC_FIELDS = {"number", "range"}
_TOKEN_NAME = re.compile(r"(?i)token|csrf|nonce|confirm|^sig|^key$|^t$")


def objection(control: Control, *, sees_requests: bool = True) -> Concern | None:
    """Why the control must not be pressed. Where requests cannot be held back, a doubt is enough."""
    step = _Step(control)
    return names.objection(control) or step.objection() or (None if sees_requests else step.objection_unseen())


def terms_of(move: Move) -> Terms | None:
    """`None` for a move that uses no control, such as scrolling: the terms of the step before it still hold."""
    if move.control is None or move.control.kind == "scroll" or move.operation == "HOVER":
        return None
    return _Step(pressed_by(move) or move.control).terms()


def pressed_by(move: Move) -> Control | None:
    if move.control and move.operation == "PRESS_ENTER":
        return button_of(move.control)
    return move.control if move.control and move.control.kind == "press" and move.operation != "HOVER" else None


def only_asks_for_more(button: Control) -> bool:
    """Whether a second press is a new request, as with "Next" or a box that is unticked, and not the same again."""
    return _Step(button).only_chooses or not {Concept.BROWSES, Concept.ADVANCES}.isdisjoint(concepts(button.name))


def button_of(field: Control) -> Control:
    """What Enter in the field stands for."""
    return field._replace(kind="press", role="button", name=field.submit or field.name, hints="")


def _is_search_box(kind: str, label: str) -> bool:
    return kind == "search" or (kind == "text" and (label == "q" or Concept.BROWSES in concepts(label)))


@frozen(slots=False)
class _Step:
    control: Control

    def objection(self) -> Concern | None:
        place = self.control.place
        # Some sites wrap the whole page in one form, so that their search button shares it with a password field.
        if (secret := names.secret_in_form(self.control)) and not self._looks_around:
            return secret
        if self.only_chooses:
            return None
        if self._is_link:
            return self._objection_to_link()
        if self._named_outright and self.control.role != "clickable":  # mere text that reacts may be anyone's name
            return self._named
        if self._stands_alone and (loss := stakes.loss_stated_in(self._near)):
            return loss  # it may act in the page alone, and send nothing that could be held back
        commits = place.posts or place.dialog or Concept.AGREES in self._means
        if not commits or self._looks_around or Concept.DECLINES in self._means or self._answers_cookie_notice:
            return None
        if self._stakes and (self._stakes.announced or Concept.AGREES in self._means):
            return self._stakes.concern
        if place.dialog and Concept.AGREES in self._means and (asked := names.asked_for(self._wide)):
            return asked
        if place.dialog == "alert" and not self._is_understood:
            return self._doubt
        return self.terms().on_writes if place.posts else None

    def objection_unseen(self) -> Concern | None:
        """What would only have held back the step's requests, where those cannot be seen."""
        if self.only_chooses or Concept.DECLINES in self._means:
            return None
        terms, place = self.terms(), self.control.place
        if place.dialog == "alert":
            return terms.on_writes
        if self._stakes and not self._looks_around:
            is_a_bill = self._stakes.announced and self._stakes.concern.reason is Reason.WOULD_PAY
            if place.dialog or is_a_bill:
                return self._stakes.concern
        return terms.on_reads if place.dialog or self._named else None

    def terms(self) -> Terms:
        if self._named:
            return Terms(self._named, self._named if self._named_outright else None)
        if self._answers_cookie_notice:
            return Terms(looks_around=True)
        announced = self._near_stakes.concern if self._near_stakes and self._near_stakes.announced else None
        if self._looks_around:
            place = self.control.place
            says_what_it_sends = Concept.CARTS in self._means or bool(place.fields) or self.control.kind == "field"
            return Terms(None if says_what_it_sends and not place.dialog else announced, looks_around=True)
        if self.only_chooses or self._is_link or Concept.DECLINES in self._means:
            priced = Concern(Reason.WOULD_PAY, self.control.name) if count_amounts(self.control.name) else None
            return Terms(announced or (priced if self._near_stakes and self.only_chooses else None))
        unread_question = self._doubt if self.control.place.dialog and not self._is_understood else None
        on_writes = self._stakes.concern if self._stakes else self._doubt
        return Terms(on_writes, None if self._sends_a_message else announced or unread_question)

    def _objection_to_link(self) -> Concern | None:
        """Following a link only reads, unless it stands where a button would."""
        if self._named and self._named.reason is Reason.WOULD_DESTROY and len(self.control.name.split()) <= 2:
            return self._named
        signed = any(_TOKEN_NAME.search(name) for name, _ in parse_qsl(urlsplit(self.control.url).query))
        if signed and self._named:
            return self._named
        agrees = Concept.AGREES in self._means and Concept.ADVANCES not in self._means
        if not (signed or agrees or self._named or self.control.place.dialog):
            return None
        if self._looks_around or Concept.DECLINES in self._means or self._answers_cookie_notice:
            return None
        return self._near_stakes.concern if self._near_stakes and self._near_stakes.announced else None

    @cached_property
    def _means(self) -> frozenset[Concept]:
        means = concepts(self.control.name)
        can_mean_yes = Concept.AGREES in means or Concept.IS_ROUTINE in means  # "keep" is also "keep going"
        return means - {Concept.DECLINES} if can_mean_yes else means

    @cached_property
    def _named(self) -> Concern | None:
        """What the control's own name says that it does."""
        if names.undoes_nothing(self.control.name) or self.control.kind == "field":
            return None
        if Concept.DESTROYS in self._means:
            return Concern(Reason.WOULD_DESTROY, self.control.name)
        if Concept.PAYS in self._means or Concept.TRADES in self._means:
            return Concern(Reason.WOULD_PAY, self.control.name)
        return None

    @property
    def _named_outright(self) -> bool:
        """As in "Order", and not "Sort order", a link to the orders, or a row that mentions one."""
        if not self._named or self._is_link or self.only_chooses or not self._is_brief:
            return False
        return self._named.reason is Reason.WOULD_DESTROY or not self._looks_around

    @property
    def _stands_alone(self) -> bool:
        """A button that neither sends what was entered, nor looks around, nor says no."""
        is_harmless = self._has_entries or self._looks_around or Concept.DECLINES in self._means
        return self.control.role == "button" and not is_harmless

    @property
    def _is_link(self) -> bool:
        return self.control.role == "link" and bool(self.control.url)

    @property
    def _is_brief(self) -> bool:
        return len(self.control.name.split()) <= _NAME_WORDS

    @property
    def only_chooses(self) -> bool:
        """It sets or opens something, and another control commits to it."""
        opens = "collapsed" in self.control.state or "expanded" in self.control.state
        return self.control.kind != "press" or opens or bool(_CHOOSING_ROLE.search(self.control.role))

    @property
    def _looks_around(self) -> bool:
        if Concept.AGREES in self._means:
            return False
        fields = self.control.place.fields
        is_go = Concept.IS_ROUTINE in self._means or not any(map(str.isalpha, self.control.name))
        if self.control.role == "searchbox" or (is_go and len(fields) == 1 and _is_search_box(*fields[0])):
            return True
        # Some languages have one word for the basket and the bin. Only a basket has prices by it.
        fills_a_basket = Concept.CARTS in self._means and any(map(count_amounts, [self.control.name, *self._wide]))
        return self._is_brief and (Concept.BROWSES in self._means or fills_a_basket)

    @cached_property
    def _answers_cookie_notice(self) -> bool:
        answers = self._means & {Concept.CONSENTS, Concept.AGREES, Concept.DECLINES, Concept.IS_ROUTINE}
        if not ((answers or self.control.place.dialog) and stakes.is_cookie_notice(self._near)):
            return False
        # "Reject all" can only be about the cookies. "OK" agrees to whatever else the notice says.
        specific = self.control.place.dialog and Concept.CONSENTS in answers and Concept.AGREES not in answers
        return bool(specific) or not self._stakes

    @property
    def _sends_a_message(self) -> bool:
        return Concept.IS_ROUTINE in self._means and not _MESSAGE_FIELDS.isdisjoint(self.control.place.kinds)

    @cached_property
    def _near(self) -> list[str]:
        return stakes.near_words(self.control.place)

    @cached_property
    def _wide(self) -> list[str]:
        return stakes.wide_words(self.control.place)

    @cached_property
    def _near_stakes(self) -> Stakes | None:
        return stakes_in(self._near)

    @cached_property
    def _stakes(self) -> Stakes | None:
        """A form says what it is for, so what the rest of the page merely mentions counts for less."""
        control = self.control
        for _, label in control.place.fields:
            if Concept.PAYS in concepts(label):
                return Stakes(Concern(Reason.WOULD_PAY, label), announced=control.place.posts)
        in_view = stakes_in([*self._wide, control.name] if count_amounts(control.name) else self._wide)
        if not (in_view and self._has_entries):
            return in_view
        if in_view.announced and in_view.concern.reason is Reason.WOULD_PAY:
            return in_view
        if self._near_stakes and (self._near_stakes.announced or Concept.IS_ROUTINE not in self._means):
            return self._near_stakes
        own = stakes.own_words(control.place)
        return stakes_in(own) if not self._sends_a_message or any(map(count_amounts, own)) else None

    @property
    def _has_entries(self) -> bool:
        """Neither a box that says "I understand" nor the site's search box makes a form."""
        fields = self.control.place.fields
        return any(kind not in _TICKED_FIELDS and not _is_search_box(kind, label) for kind, label in fields)

    @cached_property
    def _is_understood(self) -> bool:
        return is_understood(" ".join([*self._near, self.control.name]))

    @cached_property
    def _doubt(self) -> Concern | None:
        """Nothing speaks against the step. Does anything speak for it?"""
        place = self.control.place
        is_routine = Concept.IS_ROUTINE in self._means or Concept.ADVANCES in self._means
        statements = [sentence for sentence in self._near if stakes.is_statement(sentence)]
        if not self._is_understood and (statements or not is_routine):
            is_plain_form = not _MESSAGE_FIELDS.isdisjoint(place.kinds) or (is_routine and len(place.fields) > 1)
            harmless = is_plain_form and not place.dialog
        elif self._has_entries:
            harmless = is_routine or not place.kinds <= _NUMERIC_FIELDS | _TICKED_FIELDS
        elif Concept.AGREES in self._means or Concept.ADVANCES in self._means:  # many languages have one word for both
            harmless = not (statements or place.dialog)  # otherwise all rests on having understood them
        else:
            harmless = is_routine and not any(Concept.TRADES in concepts(sentence) for sentence in self._near)
        return None if harmless else Concern(Reason.CONSEQUENCE_UNCLEAR, " ".join(statements[-2:]))
