"""What a run costs in calls, at a size that the CLI handles in seconds."""

from harness import pki
from harness.emulator import path_of
from harness.samples import all_six, uploaded

MANY = [uploaded(f"web-{number:02}").without("name") for number in range(60)]


def listings(result):
    return [call for call in result.calls if call.path.endswith("/certificates")]


def test_many_certificates_are_refreshed_from_listings(stack, emulator):
    emulator.configure(maxPageSize=30)
    # The file backend otherwise rewrites the whole state after each resource.
    stack.env |= {"PULUMI_EXPERIMENTAL": "true", "PULUMI_SKIP_CHECKPOINTS": "true"}
    stack.up(*MANY, *all_six().values())
    assert stack.preview().calls == []
    assert stack.up().calls == []

    def certificate_calls(result):
        return [call for call in result.calls if "/certificates" in call.path]

    for parallel in ("1", "32"):
        quiet = stack.refresh(flags=["--parallel", parallel, "--expect-no-changes"])
        assert len(certificate_calls(quiet)) <= 15

    deleted = stack.id("web-50")
    emulator.delete(deleted)
    emulator.patch(stack.id("web-40"), selfManaged=pki.renewed().block)
    drifted = stack.refresh()
    assert drifted.changes == {"web-50": "delete", "web-40": "update"}
    assert [call.status for call in drifted.calls if call.path == f"/v1/{deleted}"] == [404]

    edited = [each.but(description="edited") for each in MANY]
    stack.up(*edited, *all_six().values(), flags=["--refresh"])
    assert {stack.state()[each.label]["outputs"]["description"] for each in MANY} == {"edited"}

    emulator.fault("permissionDenied", "GET", "*/certificates", times=0)
    unlisted = stack.refresh(flags=["--expect-no-changes"])
    assert len(listings(unlisted)) == 1


def test_three_certificates_among_ten_pages_cost_at_most_four_calls(stack, emulator):
    emulator.configure(maxPageSize=10)
    for number in range(100):
        emulator.create(
            path_of("certificates", f"theirs-{number}"), managed={"domains": ["a.test"]}
        )
    stack.up(*MANY[:3])

    assert 0 < len(stack.refresh().calls) <= 4


def test_twenty_creates_of_one_second_cost_at_most_three_calls_each(stack, emulator):
    emulator.configure(operationMs=1000)

    result = stack.up(*MANY[:20], flags=["--parallel", "20"])

    assert len(result.writes) == 20
    assert len(result.calls) <= 60
