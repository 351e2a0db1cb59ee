"""schema.json offers every field of the API and of pulumi-gcp, and keeps every name it has had."""

import ast
import json
import re

import pytest

from harness import gcp
from harness.paths import FIXTURES, RECORDINGS, SCHEMA, VERSION

DISCOVERY = RECORDINGS / "certificatemanager.v1.discovery.json"
# Single objects in the API that pulumi-gcp made lists, and a list that it made plural.
RENAMED = {
    "DnsAuthorization.dnsResourceRecord": "dnsResourceRecords",
    "Certificate.managed.provisioningIssue": "provisioningIssues",
    "Certificate.managed.authorizationAttemptInfo": "authorizationAttemptInfos",
}


@pytest.fixture(scope="module")
def schema():
    return json.loads(SCHEMA.read_text())


def fields_inside(spec, definitions):
    """The fields of the object that `spec` is, or is a list or map of."""
    while inner := spec.get("items") or spec.get("additionalProperties"):
        spec = inner
    return definitions.get(spec.get("$ref", "").removeprefix("#/types/"), {}).get("properties", {})


def type_of(spec, schema):
    """A type in short: `string`, `array<object>`, `map<string>`. An enum is its base type."""
    if "oneOf" in spec:
        return "|".join(sorted({type_of(each, schema) for each in spec["oneOf"]}))
    if "$ref" in spec:
        return schema["types"][spec["$ref"].removeprefix("#/types/")]["type"]
    if "items" in spec:
        return f"array<{type_of(spec['items'], schema)}>"
    if "additionalProperties" in spec:
        return f"map<{type_of(spec['additionalProperties'], schema)}>"
    return spec["type"]


@pytest.mark.skipif(not DISCOVERY.exists(), reason="Google's discovery document is not at hand")
def test_every_field_of_the_api_is_offered(schema):
    discovery = json.loads(DISCOVERY.read_text())

    def kinds(collections):
        for collection in collections.values():
            if create := collection.get("methods", {}).get("create"):
                yield create["request"]["$ref"]
            yield from kinds(collection.get("resources", {}))

    def missing(path, theirs, ours, inputs):
        for name, field in theirs.items():
            set_by_google = field.get("readOnly") or name == "etag"
            if inputs and set_by_google:
                continue
            offered = ours.get(RENAMED.get(f"{path}.{name}", name))
            if offered is None:
                yield f"{path}.{name}"
                continue
            inner = fields_inside(field, discovery["schemas"])
            yield from missing(
                f"{path}.{name}", inner, fields_inside(offered, schema["types"]), inputs
            )

    found = list(kinds(discovery["resources"]))
    assert len(found) == 6
    for kind in found:
        theirs = discovery["schemas"][kind]["properties"]
        ours = schema["resources"][f"gcpcerts:index:{kind}"]
        assert list(missing(kind, theirs, ours["inputProperties"], inputs=True)) == []
        assert list(missing(kind, theirs, ours["properties"], inputs=False)) == []


def gcp_classes():
    """Each class of pulumi-gcp's module, with the name and type of each of its properties."""
    classes = {}
    for path in (gcp.sdk() / "pulumi_gcp/certificatemanager").glob("*.py"):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ClassDef) and (properties := dict(getters(node))):
                classes[node.name] = properties
    return classes


def getters(node):
    for method in node.body:
        for decorator in map(ast.unparse, getattr(method, "decorator_list", [])):
            if match := re.fullmatch(r"pulumi\.getter(?:\(name='(\w+)'\))?", decorator):
                yield match[1] or method.name, short_type(ast.unparse(method.returns))


def short_type(annotation):
    last = re.findall(r"[\w.]+", annotation)[-1]
    element = {"_builtins.str": "string", "_builtins.int": "integer"}.get(last, "object")
    if "Sequence" in annotation:
        return f"array<{element}>"
    return f"map<{element}>" if "Mapping" in annotation else element


def our_classes(schema):
    """The classes that Pulumi's Python generator makes of the schema, with their properties."""
    classes = {}
    for token, spec in schema["resources"].items():
        name = token.rpartition(":")[2]
        classes[name] = spec["properties"]
        classes[f"{name}Args"] = spec["inputProperties"]
        classes[f"_{name}State"] = spec.get("stateInputs", {}).get("properties", {})
    for token, spec in [*schema["types"].items(), *schema["functions"].items()]:
        name = re.sub("^get", "Get", token.rpartition(":")[2])
        properties = spec.get("outputs", spec).get("properties", {})
        classes |= dict.fromkeys([name, f"{name}Args", f"{name}Result"], properties)
    return classes


def test_every_name_and_type_of_pulumi_gcp_is_kept(schema):
    theirs, ours = gcp_classes(), our_classes(schema)
    assert theirs["CertificateSelfManagedArgs"]["pemPrivateKeyWo"] == "string"

    lost = [
        f"{name}.{field}: {expected}"
        for name, fields in theirs.items()
        # The optional arguments of `.get`, which only qualify a look-up by id.
        if not name.endswith("State")
        for field, expected in fields.items()
        if field not in ours.get(name, {}) or type_of(ours[name][field], schema) != expected
    ]

    assert lost == []


def test_function_arguments_and_resource_tokens_of_pulumi_gcp_are_kept(schema):
    folder = gcp.sdk() / "pulumi_gcp/certificatemanager"
    for path in folder.glob("get_*.py"):
        source = path.read_text()
        name = re.search(r"invoke\('gcp:certificatemanager/\w+:(\w+)'", source)[1]
        inputs = schema["functions"][f"gcpcerts:index:{name}"]["inputs"]["properties"]
        assert set(re.findall(r"__args__\['(\w+)'\]", source)) <= set(inputs)

    sources = "".join(path.read_text() for path in folder.glob("*.py"))
    tokens = set(re.findall(r"__init__\(\s+'(gcp:certificatemanager/\w+:\w+)'", sources))
    assert len(tokens) == 6
    for token in tokens:
        ours = schema["resources"][f"gcpcerts:index:{token.rpartition(':')[2]}"]
        assert {"type": token} in ours["aliases"]


def public_names(schema):
    """One line for each name that a program can use, with its type."""

    def lines(owner, properties):
        for name, spec in properties.items():
            named = re.findall(r"#/types/gcpcerts:index:(\w+)", json.dumps(spec))
            yield f"{owner} {name}: {' '.join([type_of(spec, schema), *named])}"

    yield from lines("config", schema["config"]["variables"])
    for token, spec in schema["resources"].items():
        yield from lines(f"{token} input", spec["inputProperties"])
        yield from lines(f"{token} output", spec["properties"])
    for token, spec in schema["functions"].items():
        yield from lines(f"{token} argument", spec["inputs"]["properties"])
        yield from lines(f"{token} result", spec["outputs"]["properties"])
    for token, spec in schema["types"].items():
        yield from lines(f"{token} field", spec.get("properties", {}))
        yield from (f"{token} value {each['value']}" for each in spec.get("enum", []))


def test_no_public_name_of_any_version_is_dropped_or_retyped(schema):
    current = sorted(public_names(schema))
    ours = FIXTURES / VERSION / "public-names.txt"
    if not ours.exists():
        ours.parent.mkdir(exist_ok=True)
        ours.write_text("\n".join(current) + "\n")
        pytest.fail(f"wrote {ours}; commit it")

    for path in FIXTURES.glob("*/public-names.txt"):
        assert sorted(set(path.read_text().splitlines()) - set(current)) == [], path.parent.name
