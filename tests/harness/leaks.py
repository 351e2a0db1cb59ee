"""Finds private keys and tokens in plain text, however they are spelled."""

import base64
import re
import secrets

_KEY_BLOCK = re.compile(r"PRIVATE KEY-----(?:\s|\\+[nr])*[A-Za-z0-9+/]{32}")
_LINE_BREAKS = re.compile(r"\s|\\+[nr]")
_needles = {}


def new_token(purpose="token"):
    """A fresh credential that the search looks for from now on."""
    return watch_token(purpose, f"ya29.{purpose}-{secrets.token_hex(12)}")


def watch_token(purpose, token):
    _needles[token] = f"a token ({purpose})"
    return token


def watch_key(label, secret):
    """Look for `secret`, bytes that every encoding of one private key holds, from now on."""
    _needles[secret[:16].hex()] = f"key {label!r}, in hex"
    for alignment in range(3):
        _needles[base64.b64encode(secret[alignment:][:18]).decode()] = f"key {label!r}"


def find(text):
    """Names what `text` gives away, without quoting it."""
    joined = _LINE_BREAKS.sub("", text)
    found = {what for needle, what in _needles.items() if needle in joined}
    if _KEY_BLOCK.search(text):
        found.add("a private key block")
    return sorted(found)
