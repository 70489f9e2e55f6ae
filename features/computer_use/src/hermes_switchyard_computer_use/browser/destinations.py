"""Where the browser may go: public https, and the hosts that the user named."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from attrs import frozen

_PORTS = {"http": 80, "https": 443}
_PRIVATE_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home", ".corp", ".arpa")
_GLOBAL_IPV6 = ipaddress.ip_network("2000::/3")
_IETF_IPV4 = ipaddress.ip_network("192.0.0.0/24")  # older Pythons call most of it global


@frozen
class Destinations:
    """Each check returns a reason code, or an empty string to permit."""

    allowed: frozenset[tuple[str, int | None]] = frozenset()

    @classmethod
    def allowing(cls, entries: Iterable[str]) -> Destinations:
        """Entries are `host`, `host:port` or a URL. Raises `ValueError` for anything else."""
        return cls(frozenset(map(_host_and_port, entries)))

    def named(self, host: str, port: int) -> bool:
        host = _canonical(host)
        return (host, port) in self.allowed or (host, None) in self.allowed

    def check_url(self, url: str) -> str:
        if re.search(r"[\x00-\x1f\x7f]|^[^?#]*\\", url):
            return "malformed_url"
        try:
            parts = urlsplit(url)
            if parts.scheme not in _PORTS:
                return "scheme_not_allowed"
            host, port = _canonical(parts.hostname or ""), parts.port or _PORTS[parts.scheme]
        except ValueError:
            return "malformed_url"
        if "@" in parts.netloc:
            return "credentials_in_url"
        if self.named(host, port):
            return ""
        return self.check_host(host, port) or ("" if parts.scheme == "https" else "scheme_not_allowed")

    def check_host(self, host: str, port: int) -> str:
        """What the name alone shows, before it is resolved."""
        if self.named(host, port):
            return ""
        host = _canonical(host)
        with suppress(ValueError):
            return "" if is_public(host) else "non_public_address"
        if not re.fullmatch(r"[a-z0-9_.-]+", host) or re.search(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)$", host):
            return "ambiguous_host"  # browsers read these as addresses
        return "non_public_host" if "." not in host or host.endswith(_PRIVATE_SUFFIXES) else ""

    def upgraded(self, url: str) -> str:
        """A plain http link to a public site is followed over https."""
        if url.startswith("http://") and self.check_url(url) == "scheme_not_allowed" and not urlsplit(url).port:
            return "https" + url.removeprefix("http")
        return url


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if ip.version == 6 and (ip not in _GLOBAL_IPV6 or ip.sixtofour or ip.teredo):
        return False  # these forms can wrap any IPv4 address
    return ip.is_global and not ip.is_multicast and ip not in _IETF_IPV4


def origin(url: str) -> str:
    """All that is reported of a refused URL: its path and query may hold anything."""
    with suppress(ValueError):
        parts = urlsplit(url)
        return f"{parts.scheme}://{parts.hostname or ''}"
    return ""


def _host_and_port(entry: str) -> tuple[str, int | None]:
    entry = entry.strip()
    if entry.count(":") > 1 and "[" not in entry and "/" not in entry:
        entry = f"[{entry}]"
    parts = urlsplit(entry if "://" in entry else f"//{entry}")
    if not parts.hostname or re.search(r"[*\s]", parts.hostname):
        raise ValueError(f"{entry!r} is not a host or host:port")
    return _canonical(parts.hostname), parts.port


def _canonical(host: str) -> str:
    return (host if host.isascii() else host.encode("idna").decode()).lower().removesuffix(".")
