// Takes in self-managed certificates that already exist, without their keys and without a write.
//
// Each file certs/NAME.pem holds the chain of the live certificate NAME. Copy a certificate's
// description and labels into the program too, if it has any.

import { readdirSync, readFileSync } from "fs";
import { basename } from "path";
import * as pulumi from "@pulumi/pulumi";
import * as gcpcerts from "pulumi-gcpcerts";

const project = new pulumi.Config("gcpcerts").require("project");
export const expiries: Record<string, pulumi.Output<string | undefined>> = {};

for (const chain of readdirSync("certs").filter((file) => file.endsWith(".pem"))) {
    const name = basename(chain, ".pem");
    const certificate = new gcpcerts.Certificate(
        name,
        { name, selfManaged: { pemCertificate: readFileSync(`certs/${chain}`, "utf8") } },
        {
            import: `projects/${project}/locations/global/certificates/${name}`,
            // Without its key it could not be made again, so `pulumi destroy` leaves it in place.
            retainOnDelete: true,
        },
    );
    expiries[name] = certificate.expireTime;
}
