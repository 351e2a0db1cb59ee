"""Usage: run.py PROGRAM OUTPUTS

Runs a Python program on Pulumi's mocks, and prints the inputs of each resource that it registers.
OUTPUTS is JSON that gives, for a type, the outputs that its resources have besides their inputs.
"""

import json
import runpy
import sys
from typing import Any, NoReturn

import pulumi

outputs = json.loads(sys.argv[2])
registered: dict[str, dict[str, Any]] = {}


class Recorder(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str, dict[str, Any]]:
        kind = args.typ.rpartition(":")[2]
        resource_id = f"{kind}/{args.name}"
        registered[resource_id] = args.inputs
        return resource_id, args.inputs | outputs.get(kind, {})

    def call(self, args: pulumi.runtime.MockCallArgs) -> NoReturn:
        raise NotImplementedError(args.token)


def run() -> None:
    runpy.run_path(sys.argv[1])


pulumi.runtime.set_mocks(Recorder())
pulumi.runtime.test(run)()
print(json.dumps(registered))
