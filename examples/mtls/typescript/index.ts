// Trusts the client certificates that chain to root.pem through intermediate.pem.
//
// Name the `id` output in a server TLS policy, as its client validation trust config.

import { readFileSync } from "fs";
import * as gcpcerts from "pulumi-gcpcerts";

const trustConfig = new gcpcerts.TrustConfig("clients", {
    location: "global",
    description: "CAs that issue client certificates",
    trustStores: [
        {
            trustAnchors: [{ pemCertificate: readFileSync("root.pem", "utf8") }],
            intermediateCas: [{ pemCertificate: readFileSync("intermediate.pem", "utf8") }],
        },
    ],
});

export const id = trustConfig.id;
