"""Uploads cert.pem and key.pem. To rotate, overwrite both files and run `pulumi up`."""

from pathlib import Path

import pulumi
import pulumi_gcpcerts as gcpcerts

certificate = gcpcerts.Certificate(
    "web",
    self_managed={
        "pem_certificate": Path("cert.pem").read_text(),
        "pem_private_key": pulumi.Output.secret(Path("key.pem").read_text()),
    },
)

pulumi.export("id", certificate.id)
pulumi.export("fingerprint", certificate.fingerprint_sha256)
pulumi.export("expires", certificate.expire_time)
