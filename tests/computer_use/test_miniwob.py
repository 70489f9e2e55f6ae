import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "computer_use_miniwob.py"


def test_widgets_that_other_people_wrote_can_be_operated():
    tasks = ["click-menu", "choose-date-easy", "search-engine", "email-inbox-reply"]

    done = subprocess.run([sys.executable, BENCHMARK, "--seeds=1", *tasks], capture_output=True, text=True, check=True)

    assert done.stdout.startswith("4 of 4 task types solved")
