"""Spares a program that runs for a second its garbage collection, a quarter of its cost."""

import atexit
import gc

gc.disable()
# The interpreter collects once more as it exits, but not what is frozen.
atexit.register(gc.freeze)
