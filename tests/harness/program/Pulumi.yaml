name: e2e
runtime: python
description: Registers whatever resources.json describes
