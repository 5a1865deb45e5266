"""Run the app on waitress until it is interrupted."""

import errno
import ipaddress
import logging
import re
import signal
import socket
import sys
from urllib.parse import urlsplit

import waitress

from grader.batch.decisions import open_decisions
from grader.decisions.records import get_login_name
from grader.errors import InputError
from grader.review.app import ReviewApp
from grader.review.markers import create_link, write_setting
from grader.review.security import AccessPolicy
from grader.review.service import ReviewService

_THREAD_COUNT = 16  # a thread waits while its attachment is converted
_MAX_BODY_BYTES = 1 << 20


def serve_app(service: ReviewService, host: str, port: int, url: str | None, name: str) -> None:
    """Print a link for the marker `name`, by default the login name, and serve."""
    if url and not re.fullmatch(r"https?://[\w.:\[\]-]+/?", url):
        raise InputError(f"--url {url} must be a scheme and a host, like https://mark.example.edu.")
    listener = _open_listener(host, port)
    address, port = listener.getsockname()[:2]
    ip_address = ipaddress.ip_address(address)
    if ip_address.is_unspecified:
        host = socket.gethostname()
    authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    base_url = (url or f"http://{authority}").rstrip("/").lower()
    app = ReviewApp(service, AccessPolicy(base_url, ip_address.is_loopback, service.secret))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        app, sockets=[listener], threads=_THREAD_COUNT, max_request_body_size=_MAX_BODY_BYTES
    )
    batch, name = service.get_snapshot().batch, name or get_login_name()
    with open_decisions(batch) as store:
        write_setting(store, "url", base_url)
        link = create_link(store, name)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    service.previews.clear()
    service.jobs.start()
    try:
        if not ip_address.is_loopback and urlsplit(base_url).scheme == "http":
            print("Warning: tokens and students' work cross the network unencrypted.")
        print(f"Open this link to mark as {name}:\n\n    {link}\n")
        print(f"Add a marker with `grader markers add {batch.root} NAME`.")
        print("Press Ctrl+C to stop.", flush=True)
        server.run()
    finally:
        listener.close()
        _finish_jobs(service)


def _open_listener(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port {port} is not between 0 and 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def _finish_jobs(service: ReviewService) -> None:
    service.previews.clear()
    print("Updating the gradebook and the students' pages...", flush=True)
    if service.jobs.stop():
        print("They are up to date.")
    else:
        cause = " ".join(service.jobs.errors.values()) or "Another command is writing to them."
        print(f"They are out of date, but every decision is saved. {cause}", file=sys.stderr)
