"""Labels are owned key by key, on all six resources."""

import pytest

from harness.describe import unknown
from harness.samples import IDS, all_six, sites, uploaded


def labelled(**labels):
    return [resource.but(labels=labels) for resource in all_six().values()]


def assert_all_have(emulator, **labels):
    live = {label: emulator.get(name).get("labels", {}) for label, name in IDS.items()}
    assert live == dict.fromkeys(IDS, labels)


def test_we_change_and_remove_our_keys_and_leave_the_others(stack, emulator):
    stack.up(*labelled(team="web", stage="test", flag=""))
    assert_all_have(emulator, team="web", stage="test", flag="")

    for name in IDS.values():
        emulator.add_labels(name, unseen="theirs")
    unrefreshed = stack.up(*labelled(team="edge", flag=""))
    assert unrefreshed.patches == {label: ["labels"] for label in IDS}
    assert unrefreshed.diff("web") == {"labels.team": "update", "labels.stage": "delete"}
    assert_all_have(emulator, team="edge", flag="", unseen="theirs")

    for name in IDS.values():
        emulator.add_labels(name, seen="theirs")
    stack.assert_settled()
    for stored in stack.state().values():
        assert stored["inputs"]["labels"] == {"team": "edge", "flag": ""}
        assert sorted(stored["outputs"]["effectiveLabels"]) == ["flag", "seen", "team", "unseen"]

    stack.up(*all_six().values())
    assert_all_have(emulator, unseen="theirs", seen="theirs")


def test_a_label_that_the_server_adds_to_our_write_never_diffs(stack, emulator):
    emulator.configure(serverLabels={"controller": "created"})
    stack.up(*labelled(team="web"))
    for stored in stack.state().values():
        assert stored["outputs"]["effectiveLabels"] == {"team": "web", "controller": "created"}

    emulator.configure(serverLabels={"auditor": "updated"})
    stack.up(*labelled(team="edge"))

    assert_all_have(emulator, team="edge", controller="created", auditor="updated")
    stack.assert_settled()


def test_default_labels_are_ours_too_and_the_resource_wins(stack, emulator):
    stack.config["defaultLabels"] = {"team": "default", "stage": "test"}
    stack.up(*labelled(team="web"))
    assert_all_have(emulator, team="web", stage="test")
    assert stack.state()["sites"]["outputs"]["pulumiLabels"] == {"team": "web", "stage": "test"}
    stack.assert_settled()

    stack.config["defaultLabels"] = {"team": "web", "cost": "low"}
    assert stack.up().patches == {label: ["labels"] for label in IDS}
    assert_all_have(emulator, team="web", cost="low")

    stack.up(*all_six().values()).assert_quiet()


def test_one_of_our_labels_changed_outside_is_drift(stack, emulator):
    stack.config["defaultLabels"] = {"stage": "test"}
    ours = {"team": "web", "stage": "test"}
    stack.up(*[sites(label).but(labels={"team": "web"}) for label in ("edited", "gone", "default")])
    emulator.add_labels(stack.id("edited"), team="theirs")
    emulator.patch(stack.id("gone"), labels={"stage": "test"})
    emulator.add_labels(stack.id("default"), stage="theirs")

    assert stack.refresh().changes == dict.fromkeys(["edited", "gone", "default"], "update")
    stack.up()

    assert [emulator.get(name)["labels"] for name in emulator.everything()] == [ours] * 3


def test_ignored_labels_are_never_diffed_or_overwritten(stack, emulator):
    stack.config["ignoreLabels"] = ["cattle", "^managed-"]
    web = uploaded("web").but(labels={"team": "web", "managed-by": "us", "io-cattle-id": "1"})
    pinned = sites().but(labels={"team": "web", "stage": "test"}).ignoring("labels.stage")
    stack.up(web, pinned)
    theirs = {"managed-by": "them", "io-cattle-id": "2"}
    emulator.add_labels(IDS["web"], **theirs)
    emulator.add_labels(IDS["sites"], stage="theirs")

    assert "web" not in stack.refresh().changes
    stack.up().assert_quiet()
    stack.up(
        web.but(labels={"team": "edge", "managed-by": "us-again"}),
        pinned.but(labels={"team": "edge", "stage": "live"}),
    )

    assert emulator.get(IDS["web"])["labels"] == theirs | {"team": "edge"}
    assert emulator.get(IDS["sites"])["labels"] == {"team": "edge", "stage": "theirs"}


def test_a_saved_plan_allows_for_labels_that_the_preview_did_not_know(stack, emulator):
    stack.env["PULUMI_EXPERIMENTAL"] = "true"
    plan = str(stack.new_file("plan.json"))
    stack.preview(sites().but(labels=unknown({"team": "web"})), flags=["--save-plan", plan])

    stack.up(flags=["--plan", plan])

    assert emulator.get(IDS["sites"])["labels"] == {"team": "web"}


@pytest.mark.parametrize("dropped", [False, True])
def test_an_empty_label_converges_whether_the_server_keeps_or_drops_it(stack, emulator, dropped):
    emulator.configure(dropEmptyLabels=dropped)
    stack.up(sites().but(labels={"first": ""}))

    assert stack.up(sites().but(labels={"first": "", "second": ""})).patches == {
        "sites": ["labels"]
    }
    stack.assert_settled()

    emulator.patch(stack.id("sites"), labels={})
    assert stack.refresh().changes == ({} if dropped else {"sites": "update"})
