// Uploads cert.pem and key.pem. To rotate, overwrite both files and run `pulumi up`.

import { readFileSync } from "fs";
import * as pulumi from "@pulumi/pulumi";
import * as gcpcerts from "pulumi-gcpcerts";

const certificate = new gcpcerts.Certificate("web", {
    selfManaged: {
        pemCertificate: readFileSync("cert.pem", "utf8"),
        pemPrivateKey: pulumi.secret(readFileSync("key.pem", "utf8")),
    },
});

export const id = certificate.id;
export const fingerprint = certificate.fingerprintSha256;
export const expires = certificate.expireTime;
