"""Answers the language host's `python -m pip list`, a third of the cost of each command.

The host asks only to learn which plugins to download, and the harness has installed ours.
"""

print("[]")
