"""The supervisor's opt-ins."""

from attrs import frozen

from hermes_switchyard import setting


@frozen
class Settings:
    loop_breaker: bool = setting(False, "Advise an agent that gains nothing, and block a futile retry.")
    cross_tool_stuck_detection: bool = setting(False, "Advise the agent when several tools fail in a row.")
    verify_completion: bool = setting(False, "Ask for another round when a reply claims success that no check backs.")
    background_supervision: bool = setting(False, "Have Jev review a turn's significant events in the background.")
