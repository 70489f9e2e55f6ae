"""The runtime that a replay's runs are played in."""

import time
from contextlib import closing

from hermes_switchyard.driver import ReplayDriver


def test_a_run_can_wait_for_background_work_and_for_what_that_starts(switchyard):
    done = []
    with switchyard(["bill"]).serving(), closing(ReplayDriver()) as driver:
        kit = driver.profile.kit("bill")
        kit.background(lambda: kit.background(lambda: done.append(time.sleep(0.05))))
        driver.profiles.settle()
    assert done
