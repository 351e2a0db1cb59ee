"""Secrets and unknowns may stand at any depth of any resource."""

import pytest

from harness import vault
from harness.describe import secret, unknown
from harness.samples import all_six, authorized


def plain_resources():
    six = all_six()
    resources = [*six.values(), authorized("managed", ["example.com"], six["auth"])]
    return [each.but(labels={"team": "web"}, description="described") for each in resources]


def leaves(mark, value):
    if isinstance(value, list):
        return [leaves(mark, item) for item in value]
    if isinstance(value, dict) and "$output" not in value:
        return {key: leaves(mark, item) for key, item in value.items()}
    return mark(value)


def blocks(mark, inputs):
    return {key: mark(item) for key, item in inputs.items()}


def marked(where, mark):
    return [each.but(**where(mark, each.inputs)) for each in plain_resources()]


@pytest.mark.parametrize("where", [leaves, blocks])
def test_what_is_marked_is_created_kept_secret_and_equal_to_the_plain_value(stack, where):
    hidden = marked(where, lambda value: unknown(secret(value)))
    assert set(stack.preview(*hidden).changes.values()) == {"create"}
    stack.up()
    stack.refresh(flags=["--expect-no-changes"])

    for label in stack.state():
        stored = stack.sealed(label)
        assert vault.is_sealed(stored["inputs"]["description"])
        assert vault.is_sealed(stored["outputs"]["description"])
        assert "'team': 'web'" not in str(stored)

    assert sorted(stack.preview().changes) == sorted(stack.state()), "unknown means may change"
    stack.up(*plain_resources()).assert_quiet()
