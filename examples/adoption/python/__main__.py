"""Takes in self-managed certificates that already exist, without their keys and without a write.

Each file certs/NAME.pem holds the chain of the live certificate NAME. Copy a certificate's
description and labels into the program too, if it has any.
"""

from pathlib import Path

import pulumi
import pulumi_gcpcerts as gcpcerts

project = pulumi.Config("gcpcerts").require("project")
expiries = {}

for chain in sorted(Path("certs").glob("*.pem")):
    name = chain.stem
    certificate = gcpcerts.Certificate(
        name,
        name=name,
        self_managed={"pem_certificate": chain.read_text()},
        opts=pulumi.ResourceOptions(
            import_=f"projects/{project}/locations/global/certificates/{name}",
            # Without its key it could not be made again, so `pulumi destroy` leaves it in place.
            retain_on_delete=True,
        ),
    )
    expiries[name] = certificate.expire_time

pulumi.export("expiries", expiries)
