"""A plain REST client for the project that the live tests run in."""

import json
import secrets
import time
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass

from . import pki
from .emulator import COLLECTIONS, creation_path, path_of
from .samples import HOSTNAME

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
    """Every name that `name` gives holds this run's prefix, and `sweep` deletes those."""

    def __init__(self, project, token, endpoint):
        self.id = project
        self.token = token
        self.endpoint = endpoint.removesuffix("/").removesuffix("/v1")
        self.prefix = f"gcpcerts-live-{secrets.token_hex(4)}"
        self.is_local = urllib.parse.urlsplit(endpoint).hostname in ("127.0.0.1", "localhost")
        proxies = urllib.request.ProxyHandler({} if self.is_local else None)
        self._opener = urllib.request.build_opener(proxies)
        self._locations = ["global"]

    def name(self, collection, label, location="global", lead=""):
        """A name of this run. `lead` goes before the prefix, for a probe of how ids may start."""
        if location not in self._locations:
            self._locations.append(location)
        return path_of(collection, f"{lead}{self.prefix}-{label}", location, self.id)

    def domain(self, label):
        """A domain of this run alone, since an earlier run's authorization may linger."""
        return f"{label}.{self.prefix}.example.com"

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

    def made(self, collection, label, /, **body):
        """The name of a new object that a probe needs."""
        name = self.name(collection, label)
        outcome = self.create(name, **body)
        assert outcome.ok, outcome
        return name

    def served(self, label):
        """A new certificate, a new map and the entry between them."""
        certificate = self.made("certificates", label, selfManaged=pki.pair().block)
        parent = self.made("certificateMaps", label)
        entry = f"{parent}/certificateMapEntries/entry"
        assert self.create(entry, hostname=HOSTNAME, certificates=[certificate]).ok
        return certificate, parent, entry

    def list(self, parent, collection):
        token = ""
        while True:
            page = self.get(f"{parent}/{collection}?{urllib.parse.urlencode({'pageToken': token})}")
            yield from page.get(collection, [])
            if not (token := page.get("nextPageToken")):
                return

    def ours(self, location="global"):
        """This run's objects in a location, in an order in which they can be deleted."""
        for collection in COLLECTIONS:
            is_map = collection == "certificateMaps"
            if is_map and location != "global":
                continue
            for found in self.list(f"projects/{self.id}/locations/{location}", collection):
                name = found["name"]
                if self.prefix in name.rpartition("/")[2].lower():
                    if is_map:
                        yield from (
                            each["name"] for each in self.list(name, "certificateMapEntries")
                        )
                    yield name

    def sweep(self):
        outcomes = {}
        # One location at a time, so that a region that refuses a list leaves the others clean.
        for location in self._locations:
            outcomes |= {name: self.delete(name) for name in list(self.ours(location))}
        left = {name: str(outcome) for name, outcome in outcomes.items() if not outcome.ok}
        assert not left, f"delete these by hand: {left}"
