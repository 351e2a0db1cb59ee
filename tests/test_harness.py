"""The harness's own checks can fail."""

import base64
import json

import pytest

from harness import leaks, pki
from harness.describe import secret
from harness.stack import Stack


@pytest.mark.parametrize("kind", ["p256", "rsa2048"])
def test_the_leak_search_finds_a_key_in_any_spelling(kind):
    pair = pki.pair(kind=kind)
    for pem in (pair.key, pair.traditional_key):
        body = "\n".join(pem.splitlines()[1:-1])
        for text in (pem, body, json.dumps(body), base64.b64decode(body).hex()):
            assert leaks.find(f"error: {text}.")
    assert leaks.find(pair.chain) == []


def test_a_stack_fails_on_a_token_in_plain_text_but_not_on_an_encrypted_one(tmp_path, fence):
    program = tmp_path / "source"
    program.mkdir()
    (program / "Pulumi.yaml").write_text("name: leaky\nruntime: python\n")
    (program / "__main__.py").write_text(
        "import pulumi\n"
        "config = pulumi.Config()\n"
        "pulumi.export('hidden', config.require_secret('token'))\n"
        "pulumi.export('shown', config.get('plain'))\n"
    )
    stack = Stack(tmp_path, fence, program=program, install_plugin=False)
    token = leaks.new_token()

    stack.config["leaky:token"] = secret(token)
    stack.up()
    assert stack.outputs()["hidden"] == token
    stack.close()

    stack.config["leaky:plain"] = token
    stack.up()
    with pytest.raises(AssertionError, match="secrets in plain text"):
        stack.close()
