"""The markers of a batch and their access tokens. Only a token's SHA-256 hash is stored."""

import hashlib
import secrets

import msgspec
from msgspec.structs import replace

from grader.decisions.store import DecisionStore
from grader.errors import InputError, suggest_names
from grader.review import DEFAULT_HOST, DEFAULT_PORT
from grader.text import sanitize_text

DEFAULT_URL = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
_NAMESPACE, _SETTINGS_NAMESPACE = "review markers", "review settings"
_MAX_NAME_LENGTH = 60
_MAX_TOKEN_COUNT = 10  # per marker; a new token revokes the oldest beyond this


class Marker(msgspec.Struct, frozen=True):
    name: str
    token_hashes: tuple[str, ...] = ()  # oldest first
    hides_names: bool = False  # the marker's own setting
    question: str = ""  # the marker's share of the work: one question, or "" for all
    column: str = ""  # and the students whose roster `column` has `value`, or "" for all
    value: str = ""


def list_markers(store: DecisionStore) -> list[Marker]:
    return sorted(store.read_state(_NAMESPACE, Marker).values(), key=lambda marker: marker.name)


def create_link(store: DecisionStore, name: str) -> str:
    """Return a link with a new token for the marker `name`, who is added if absent."""
    name = name.strip()
    if not 0 < len(name) <= _MAX_NAME_LENGTH or sanitize_text(name) != name or "\n" in name:
        raise InputError(f"A marker's name must be one line of 1 to {_MAX_NAME_LENGTH} characters.")
    token = secrets.token_urlsafe(24)
    with store.transaction():
        marker = store.read_state(_NAMESPACE, Marker).get(name) or Marker(name)
        hashes = (*marker.token_hashes, _hash_token(token))[-_MAX_TOKEN_COUNT:]
        store.write_state(_NAMESPACE, name, replace(marker, token_hashes=hashes))
    return f"{read_setting(store, 'url') or DEFAULT_URL}/?token={token}"


def update_marker(store: DecisionStore, name: str, **fields: object) -> None:
    with store.transaction():
        store.write_state(_NAMESPACE, name, replace(_require_marker(store, name), **fields))


def revoke_marker(store: DecisionStore, name: str) -> None:
    """Invalidate every token of `name`. The marker's decisions stay in force."""
    with store.transaction():
        store.write_state(_NAMESPACE, _require_marker(store, name).name, None)


def find_marker(store: DecisionStore, token: str) -> Marker | None:
    token_hash = _hash_token(token)
    return next((m for m in list_markers(store) if token_hash in m.token_hashes), None)


def _require_marker(store: DecisionStore, name: str) -> Marker:
    markers = store.read_state(_NAMESPACE, Marker)
    if name not in markers:
        raise InputError(f"No marker is named {name}.{suggest_names(name, markers)}")
    return markers[name]


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def read_setting(store: DecisionStore, name: str) -> str:
    return store.read_state(_SETTINGS_NAMESPACE, str).get(name, "")


def write_setting(store: DecisionStore, name: str, value: str) -> None:
    store.write_state(_SETTINGS_NAMESPACE, name, value)


def load_secret(store: DecisionStore) -> str:
    """Return the batch's key for pseudonyms, which is created on first use."""
    with store.transaction():
        if not read_setting(store, "secret"):
            write_setting(store, "secret", secrets.token_hex(32))
        return read_setting(store, "secret")
