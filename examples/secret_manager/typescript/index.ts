// Uploads a chain and key from Secret Manager. To rotate, add new versions and run `pulumi up`.

import * as pulumi from "@pulumi/pulumi";
import * as gcpcerts from "pulumi-gcpcerts";

const project = new pulumi.Config("gcpcerts").require("project");

const certificate = new gcpcerts.Certificate("web", {
    selfManaged: {
        certificateSecretVersion: `projects/${project}/secrets/web-chain/versions/latest`,
        privateKeySecretVersion: `projects/${project}/secrets/web-key/versions/latest`,
    },
});

export const fingerprint = certificate.fingerprintSha256;
export const expires = certificate.expireTime;
