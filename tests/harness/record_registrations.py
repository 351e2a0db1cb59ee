"""Runs the program in the current folder on Pulumi's mocks, and prints what it registers."""

import json
import runpy

import pulumi

from harness import gcp

registered = []


class Recorder(pulumi.runtime.Mocks):
    def new_resource(self, args):
        kind = args.typ.rpartition(":")[2]
        registered.append({"token": args.typ, "label": args.name, "inputs": args.inputs})
        outputs = {"name": gcp.generated_name(args.name), "dnsResourceRecords": [{}]}
        return gcp.id_of(kind, args.name, args.inputs), outputs | args.inputs

    def call(self, args):
        raise NotImplementedError(args.token)


@pulumi.runtime.test
def run():
    runpy.run_path("__main__.py")


pulumi.runtime.set_mocks(Recorder())
run()
print(json.dumps(registered))
