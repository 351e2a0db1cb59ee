"""A plain REST client for the project that the live tests run in."""

import json
import secrets
import time
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass

from .emulator import COLLECTIONS, creation_path, path_of

GOOGLE = "https://certificatemanager.googleapis.com"
_PAUSE = 0.2  # Keeps one caller inside the default quota of 300 calls a minute.


@dataclass(frozen=True)
class Outcome:
    """How a call ended and, for a write, how its operation did."""

    body: dict
    error: dict | None = None
    in_operation: bool = False
    seconds: float | None = None

    @property
    def ok(self):
        return self.error is None

    def __str__(self):
        if self.ok:
            return "accepted"
        where = "failed in the operation" if self.in_operation else "refused"
        return f"{where}: {json.dumps(self.error)}"


class Project:
    """Every name that `name` gives starts with this run's prefix, and `sweep` deletes those."""

    def __init__(self, project, token, endpoint):
        self.id = project
        self.token = token
        self.endpoint = endpoint.removesuffix("/").removesuffix("/v1")
        self.prefix = f"gcpcerts-live-{secrets.token_hex(4)}"
        self.is_local = urllib.parse.urlsplit(endpoint).hostname in ("127.0.0.1", "localhost")
        proxies = urllib.request.ProxyHandler({} if self.is_local else None)
        self._opener = urllib.request.build_opener(proxies)

    def name(self, collection, label):
        return path_of(collection, f"{self.prefix}-{label}", project=self.id)

    def call(self, method, path, body=None):
        time.sleep(_PAUSE)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.endpoint}/v1/{path}", data, headers, method=method)
        try:
            with self._opener.open(request, timeout=60) as reply:
                return Outcome(json.load(reply))
        except urllib.error.HTTPError as error:
            return Outcome({}, json.load(error)["error"])

    def finish(self, started):
        """Waits for the operation that a write started."""
        begin, operation = time.monotonic(), started
        while operation.ok and not operation.body.get("done"):
            assert time.monotonic() - begin < 1200, f"{started.body['name']} did not end"
            operation = self.call("GET", started.body["name"])
        if not operation.ok:
            return operation
        error = operation.body.get("error")
        return Outcome(operation.body, error, bool(error), time.monotonic() - begin)

    def get(self, name):
        found = self.call("GET", name)
        assert found.ok, found
        return found.body

    def create(self, name, /, **body):
        return self.finish(self.call("POST", creation_path(name), body))

    def patch(self, name, mask, /, **body):
        return self.finish(self.call("PATCH", f"{name}?updateMask={mask}", body))

    def delete(self, name):
        return self.finish(self.call("DELETE", name))

    def _list(self, parent, collection):
        token = ""
        while True:
            page = self.get(f"{parent}/{collection}?{urllib.parse.urlencode({'pageToken': token})}")
            yield from (each["name"] for each in page.get(collection, []))
            if not (token := page.get("nextPageToken")):
                return

    def ours(self):
        """This run's objects, in an order in which they can be deleted."""
        for collection in COLLECTIONS:
            for name in self._list(f"projects/{self.id}/locations/global", collection):
                if name.rpartition("/")[2].lower().startswith(self.prefix):
                    if collection == "certificateMaps":
                        yield from self._list(name, "certificateMapEntries")
                    yield name

    def sweep(self):
        outcomes = {name: self.delete(name) for name in list(self.ours())}
        left = {name: str(outcome) for name, outcome in outcomes.items() if not outcome.ok}
        assert not left, f"delete these by hand: {left}"
