"""A failure that cannot be reproduced stays in context until a later verification passes."""

from __future__ import annotations

from attrs import Factory, define


@define
class Leases:
    """One conversation's leases. A failure from before this process began counts as older than every pass."""

    _verified: bool = False
    _unverified: set[str] = Factory(set)
    _seen: set[str] = Factory(set)

    def grant(self, key: str) -> None:
        self._seen.add(key)
        self._unverified.add(key)

    def grant_once(self, key: str) -> None:
        if key not in self._seen:
            self.grant(key)

    def release_all(self) -> None:
        self._unverified.clear()
        self._verified = True

    def holds(self, key: str) -> bool:
        return key in self._unverified or not self._verified
