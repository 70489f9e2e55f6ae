"""A Switchyard feature: when a request is too vague to act on, have the agent ask first."""

from attrs import frozen

from hermes_switchyard import AddContext, Decision, Feature, Inquiry, Kit, Noul, Reply, Turn, hookimpl, setting

HINT = AddContext("[This request may be ambiguous. Ask one clarifying question before you act.]")


@frozen
class Settings:
    ask_first_threshold: float = setting(0.8, "How sure Jev must be that a request is vague.", between=(0.5, 1))


feature = Feature("Has the agent ask about vague requests", Settings, sends="300 characters of the message")


@hookimpl
def decide_turn(kit: Kit[Settings], turn: Turn) -> Decision[AddContext] | Inquiry:
    if turn.previous or len(turn.request) > 300:
        return Decision("passed", "has_context")

    def finish(reply: Reply) -> Decision[AddContext]:
        if reply.noul("vague") >= kit.settings.ask_first_threshold:
            return Decision("hinted", "vague_request", HINT)
        return Decision("passed", "clear_request")

    question = Noul("Is `request` too vague to act on without asking what is meant?")
    return Inquiry({"vague": question}, finish, Decision("passed", "no_jev"), request_chars=300, deadline=0.4)
