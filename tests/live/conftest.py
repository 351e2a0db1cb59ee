"""The project that the user named. Without one, every test here is skipped."""

import os

import pytest

from harness import leaks
from harness.project import GOOGLE, Project


@pytest.fixture(scope="session")
def project():
    name = os.environ.get("GCPCERTS_LIVE_PROJECT")
    if not name:
        pytest.skip("no project is named; see docs/live.md")
    token = os.environ.get("GOOGLE_OAUTH_ACCESS_TOKEN")
    if not token:
        pytest.fail("set GOOGLE_OAUTH_ACCESS_TOKEN; see docs/live.md", pytrace=False)
    endpoint = os.environ.get("GCPCERTS_LIVE_ENDPOINT") or GOOGLE
    live = Project(name, leaks.watch_token("live", token), endpoint)
    print(f"\nCreating objects named {live.prefix}-* in {name} at {live.endpoint}")
    yield live
    live.sweep()
    print(f"\nNothing named {live.prefix}-* is left")
