"""Read a file under the approved root, and nothing else."""

from __future__ import annotations

import hashlib
import io
import os
import re
import stat
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from functools import cached_property
from pathlib import Path, PurePosixPath

from attrs import field, frozen

MAX_FILE_BYTES = 10 * 2**20
HAS_DIR_FD = os.open in os.supports_dir_fd

_CREDENTIALS = re.compile(
    r"""(?ix)
      .*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|gpg|asc|ovpn|tfstate|tfvars|htpasswd|secrets?)
        (\.(bak|backup|old|json|txt|local|prod|production))?
    | id_(rsa|dsa|ecdsa|ed25519).* | passwd | shadow | _?netrc | pgpass.* | kubeconfig.* | wp-config\.php
    | (.*[ ._-])?(secrets?|credentials?|creds|passwords|api[ _-]?keys?|private[ _-]?keys?)(\..*)?
    | (auth|oauth|tokens?|cookies|keys?)\.(json|txt|ya?ml) | (client_secret|service[_-]?account).*\.json
    """
)


class PassedOverError(Exception):
    """There will be no prefetch from a file, or at all. `reason` is a reason code."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@frozen(eq=False)
class Source:
    path: PurePosixPath
    """Relative to the root."""
    data: bytes = field(repr=False)
    text: str = field(repr=False)
    """Without a byte-order mark, and with `\\n` for every kind of line end."""

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def is_private(name: str) -> bool:
    return name.startswith(".") or _CREDENTIALS.fullmatch(name) is not None


def read(root: Path, path: PurePosixPath) -> Source:
    data = _read_bytes(root, path)
    if b"\0" in data and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise PassedOverError("binary_source")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise PassedOverError("invalid_encoding") from None
    if not text or text.isspace():
        raise PassedOverError("empty_source")
    return Source(path, data, text)


def is_unchanged(root: Path, source: Source) -> bool:
    try:
        return _read_bytes(root, source.path) == source.data
    except PassedOverError:
        return False


def _read_bytes(root: Path, path: PurePosixPath) -> bytes:
    if path.is_absolute() or ".." in path.parts:
        raise PassedOverError("invalid_source")
    if any(map(is_private, path.parts)):
        raise PassedOverError("private_source")
    try:
        descriptor = (_open_beneath if HAS_DIR_FD else _open_then_check)(root, path)
    except (OSError, ValueError):
        raise PassedOverError("source_unavailable") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise PassedOverError("not_regular_file")
        if getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN:
            raise PassedOverError("private_source")
        if status.st_size > MAX_FILE_BYTES:
            raise PassedOverError("source_too_large")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(status.st_size + 1)  # one more, so that growth shows as a change
    except OSError:
        raise PassedOverError("source_unavailable") from None
    finally:
        os.close(descriptor)


def _open_beneath(root: Path, path: PurePosixPath) -> int:
    """Each step is opened from the last and may not be a link, so there is no check to race."""
    flags = os.O_RDONLY | os.O_NONBLOCK  # opening a pipe would otherwise wait for a writer
    parent = os.open(root, flags)
    for part in path.parts:
        try:
            child = os.open(part, flags | os.O_NOFOLLOW, dir_fd=parent)
        finally:
            os.close(parent)
        parent = child
    return parent


def _open_then_check(root: Path, path: PurePosixPath) -> int:
    """For Windows: before a byte is read, what was opened must be the file at a path with no links in it."""
    expected = root.resolve().joinpath(*path.parts)
    if ":" in str(path):  # a drive, or an alternate data stream
        raise PermissionError
    descriptor = os.open(expected, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        if expected.resolve() != expected or not os.path.samestat(os.fstat(descriptor), expected.lstat()):
            raise PermissionError
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
