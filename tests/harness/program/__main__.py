"""Registers the resources in resources.json, which `harness.describe` explains."""

import asyncio
import json
from pathlib import Path

import pulumi

DESCRIPTION = json.loads(Path("resources.json").read_text())
registered = {}


def settled(value):
    future = asyncio.Future()
    future.set_result(value)
    return future


def evaluate(value):
    match value:
        case {"$secret": inner}:
            return pulumi.Output.secret(evaluate(inner))
        case {"$unknown": _} if pulumi.runtime.is_dry_run():
            return pulumi.Output(set(), settled(None), is_known=settled(False))
        case {"$unknown": inner}:
            return evaluate(inner)
        case {"$output": [label, name]}:
            return getattr(registered[label], name)
        case {"$resource": label}:
            return registered[label]
        case dict():
            return {key: evaluate(item) for key, item in value.items()}
        case list():
            return [evaluate(item) for item in value]
    return value


def register(token, label, inputs, options):
    version = DESCRIPTION["version"]
    if options.get("invoke"):
        result = pulumi.runtime.invoke(token, inputs, pulumi.InvokeOptions(version=version))
        pulumi.export(label, result.value)
        return None
    options = pulumi.ResourceOptions(version=version, **options)
    if token.startswith("pulumi:providers:"):
        return pulumi.ProviderResource("gcpcerts", label, inputs, options)
    # As in a generated SDK, an output exists on the resource only if it is named here.
    return pulumi.CustomResource(token, label, {"name": None} | inputs, options)


for resource in DESCRIPTION["resources"]:
    registered[resource["label"]] = register(**evaluate(resource))
