"""The Pulumi program: one resource for each item of workload.json."""

import json
from pathlib import Path

import pulumi
import pulumi_gcpcerts as gcpcerts

workload = json.loads(Path("workload.json").read_text())

for n, pair in enumerate(workload["certificates"]):
    gcpcerts.Certificate(
        f"certificate-{n}",
        self_managed={
            "pem_certificate": pair["chain"],
            "pem_private_key": pulumi.Output.secret(pair["key"]),
        },
    )

for n, anchors in enumerate(workload["trustStores"]):
    gcpcerts.TrustConfig(
        f"trust-{n}",
        location="global",
        trust_stores=[{"trust_anchors": [{"pem_certificate": anchor} for anchor in anchors]}],
    )
