"""Secrets stay out of messages, and text from outside stays text, however much of it there is."""

from harness import pki
from harness.describe import certificate, secret
from harness.result import assert_mentions
from harness.samples import IDS, sites, uploaded


def test_a_secret_is_masked_however_it_is_spelled(stack):
    def program(*domains):
        return certificate("web", managed={"domains": ["example.com", *domains]})

    stack.up(program())
    stack.config["defaultLabels"] = secret('{"x9": "hush"}')

    result = stack.preview(program(secret("Codename.Example.com.")), sites())
    stack.up(program(), sites())
    stack.config["defaultLabels"] = secret('{"z8": "hush"}')
    relabelled = stack.preview()

    assert "[secret]" in result.explanation("web", "names-added")
    assert "codename" not in (result.output + str(result.events)).lower()
    assert relabelled.diff("sites") == {"effectiveLabels": "update"}
    assert not [line for line in relabelled.messages() if "x9" in line or "z8" in line]


def test_a_combined_file_that_is_not_marked_is_warned_of(stack):
    combined = pki.pair().chain + pki.pair().key

    def warnings(chain):
        block = {"pemCertificate": chain, "pemPrivateKey": secret(combined)}
        return stack.preview(certificate("web", selfManaged=block)).warnings("web")

    assert_mentions(warnings(combined), "selfManaged.pemCertificate", "not marked secret")
    assert warnings(secret(combined)) == ""


def test_colour_directives_and_escapes_from_outside_are_only_text(stack, emulator):
    names = pki.alternative_names("www.example.com")
    hostile = pki.custom(names, name="<{%oops%}>\u202e", days=(-80, 5))
    del stack.env["NO_COLOR"]

    created = stack.up(uploaded("web", hostile), flags=["--color=always"])
    emulator.fault("error", "PATCH", status=400, message="\x1b]0;title\x07<{%oops%}>")
    failed = stack.up(uploaded("web").but(description="x"), flags=["--color=always"], ok=False)

    assert stack.id("web") == IDS["web"]
    for output in (created.output, failed.output):
        assert "%oops%" in output
        assert not [text for text in ("\u202e", "\x1b]0;", "panic") if text in output]


def test_errors_are_few_and_short_whatever_the_input(stack):
    labels = {f"Illegal Key {n}": f"Illegal value {n}" for n in range(2000)}
    huge = "X" * 2**20
    # Pulumi 3.280 panics on a map key of 16 KiB before any provider sees it.
    long_key = huge[:16_000]

    secret_labels = stack.preview(sites().but(labels=secret(labels)), ok=False)
    many = stack.preview(
        sites().but(labels=labels | {long_key: ""}, project=huge.lower()), ok=False
    )

    assert "Illegal" not in secret_labels.errors()
    assert_mentions(secret_labels.errors(), "not a legal label key", "2000 in all")
    assert_mentions(many.errors(), "more. Fix those above")
    assert len(many.errors()) < 10_000
