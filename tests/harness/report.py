"""The report of a live run, which holds nothing that identifies the account."""

import re

from . import leaks

# A match in the first group of each pattern is kept, and the rest is replaced.
_PRIVATE = [
    (r"()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)", "KEY"),
    (r"()ya29\.[\w.-]+", "TOKEN"),
    (r"()[\w.+-]+@[\w-]+(?:\.[\w-]+)+", "EMAIL"),
    # These catch project numbers, which the run is never told, and other projects' ids.
    (r"()(?<![\d.])\d{8,}", "NUMBER"),
    (r"(projects(?:/|%2F))(?!NUMBER)[\w.:-]+", "PROJECT"),
]


class Report:
    def __init__(self, token, projects):
        """`projects` are the ids to hide wherever they appear."""
        self._hidden = {token: "TOKEN"} | dict.fromkeys(projects, "PROJECT")
        self._lines = []

    def add(self, line):
        line = self._redact(line)
        if found := leaks.find(line):
            line = f"  (a line is left out, because it holds {', '.join(found)})"
        self._lines.append(line)
        print(line)

    def text(self):
        return "".join(f"{line}\n" for line in self._lines)

    def _redact(self, line):
        # The longest goes first, since one id can be part of another.
        for private in sorted(self._hidden, key=len, reverse=True):
            line = line.replace(private, self._hidden[private])
        for pattern, placeholder in _PRIVATE:
            line = re.sub(pattern, rf"\1{placeholder}", line, flags=re.DOTALL)
        return line
