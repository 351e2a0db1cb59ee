"""Serves a Cloud Storage bucket over HTTPS, with a certificate that Google issues and renews.

gcpcerts makes the certificate and its map. pulumi-gcp makes the DNS records and the load balancer.
"""

import pulumi
import pulumi_gcp as gcp
import pulumi_gcpcerts as gcpcerts

config = pulumi.Config()
domain = config.require("domain")
zone = config.require("zone")  # The Cloud DNS zone that holds the domain.
bucket = config.require("bucket")  # A bucket that everyone may read.

# A DNS record proves to Google that the domain is yours.
authorization = gcpcerts.DnsAuthorization("site", domain=domain)
challenge = authorization.dns_resource_records[0]
proof = gcp.dns.RecordSet(
    "proof",
    managed_zone=zone,
    name=challenge.name,
    type=challenge.type,
    rrdatas=[challenge.data],
    ttl=300,
)

# The certificate is requested only once the record exists.
certificate = gcpcerts.Certificate(
    "site",
    managed={"domains": [domain], "dns_authorizations": [authorization.id]},
    opts=pulumi.ResourceOptions(depends_on=[proof]),
)
certificate_map = gcpcerts.CertificateMap("site")
entry = gcpcerts.CertificateMapEntry(
    "site",
    map=certificate_map.name,
    hostname=domain,
    certificates=[certificate.id],
)

# The proxy depends on the entry, so that it never serves an empty map.
backend = gcp.compute.BackendBucket("site", bucket_name=bucket)
routes = gcp.compute.URLMap("site", default_service=backend.id)
proxy = gcp.compute.TargetHttpsProxy(
    "site",
    url_map=routes.id,
    certificate_map=certificate_map.uri,
    opts=pulumi.ResourceOptions(depends_on=[entry]),
)

address = gcp.compute.GlobalAddress("site")
gcp.compute.GlobalForwardingRule(
    "site",
    target=proxy.id,
    ip_address=address.address,
    port_range="443",
    load_balancing_scheme="EXTERNAL_MANAGED",
)
gcp.dns.RecordSet(
    "site",
    managed_zone=zone,
    name=f"{domain}.",
    type="A",
    rrdatas=[address.address],
    ttl=300,
)

pulumi.export("url", f"https://{domain}/")
