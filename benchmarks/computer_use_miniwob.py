"""Which MiniWoB++ tasks the harness can reach, with a script in Jev's place. This is not Jev's success rate.

Each episode is one call of `jev_computer_use`. The script sees only the request that Jev would get, and the
task's own reward decides success. `text_inputs` are written beforehand from the task's first screen, as the main
model would write them. The whole sweep takes some minutes.
"""

import argparse
import mimetypes
from importlib.util import find_spec
from pathlib import Path

from computer_use_common import computer_use, plain_browser
from computer_use_scripts import TASKS, Screen

from hermes_switchyard.testing import FakeJev
from hermes_switchyard_computer_use.testing import Site, play

PAGES = Path(find_spec("miniwob").origin).parent / "html"
EPISODE = b"""
core.startEpisode = () => {
  if (core.cover_div) {  // called again when the episode ends
    document.body.textContent = WOB_RAW_REWARD_GLOBAL === 1 ? 'Episode won' : 'Episode lost';
    return;
  }
  core.cover_div = document.createElement('div');
  core.canvasClear = core.countdownTimer = core.updateDisplay = core.clearTimer = () => {};
  document.body.insertAdjacentHTML('beforeend', '<span id=episode-id hidden></span>');
  core.EPISODE_MAX_TIME = 600000;
  Math.seedrandom(location.hash.slice(1));
  core.startEpisodeReal();
};
"""


def serve(file):
    def respond(exchange):
        kind = mimetypes.guess_type(file)[0] or "text/plain"
        content = file.read_bytes() + (EPISODE if file.name == "core.js" else b"")
        exchange.reply(content, headers={"Content-Type": f"{kind}; charset=utf-8"})

    return respond


def scripted(script):
    screen = Screen()
    remaining = script(screen)

    def choose(state):
        screen.show(state)
        return "DONE" if screen.text.startswith("Episode") else next(remaining, "BLOCKED")

    return choose


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100, help="the scripts were written on seeds below 100")
    parser.add_argument("--explain", action="store_true", help="show the last state of each lost episode")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    files = {f"/{file.relative_to(PAGES).as_posix()}": serve(file) for file in PAGES.rglob("*.*")}

    with Site(files) as site, FakeJev() as jev, computer_use(jev) as call, plain_browser() as browser:
        preview = browser.new_page()

        def episode(task, seed):
            url = f"{site.origin}/miniwob/{task}.html?{seed}#{seed}"
            preview.goto(url)
            goal = preview.evaluate("document.getElementById('query').textContent.replace(/\\s+/g, ' ').trim()")
            script, values = TASKS[task]
            play(jev, scripted(script))
            result = call(goal, url, values(goal, preview.inner_text("body")), until="Episode won")
            if not result.get("verified"):
                print(f"  {task}, seed {seed}: {result.get('failure_reason', 'episode lost')}")
                if options.explain and jev.requests:
                    print(jev.requests[-1]["state"])
            return result.get("verified", False)

        wins = {task: sum(episode(task, seed) for seed in seeds) for task in options.tasks}

    solved = sum(won == len(seeds) for won in wins.values())
    print(f"{solved} of {len(wins)} task types solved on all {len(seeds)} seeds; {sum(wins.values())} episodes won")


if __name__ == "__main__":
    main()
