"""The `gcpcerts` command, run against the emulator in an environment that stays on loopback."""

import json
import os
import pty
import subprocess
import termios
from contextlib import suppress

from . import leaks
from .paths import COMMAND


class Gcpcerts:
    """`env` is read at each run, so a test changes it in place."""

    def __init__(self, folder, fence, emulator):
        self.folder = folder
        self.env = fence.environment(folder) | {
            "GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT": emulator.url,
            "GOOGLE_OAUTH_ACCESS_TOKEN": emulator.token,
            "GOOGLE_PROJECT": emulator.project,
        }

    def run(self, *arguments, code=0, **streams):
        """Runs it to its end, which must be with the exit `code`."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [COMMAND, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, encoding="utf-8", timeout=60, **streams
        )
        assert done.returncode == code, f"{arguments}:\n{done.stdout}\n{done.stderr}"
        assert not leaks.find(f"{done.stdout}{done.stderr}")
        return done

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, code=code).stdout)

    def error(self, *arguments):
        """The message of a run that must end as incomplete, with no result."""
        done = self.run(*arguments, code=2)
        assert done.stdout == ""
        assert " gcpcerts:" not in done.stderr, "it names a setting that the command lacks"
        return done.stderr

    def on_terminal(self, stream, *arguments, columns=80, code=0):
        """What a terminal gets as `stream`. That must be little, as it is read only afterwards."""
        screen, device = pty.openpty()
        termios.tcsetwinsize(device, (24, columns))
        self.run(*arguments, code=code, **{stream: device})
        os.close(device)
        shown = b""
        # Linux ends the output of a closed terminal with an error.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        return shown.decode().replace("\r\n", "\n")

    def file(self, name, text, encoding="utf-8", newline="\n"):
        (self.folder / name).write_text(text, encoding=encoding, newline=newline)
        return name
