"""What the end-to-end tests share: the emulator, scratch stacks, keys and the leak search."""
