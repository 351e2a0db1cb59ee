"""Trusts the client certificates that chain to root.pem through intermediate.pem.

Name the `id` output in a server TLS policy, as its client validation trust config.
"""

from pathlib import Path

import pulumi
import pulumi_gcpcerts as gcpcerts

trust_config = gcpcerts.TrustConfig(
    "clients",
    location="global",
    description="CAs that issue client certificates",
    trust_stores=[
        {
            "trust_anchors": [{"pem_certificate": Path("root.pem").read_text()}],
            "intermediate_cas": [{"pem_certificate": Path("intermediate.pem").read_text()}],
        }
    ],
)

pulumi.export("id", trust_config.id)
