"""Find Chromium, and say how to start it."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

_LONGEST_TEMP_FOLDER = 50  # a socket's path holds about 104 bytes, and Chromium adds 45
INSTALL_HINT = "Install Chrome or Chromium, run `playwright install chromium`, or set `browser_executable`."
# Chromium reads only the last `--disable-features`, so this list repeats what matters in Playwright's.
_UNWANTED_FEATURES = (
    # These call the browser's vendor. Autofill would describe every form it meets.
    "AutofillServerCommunication,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,MediaRouter",
    "AimEnabled,LensOverlay,Translate,msForceBrowserSignIn",
    # These get in the way of automation.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,DestroyProfileOnBrowserClose",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    # These start a renderer for each context, to draw a toolbar that nobody sees.
    "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
)
FLAGS = (
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-gpu",
    # Nothing may go around the gate: no names resolved by the browser itself, and no UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_CANDIDATES = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "msedge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def installed(configured: str = "") -> str | None:
    """The configured browser, or without one the system's. Playwright's own is the caller's last resort."""
    names = [str(Path(configured).expanduser())] if configured else _CANDIDATES
    return next(filter(None, map(shutil.which, names)), None)


def sandboxed() -> bool:
    """Chromium refuses to start its sandbox as root. Playwright would turn it off for everyone."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)


def environment() -> dict[str, str]:
    """Newer Hermes keeps temporary files inside the profile, which can be too deep for Chromium's socket."""
    variables = dict(os.environ)
    if len(os.fsencode(variables.get("TMPDIR", ""))) > _LONGEST_TEMP_FOLDER:
        del variables["TMPDIR"]
    return variables
