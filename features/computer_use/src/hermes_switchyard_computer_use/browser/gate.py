"""The browser's only way out: a SOCKS5 proxy on loopback, one per run.

Every connection of every frame, worker and redirect passes here. The name is resolved once and that very
address is dialled, so a second DNS answer cannot change where the connection goes.
"""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Sequence
from contextlib import closing, suppress

from .destinations import Destinations, is_public

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium passes even a literal address as a name
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_TLS_HANDSHAKE = b"\x16"
_CONNECT_SECONDS = 10

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class _RefusedError(Exception):
    pass


class Gate:
    def __init__(self) -> None:
        self.destinations: Destinations | None = None
        """Nothing passes until a run sets this."""
        self.refusals: dict[str, str] = {}
        """The latest reason code for each host."""
        self.refused = 0
        self._connections: set[asyncio.Task[None]] = set()

    async def open(self) -> str:
        """Start listening, and return the proxy's URL."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self.destinations = None
        self._server.close()
        for connection in self._connections:
            connection.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, ValueError):
            host, port = await _read_request(reader, writer)
            try:
                first_byte, (upstream_reader, upstream) = await self._admit(host, port, reader, writer)
            except _RefusedError as refusal:
                self.refusals[host] = str(refusal)
                self.refused += 1
                return
            with closing(upstream):
                upstream.write(first_byte)
                await asyncio.gather(_pipe(reader, upstream), _pipe(upstream_reader, writer))

    async def _admit(
        self, host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> tuple[bytes, Streams]:
        if self.destinations is None:
            raise ConnectionRefusedError
        named = self.destinations.named(host, port)
        if reason := self.destinations.check_host(host, port):
            raise _RefusedError(reason)
        # SOCKS does not name the scheme, so hear the browser's first byte before dialling.
        writer.write(_GRANTED)
        first_byte = await reader.readexactly(1)
        if not named and first_byte != _TLS_HANDSHAKE:
            raise _RefusedError("scheme_not_allowed")
        addresses = await resolve(host, port)
        if not addresses:
            raise _RefusedError("dns_failure")
        if not named and not all(map(is_public, addresses)):
            raise _RefusedError("non_public_address")
        self.refusals.pop(host, None)
        return first_byte, await dial(addresses, port)


async def resolve(host: str, port: int) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError:
        return []
    # IPv4 first: a broken IPv6 route is common, and costs a whole timeout.
    return [str(address[0]) for *_, address in sorted(found, key=lambda info: info[0] != socket.AF_INET)]


async def dial(addresses: Sequence[str], port: int) -> Streams:
    for address in addresses:
        with suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(address, port), _CONNECT_SECONDS)
    raise ConnectionRefusedError


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    if await reader.readexactly(4) != _CONNECT_BY_NAME:
        raise ConnectionRefusedError
    (length,) = await reader.readexactly(1)
    target = await reader.readexactly(length + 2)
    return target[:-2].decode("ascii"), int.from_bytes(target[-2:])


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()
