// Has Google issue and renew one certificate for a domain and all its subdomains.
//
// Google issues it once the `record` output is in the domain's DNS. Give the `map` output to a
// target HTTPS proxy to serve it.

import * as pulumi from "@pulumi/pulumi";
import * as gcpcerts from "pulumi-gcpcerts";

const domain = new pulumi.Config().require("domain");
const hostnames = { apex: domain, subdomains: `*.${domain}` };

const authorization = new gcpcerts.DnsAuthorization("site", { domain });

const certificate = new gcpcerts.Certificate("site", {
    managed: {
        domains: Object.values(hostnames),
        dnsAuthorizations: [authorization.id],
    },
});

const certificateMap = new gcpcerts.CertificateMap("site");

for (const [name, hostname] of Object.entries(hostnames)) {
    new gcpcerts.CertificateMapEntry(name, {
        map: certificateMap.name,
        hostname,
        certificates: [certificate.id],
    });
}

export const record = authorization.dnsResourceRecords[0];
export const map = certificateMap.uri;
