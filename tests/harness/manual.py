"""The code in the manual's pages, and a reader who follows it."""

import os
import re
import shutil
import textwrap
from pathlib import Path
from typing import NamedTuple

from .emulator import Emulator
from .handshakes import Visitor
from .paths import COMMAND, ROOT
from .pki import Pair
from .result import Result
from .stack import Stack

DOCS = ROOT / "docs"
# The README says that the how-tos assume these.
IMPORTS = "from pathlib import Path\n\nimport pulumi\nimport pulumi_gcpcerts as gcpcerts\n"
_FENCE = re.compile(r"^( *)```(\w+)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    code: str


def blocks_of(text: str) -> list[Block]:
    return [Block(language, textwrap.dedent(code)) for _, language, code in _FENCE.findall(text)]


def code_in(page: str, heading: str | None = None) -> list[str]:
    """The code of a page in docs/, or of its section with this second-level heading."""
    text = (DOCS / page).read_text()
    if heading:
        (text,) = [each for each in text.split("\n## ") if each.startswith(heading + "\n")]
    return [block.code for block in blocks_of(text)]


class Reader:
    """Pastes the manual's code into a stack's program, and types its commands."""

    def __init__(self, stack: Stack, emulator: Emulator) -> None:
        self.stack, self._emulator = stack, emulator
        stack.env["PATH"] = os.pathsep.join([str(COMMAND.parent), stack.env["PATH"]])
        stack.env["GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT"] = emulator.url

    def save(self, name: str, text: str) -> Path:
        path: Path = self.stack.directory / name
        path.write_text(text)
        # Python would run its cached copy of a file that keeps its size within one second.
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        return path

    def save_pair(self, pair: Pair, chain: str = "cert.pem", key: str = "key.pem") -> None:
        self.save(chain, pair.chain)
        self.save(key, pair.key)

    def paste(self, *code: str) -> Path:
        """Makes these blocks the whole program."""
        return self.save("__main__.py", "\n".join([IMPORTS, *code]))

    def deploy(self, *code: str, ok: bool = True) -> Result:
        self.paste(*code)
        result: Result = self.stack.up(ok=ok)
        return result

    def type(self, commands: str) -> str:
        return self.stack.shell(commands)

    def visiting(self, roots: str, *hostnames: str) -> Visitor:
        """Has a proxy serve the stack's one map, to a client that must never fail."""
        (held,) = self._emulator.names("certificateMaps")
        port = self._emulator.attach(held, serve=True, proxy="edge")
        return Visitor(self._emulator, port, hostnames, roots)
