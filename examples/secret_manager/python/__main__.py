"""Uploads a chain and key from Secret Manager. To rotate, add new versions and run `pulumi up`."""

import pulumi
import pulumi_gcpcerts as gcpcerts

project = pulumi.Config("gcpcerts").require("project")

certificate = gcpcerts.Certificate(
    "web",
    self_managed={
        "certificate_secret_version": f"projects/{project}/secrets/web-chain/versions/latest",
        "private_key_secret_version": f"projects/{project}/secrets/web-key/versions/latest",
    },
)

pulumi.export("fingerprint", certificate.fingerprint_sha256)
pulumi.export("expires", certificate.expire_time)
