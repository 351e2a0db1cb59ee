"""Describes resources for the generic program in `program/`."""

from dataclasses import dataclass, field, replace


def secret(value):
    return {"$secret": value}


def unknown(value):
    """A value that no preview knows, such as an output of a resource yet to be created."""
    return {"$unknown": value}


@dataclass(frozen=True)
class Resource:
    """One resource. `label` is its logical name, and `inputs` use the schema's spelling."""

    token: str
    label: str
    inputs: dict
    options: dict = field(default_factory=dict)

    def but(self, **inputs):
        """A copy with these inputs set."""
        return replace(self, inputs=self.inputs | inputs)

    def without(self, *names):
        return replace(self, inputs={k: v for k, v in self.inputs.items() if k not in names})

    def using(self, **options):
        """A copy with these `pulumi.ResourceOptions`; `id` makes it a `.get`."""
        return replace(self, options=self.options | options)

    def ignoring(self, *paths):
        return self.using(ignore_changes=list(paths))

    def output(self, name):
        return {"$output": [self.label, name]}

    @property
    def id(self):
        return self.output("id")

    @property
    def itself(self):
        """The resource as the value of an option, such as `provider`."""
        return {"$resource": self.label}


def _kind(token):
    return lambda label, /, **inputs: Resource(token, label, inputs)


certificate = _kind("gcpcerts:index:Certificate")
certificate_map = _kind("gcpcerts:index:CertificateMap")
map_entry = _kind("gcpcerts:index:CertificateMapEntry")
dns_authorization = _kind("gcpcerts:index:DnsAuthorization")
issuance_config = _kind("gcpcerts:index:CertificateIssuanceConfig")
trust_config = _kind("gcpcerts:index:TrustConfig")
provider = _kind("pulumi:providers:gcpcerts")


def lookup(function, label, /, **arguments):
    """A function call, whose result becomes the stack output `label`."""
    return Resource(f"gcpcerts:index:{function}", label, arguments, {"invoke": True})
