"""An OpenSSL client for the maps that the emulator serves."""

import hashlib
import socket
import ssl
import threading
from functools import cache

_PAUSE = 0.015


@cache
def _context(roots_pem, strict):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=roots_pem)
    # As in browsers, a name counts only if it is among the alternative names.
    context.hostname_checks_common_name = False
    if strict:
        context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def handshake(port, hostname, roots_pem, strict=False):
    """The hex SHA-256 of the leaf served for `hostname`. Raises `OSError` unless it verifies."""
    with (
        socket.create_connection(("127.0.0.1", port), timeout=30) as plain,
        _context(roots_pem, strict).wrap_socket(plain, server_hostname=hostname) as secure,
    ):
        return hashlib.sha256(secure.getpeercert(binary_form=True)).hexdigest()


class Visitor:
    """Connects to each hostname again and again while its block runs, and must never fail.

    It also visits before the block starts and after it ends, so it sees both of those states.
    """

    def __init__(self, port, hostnames, roots_pem):
        self.handshakes = 0
        # Each is a hostname and its error.
        self.failures = []
        # For each hostname, the leaves in the order in which they took over.
        self.leaves = {hostname: [] for hostname in hostnames}
        self._port, self._roots = port, roots_pem
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._keep_visiting, daemon=True)

    def __enter__(self):
        self._visit()
        self._thread.start()
        return self

    def __exit__(self, error_type, *_):
        self._stop.set()
        self._thread.join()
        if error_type is None:
            self._visit()
            count = len(self.failures)
            assert count == 0, f"{count} handshakes failed, first {self.failures[0]}"
            assert self.handshakes > 0, "the visitor never connected"

    def _keep_visiting(self):
        while not self._stop.wait(_PAUSE):
            self._visit()

    def _visit(self):
        for hostname, seen in self.leaves.items():
            try:
                leaf = handshake(self._port, hostname, self._roots)
            except Exception as error:  # Anything that escaped would end the thread unnoticed.
                self.failures.append((hostname, error))
                continue
            self.handshakes += 1
            if seen[-1:] != [leaf]:
                seen.append(leaf)
