// Serves a Cloud Storage bucket over HTTPS, with a certificate that Google issues and renews.
//
// gcpcerts makes the certificate and its map. pulumi-gcp makes the DNS records and the load balancer.

import * as gcp from "@pulumi/gcp";
import * as pulumi from "@pulumi/pulumi";
import * as gcpcerts from "pulumi-gcpcerts";

const config = new pulumi.Config();
const domain = config.require("domain");
const zone = config.require("zone"); // The Cloud DNS zone that holds the domain.
const bucket = config.require("bucket"); // A bucket that everyone may read.

// A DNS record proves to Google that the domain is yours.
const authorization = new gcpcerts.DnsAuthorization("site", { domain });
const challenge = authorization.dnsResourceRecords[0];
const proof = new gcp.dns.RecordSet("proof", {
    managedZone: zone,
    name: challenge.name,
    type: challenge.type,
    rrdatas: [challenge.data],
    ttl: 300,
});

// The certificate is requested only once the record exists.
const certificate = new gcpcerts.Certificate(
    "site",
    { managed: { domains: [domain], dnsAuthorizations: [authorization.id] } },
    { dependsOn: [proof] },
);
const certificateMap = new gcpcerts.CertificateMap("site");
const entry = new gcpcerts.CertificateMapEntry("site", {
    map: certificateMap.name,
    hostname: domain,
    certificates: [certificate.id],
});

// The proxy depends on the entry, so that it never serves an empty map.
const backend = new gcp.compute.BackendBucket("site", { bucketName: bucket });
const routes = new gcp.compute.URLMap("site", { defaultService: backend.id });
const proxy = new gcp.compute.TargetHttpsProxy(
    "site",
    { urlMap: routes.id, certificateMap: certificateMap.uri },
    { dependsOn: [entry] },
);

const address = new gcp.compute.GlobalAddress("site");
new gcp.compute.GlobalForwardingRule("site", {
    target: proxy.id,
    ipAddress: address.address,
    portRange: "443",
    loadBalancingScheme: "EXTERNAL_MANAGED",
});
new gcp.dns.RecordSet("site", {
    managedZone: zone,
    name: `${domain}.`,
    type: "A",
    rrdatas: [address.address],
    ttl: 300,
});

export const url = `https://${domain}/`;
