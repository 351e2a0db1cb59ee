"""Fixtures for the tests of the `gcpcerts` command."""

import pytest

from harness.command import Gcpcerts
from harness.hand_made import HandMade


@pytest.fixture
def gcpcerts(tmp_path, fence, emulator):
    yield Gcpcerts(tmp_path, fence, emulator)
    assert [each.path for each in fence.received] == [], "a command reached past the emulator"
    assert [call for call in emulator.calls() if call.method != "GET"] == [], "a command wrote"


@pytest.fixture
def project(emulator):
    """Empty, until a test makes objects in it."""
    return HandMade(emulator)
