"""The emulator's control endpoints."""

import json
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

LATENCY_MS = 20
PAGE_SIZE = 100


@dataclass(frozen=True)
class Call:
    at_seconds: float
    status: int


@dataclass(frozen=True)
class Emulator:
    port: int

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1/"

    def start_over(self, operation_ms: int = 0, requests_per_minute: int = 0) -> None:
        self._call("POST", "reset")
        settings = {
            "latencyMs": LATENCY_MS,
            "maxPageSize": PAGE_SIZE,
            "operationMs": operation_ms,
            "requestsPerMinute": requests_per_minute,
        }
        self._call("PATCH", "settings", settings)

    def create(self, path: str, body: object) -> None:
        """Creates an object at once, in a call that is not logged."""
        self._call("POST", f"direct/v1/{path}", body)

    def attach(self, name: str) -> None:
        self._call("POST", f"attach/{name}", {})

    def take_calls(self, project: str) -> list[Call]:
        """The calls for `project` since the last time that this was asked."""
        requests = self._call("GET", f"requests?project={project}")["requests"]
        self._call("DELETE", f"requests?project={project}")
        return [Call(each["elapsedMs"] / 1000, each["status"]) for each in requests]

    def delays_in_noticing(self) -> list[float]:
        """For each operation, the seconds from its end to the first reply that showed it."""
        operations = self._call("GET", "operations")["operations"]
        return [(each["noticedMs"] - each["endedMs"]) / 1000 for each in operations]

    def count(self, project: str, collection: str) -> int:
        path = f"direct/v1/projects/{project}/locations/-/{collection}"
        return len(self._call("GET", path).get(collection, []))

    def _call(self, method: str, path: str, body: object = None) -> Any:
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, f"/emulator/{path}", json.dumps(body))
        response = connection.getresponse()
        reply = json.load(response)
        connection.close()
        if response.status != 200:
            raise RuntimeError(f"the emulator refused {method} {path}: {reply}")
        return reply
