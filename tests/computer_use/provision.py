"""Install what the computer-use tests need and the machine lacks: Chromium, and on Linux a virtual desktop."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from hermes_switchyard_computer_use.checks import find_browser

DESKTOP_PROGRAMS = {
    "xvfb-run": "xvfb",
    "xauth": "xauth",
    "openbox": "openbox",
    "zenity": "zenity",
    "dbus-run-session": "dbus",
}
ACCESSIBILITY_BUS = Path("/usr/share/dbus-1/services/org.a11y.Bus.service")


def missing_desktop_packages():
    if sys.platform != "linux":
        return []
    packages = [package for program, package in DESKTOP_PROGRAMS.items() if not shutil.which(program)]
    return packages if ACCESSIBILITY_BUS.exists() else [*packages, "at-spi2-core"]


def apt_install(packages):
    if not (packages and shutil.which("apt-get")):
        return
    apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    print("Installing", *packages, flush=True)
    subprocess.run([*apt, "update"], check=False)
    subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *packages], check=False)


def main():
    apt_install(missing_desktop_packages())
    # Ubuntu's package is only a pointer to a snap, so the system's Chromium is for Debian.
    if not find_browser() and shutil.which("apt-get") and "ID=ubuntu" not in Path("/etc/os-release").read_text():
        apt_install(["chromium", "chromium-sandbox"])
    if not find_browser():
        subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=False)
    if missing := missing_desktop_packages() + ([] if find_browser() else ["chromium"]):
        sys.exit(f"The computer-use tests need these packages, which could not be installed: {' '.join(missing)}")


if __name__ == "__main__":
    main()
