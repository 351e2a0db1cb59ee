"""Has Google issue and renew one certificate for a domain and all its subdomains.

Google issues it once the `record` output is in the domain's DNS. Give the `map` output to a target
HTTPS proxy to serve it.
"""

import pulumi
import pulumi_gcpcerts as gcpcerts

domain = pulumi.Config().require("domain")
hostnames = {"apex": domain, "subdomains": f"*.{domain}"}

authorization = gcpcerts.DnsAuthorization("site", domain=domain)

certificate = gcpcerts.Certificate(
    "site",
    managed=gcpcerts.CertificateManagedArgs(
        domains=list(hostnames.values()),
        dns_authorizations=[authorization.id],
    ),
)

certificate_map = gcpcerts.CertificateMap("site")

for name, hostname in hostnames.items():
    gcpcerts.CertificateMapEntry(
        name,
        map=certificate_map.name,
        hostname=hostname,
        certificates=[certificate.id],
    )

pulumi.export("record", authorization.dns_resource_records[0])
pulumi.export("map", certificate_map.uri)
