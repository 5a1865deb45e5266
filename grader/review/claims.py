"""Which submissions the markers have open, so that two of them do not get the same one."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class _Claim:
    question: str
    handle: str
    next_handle: str | None  # prefetched, and reserved while others remain
    expiry: float


class ClaimTable:
    """Claims are advisory and live in memory. The store alone prevents an overwrite."""

    def __init__(self) -> None:
        self._claims: dict[str, _Claim] = {}  # by marker
        self._lock = threading.RLock()

    def list_other_markers(self, marker: str, question: str, handle: str) -> list[str]:
        claims = self._get_other_claims(marker, question)
        return [name for name, claim in claims.items() if claim.handle == handle]

    def claim_submission(
        self, marker: str, question: str, handle: str, candidates: Sequence[str]
    ) -> str | None:
        """Record that `marker` has `handle` open. Reserve and return one of `candidates`."""
        with self._lock:
            next_handle = self._select_handle(marker, question, candidates)
            expiry = time.monotonic() + _TIMEOUT_SECONDS
            self._claims[marker] = _Claim(question, handle, next_handle, expiry)
            return next_handle

    def claim_next(self, marker: str, question: str, candidates: Sequence[str]) -> str | None:
        """Claim and return one of `candidates`, or None if other markers have them all open."""
        with self._lock:
            if handle := self._select_handle(marker, question, candidates):
                self.claim_submission(marker, question, handle, ())
            else:
                self._claims.pop(marker, None)
            return handle

    def _select_handle(self, marker: str, question: str, candidates: Sequence[str]) -> str | None:
        others = self._get_other_claims(marker, question).values()
        opened, reserved = {c.handle for c in others}, {c.next_handle for c in others}
        available = [handle for handle in candidates if handle not in opened]
        own = self._claims.get(marker)
        if own and own.question == question and own.next_handle in available:
            return own.next_handle
        return next((h for h in available if h not in reserved), next(iter(available), None))

    def _get_other_claims(self, marker: str, question: str) -> dict[str, _Claim]:
        now = time.monotonic()
        with self._lock:
            return {
                name: claim
                for name, claim in self._claims.items()
                if name != marker and claim.question == question and claim.expiry > now
            }
