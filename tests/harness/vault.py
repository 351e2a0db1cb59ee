"""Pulumi's passphrase encryption, so that config is written and state is read without a command."""

import base64
import hashlib
import json
import os
from functools import cache

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

PASSPHRASE = "only for tests"
SECRET_SIGNATURE = {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270"}
_SALT = b"gcpcerts"


@cache
def _cipher():
    return AESGCM(hashlib.pbkdf2_hmac("sha256", PASSPHRASE.encode(), _SALT, 1_000_000))


def _text(data):
    return base64.b64encode(data).decode()


def encrypt(text):
    nonce = os.urandom(12)
    return f"v1:{_text(nonce)}:{_text(_cipher().encrypt(nonce, text.encode(), None))}"


@cache
def salt():
    """The `encryptionsalt` of every scratch stack."""
    return f"v1:{_text(_SALT)}:{encrypt('pulumi')}"


def seal(value):
    """`value` as a checkpoint holds a secret."""
    return SECRET_SIGNATURE | {"ciphertext": encrypt(json.dumps(value))}


def is_sealed(value):
    return isinstance(value, dict) and SECRET_SIGNATURE.items() <= value.items()


def reveal(value):
    """`value` with each secret in it, at any depth, replaced by its content."""
    if is_sealed(value) and "ciphertext" in value:
        _, nonce, data = value["ciphertext"].split(":")
        plain = _cipher().decrypt(base64.b64decode(nonce), base64.b64decode(data), None)
        return reveal(json.loads(plain))
    if isinstance(value, dict):
        return {key: reveal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [reveal(item) for item in value]
    return value
