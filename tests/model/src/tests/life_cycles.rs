use crate::engine::Flag;
use crate::life::{Conditions, Script, Step};
use crate::oracle::Journal;
use crate::program::{Choice, Slot};
use crate::search::Search;
use crate::world::{FaultKind, PlannedFault, Setup, Target};

/// Runs the life cycles of `seeds`. A generator that stopped reaching the `events` would pass all
/// the same, so each must occur.
fn assert_sound(seeds: impl Iterator<Item = u64> + Send, events: &[&str]) {
    let Search { tally, .. } = Search::run(seeds, 1, 1, |found| panic!("{found}"));
    let missed = Vec::from_iter(events.iter().filter(|event| !tally.contains_key(*event)));
    assert!(missed.is_empty(), "no life cycle had the events {missed:?}");
}

#[test]
fn random_life_cycles_break_no_rule() {
    let events = [
        "cancel",
        "delete before replace",
        "delete: abandoned",
        "failure: a right refusal",
        "fault: injected",
        "import",
        "outside change",
        "partial state",
        "plan: no change",
        "plan: replace",
        "plan: update",
        "refresh: drift",
        "request: list",
        "settled after a refresh",
        "settled by up",
        "source: Secret Manager",
    ];
    assert_sound((0..).filter(|&seed| !Script::is_of_a_site(seed)).take(24), &events);
}

#[test]
fn random_changes_to_a_serving_site_break_no_rule() {
    let events = [
        "delete: a host still needs the entry",
        "handshake: broken as allowed",
        "handshake: its host is removed",
        "handshake: still works after a write",
        "refused: chain-broken",
        "refused: expired",
        "refused: hostname-dropped",
        "refused: not-issued",
        "refused: untrusted",
        "revert",
        "route: --continue-on-error",
        "route: --exclude",
        "route: --replace",
        "route: --target",
        "route: replacementTrigger",
        "skipped after a failure",
    ];
    assert_sound((0..).filter(|&seed| Script::is_of_a_site(seed)).take(16), &events);
}

fn up() -> Step {
    Step::Up(Conditions::default())
}

fn up_with(kind: FaultKind) -> Step {
    let faults = vec![PlannedFault { kind, target: Target::Write, skip: 0, times: 1 }];
    Step::Up(Conditions { faults, ..Conditions::default() })
}

/// Declares `slot`, takes the `steps` and settles. That must break no rule, and lead to `event`.
fn assert_settles(slot: Slot, steps: &[Step], event: &str) {
    let steps =
        [&[Step::Declare(slot), up()], steps, &[Step::Settle(Conditions::default())]].concat();
    assert_sound_steps(Setup { parallel: 8, ..Setup::SIMPLE }, steps, event);
}

#[test]
fn events_that_a_short_search_seldom_reaches_break_no_rule() {
    use {Choice::*, Slot::*};
    let race = [Step::Edit(Map0, Name, 1), up_with(FaultKind::LostRace)];
    assert_settles(Map0, &race, "fault: lost race");
    let rival = [Step::Edit(Trust, Description, 1), up_with(FaultKind::StaleEtag)];
    assert_settles(Trust, &rival, "fault: stale etag");
    assert_settles(Cert0, &[Step::Edit(Cert0, Chain, 12)], "refused: wrong-usage");
    let flag = Some(Flag::ReplaceOnChanges);
    let replace =
        [Step::Edit(Cert0, Description, 1), Step::Up(Conditions { flag, ..Default::default() })];
    assert_settles(Entry0, &replace, "route: replaceOnChanges");
    let protected = [Step::Edit(Trust, Policy, 1), up(), Step::Remove(Trust)];
    assert_settles(Trust, &protected, "delete: prevented");
    let stalled = Conditions { stalls_issuance: true, timeout_s: Some(45), ..Default::default() };
    let replace_managed = [
        Step::Edit(Cert0, Source, 1),
        Step::Settle(Conditions::default()),
        Step::Release,
        Step::Edit(Cert0, ExtraDomain, 1),
        Step::Up(stalled),
        Step::Refresh(Conditions::default()),
    ];
    assert_settles(Cert0, &replace_managed, "refresh: a wait goes on");
}

#[test]
fn a_lost_reply_does_not_put_a_second_entry_for_one_host_in_state() {
    let (kind, flag) =
        (FaultKind::LostReply { status: Some(503) }, Some(Flag::Replace(Slot::Entry0)));
    for times in [1, 20] {
        let faults = vec![PlannedFault { kind, target: Target::Write, skip: 0, times }];
        let replace = Step::Up(Conditions { flag, faults, ..Conditions::default() });
        assert_settles(Slot::Entry0, &[replace], "route: --replace");
    }
}

#[test]
fn a_chain_that_is_stored_under_two_names_can_be_ignored_under_either() {
    use {Choice::*, Slot::Cert0};
    let steps = [
        Step::Respell(Cert0, 10871),
        Step::Edit(Cert0, Chain, 9),
        Step::Edit(Cert0, Ignore, 5),
        Step::Up(Conditions::default()),
        Step::Edit(Cert0, Chain, 12),
        Step::Edit(Cert0, Ignore, 6),
    ];
    assert_settles(Cert0, &steps, "plan: no change");
}

#[test]
fn two_entries_that_are_deleted_together_do_not_rely_on_each_other() {
    use {Choice::*, Slot::*};
    let primary_and_wildcard =
        [Step::Edit(Entry0, Hostname, 2), Step::Edit(Entry1, Hostname, 2), Step::Declare(Entry1)];
    let new_map = [up(), Step::Attach, Step::Edit(Map0, Tags, 1)];
    let steps = [&primary_and_wildcard[..], &new_map].concat();
    assert_settles(Entry0, &steps, "delete: a host still needs the entry");
}

#[test]
fn an_entry_whose_change_of_host_failed_is_no_successor_for_the_new_host() {
    use {Choice::*, Slot::*};
    let fixed_name = [Step::Edit(Entry0, Name, 1), up()];
    let wildcard = [Step::Edit(Entry1, Hostname, 2), Step::Declare(Entry1), up(), Step::Attach];
    let move_both = [Step::Edit(Entry1, Hostname, 7), Step::Edit(Entry0, Hostname, 1)];
    let go_on = Step::Up(Conditions { continues_on_error: true, ..Conditions::default() });
    let steps = [&fixed_name[..], &wildcard, &move_both, &[go_on]].concat();
    assert_settles(Entry0, &steps, "delete: a host still needs the entry");
}

#[test]
fn a_rotation_is_judged_for_the_host_of_each_entry_that_has_the_certificate() {
    use {Choice::*, Slot::*};
    let both_key_types = [Entry0, Entry1].map(|entry| Step::Edit(entry, Certificates, 2));
    let serve = [Step::Declare(Entry1), Step::Edit(Cert1, Chain, 4), up(), Step::Attach];
    let steps = [&both_key_types[..], &serve, &[Step::Edit(Cert1, Chain, 3)]].concat();
    assert_settles(Entry0, &steps, "refused: hostname-dropped");
}

#[test]
fn an_interrupted_create_that_was_bound_to_fail_leaves_nothing_in_state() {
    let (kind, flag) = (FaultKind::LateReply, Some(Flag::Replace(Slot::Entry0)));
    let faults = vec![PlannedFault { kind, target: Target::Write, skip: 0, times: 1 }];
    let replace = Conditions { flag, faults, cancel_ms: Some(23), ..Conditions::default() };
    assert_settles(Slot::Entry0, &[Step::Up(replace)], "route: --replace");
}

#[test]
fn an_object_with_a_fixed_name_is_taken_back_although_its_create_was_not_seen_to_finish() {
    use {Choice::*, Slot::*};
    let (kind, target) = (FaultKind::HungOperation, Target::Write);
    let faults = vec![PlannedFault { kind, target, skip: 0, times: 2 }];
    let hung = Step::Up(Conditions { faults, ..Conditions::default() });
    let [first, second] = [2, 1].map(|name| Step::Edit(Map0, Name, name));
    let steps = [first, up(), second.clone(), hung, Step::Revert, up(), second];
    assert_settles(Entry0, &steps, "delete: the object was taken back");
}

#[test]
fn a_move_to_a_project_that_is_named_by_its_number_can_be_reverted() {
    use {Choice::*, Slot::*};
    let fixed_name = [Step::Edit(Trust, Name, 2), Step::Respell(Trust, 41696), up()];
    // The delete of the old trust config fails.
    let kind = FaultKind::Denied;
    let faults = vec![PlannedFault { kind, target: Target::Write, skip: 1, times: 1 }];
    let half_way = Step::Up(Conditions { faults, ..Conditions::default() });
    let steps =
        [&fixed_name[..], &[Step::Edit(Trust, Project, 1), half_way, Step::Revert]].concat();
    assert_settles(Trust, &steps, "delete: the object was taken back");
}

/// Takes the `steps` under `setup`. That must break no rule, and lead to `event`.
fn assert_sound_steps(setup: Setup, steps: Vec<Step>, event: &str) {
    let journal = Script { seed: 0, setup, steps }.run(Journal::default());
    let record = journal.record();
    assert!(record.violation.is_none(), "{:?}", record.violation);
    assert!(record.tally.contains_key(event), "the event `{event}` did not occur");
}

const SLOW_ENTRIES: Setup = Setup { entry_pending_ms: 90_000, parallel: 8, ..Setup::SIMPLE };

#[test]
fn an_update_is_not_refused_for_the_certificate_of_a_narrower_entry_that_is_pending() {
    use {Choice::*, Slot::*};
    let primary = [Step::Declare(Entry0), Step::Edit(Entry0, Hostname, 2), up(), Step::Attach];
    let private = [Step::Declare(Entry1), Step::Edit(Entry1, Certificates, 1)];
    let replace =
        Step::Up(Conditions { flag: Some(Flag::Replace(Cert0)), ..Conditions::default() });
    let steps = [&primary[..], &private, &[Step::Edit(Cert0, Source, 1), up(), replace]].concat();
    assert_sound_steps(Setup { issue_after_ms: 10_000, ..SLOW_ENTRIES }, steps, "route: --replace");
}

/// The delete is sent to a process that cannot know that the entry was taken back.
#[test]
fn a_revert_under_a_new_plugin_version_can_delete_the_entry_that_it_takes_back() {
    use {Choice::*, Slot::*};
    let serve =
        [Step::Edit(Entry0, Certificates, 2), Step::Edit(Cert1, Chain, 4), up(), Step::Attach];
    let widen = [Step::Edit(Entry0, Hostname, 2), Step::Edit(Cert1, Source, 5)];
    let stalled = Conditions { stalls_issuance: true, timeout_s: Some(45), ..Default::default() };
    let upgraded = Conditions { changes_version: true, ..Conditions::default() };
    let revert = [Step::Up(stalled), Step::Revert, Step::Up(upgraded)];
    let steps = [&[Step::Declare(Entry0)][..], &serve, &widen, &revert].concat();
    assert_sound_steps(SLOW_ENTRIES, steps, "unseen: that the object was taken back");
}

#[test]
fn a_proxy_that_follows_the_program_leaves_its_classic_certificate_and_then_its_map() {
    use {Choice::*, Slot::*};
    let classic = [Step::AddClassic(None), Step::DeclareProxy, Step::Edit(Cert0, Source, 1)];
    let next_map = [Step::Edit(Map0, Tags, 1), Step::Edit(Cert0, ExtraDomain, 1), up()];
    let steps = [&classic[..], &[Step::Declare(Entry0), up()], &next_map].concat();
    let setup = Setup { issue_after_ms: 100_000, move_ms: 30_000, ..Setup::SIMPLE };
    for event in ["proxy: moves from a classic certificate", "proxy: moves from a map"] {
        assert_sound_steps(setup, steps.clone(), event);
    }
}

#[test]
fn an_unchanged_up_or_preview_makes_no_call() {
    let (up, preview) = (Step::Up(Conditions::default()), Step::Preview(Conditions::default()));
    let mut creation = Vec::from(Slot::ALL.map(Step::Declare));
    creation.extend([Step::Edit(Slot::Cert1, Choice::Source, 1), up.clone()]);
    let tally = |steps| {
        let journal = Script { seed: 0, setup: Setup::SIMPLE, steps }.run(Journal::default());
        let record = journal.record();
        assert!(record.violation.is_none(), "{:?}", record.violation);
        record.tally.clone()
    };

    let created = tally(creation.clone());
    let mut repeated = tally([creation, vec![preview, up]].concat());
    assert_eq!(repeated.remove("plan: no change"), Some(2 * Slot::ALL.len() as u64));
    for requests in ["request: list", "request: other"] {
        assert_eq!(repeated.get(requests), created.get(requests));
    }
}

#[test]
fn an_old_object_that_could_not_be_taken_back_is_deleted_and_made_again() {
    use {Choice::*, Slot::Trust};
    let fault = |kind, skip, times| vec![PlannedFault { kind, target: Target::Write, skip, times }];
    let steps = [
        Step::Edit(Trust, Name, 2),
        up(),
        Step::Edit(Trust, Name, 1),
        Step::Up(Conditions { faults: fault(FaultKind::Redirect, 1, 1), ..Default::default() }),
        Step::Revert,
        Step::Edit(Trust, Intermediates, 9),
        Step::Up(Conditions {
            continues_on_error: true,
            faults: fault(FaultKind::StaleEtag, 0, 20),
            ..Default::default()
        }),
    ];
    assert_settles(Trust, &steps, "fault: stale etag");
}

#[test]
fn an_allow_that_the_program_has_withdrawn_lifts_no_other_entrys_delete() {
    use {Choice::*, Slot::*};
    let steps = vec![
        Step::Declare(Entry0),
        Step::Declare(Entry1),
        Step::Edit(Entry0, Hostname, 2),
        Step::Edit(Entry0, Certificates, 1),
        Step::Edit(Entry1, Hostname, 2),
        Step::Edit(Entry1, Certificates, 2),
        Step::Edit(Cert1, Chain, 4),
        up(),
        Step::Attach,
        Step::Edit(Cert1, Chain, 16),
        Step::Settle(Conditions::default()),
        Step::Edit(Cert1, Chain, 18),
        Step::Up(Conditions { flag: Some(Flag::DeleteFirst), ..Conditions::default() }),
    ];
    assert_sound_steps(Setup::SIMPLE, steps, "delete: a host still needs the entry");
}

#[test]
fn a_certificate_that_outlives_an_unfinished_replacement_keeps_its_hosts() {
    use {Choice::*, Slot::*};
    let steps = vec![
        Step::Declare(Entry0),
        Step::Declare(Cert2),
        up(),
        Step::Edit(Entry0, Certificates, 2),
        Step::Edit(Cert1, Chain, 20),
        Step::Attach,
        Step::Edit(Cert2, Tags, 7),
        Step::Up(Conditions { continues_on_error: true, ..Conditions::default() }),
        Step::Revert,
        Step::Up(Conditions { timeout_s: Some(45), ..Conditions::default() }),
        Step::Edit(Cert2, Chain, 20),
        Step::Settle(Conditions::default()),
    ];
    let slow = Setup {
        operation_ms: 5000,
        max_page_size: 2,
        quota: 12,
        pace: 10,
        parallel: 8,
        ..Setup::SIMPLE
    };
    assert_sound_steps(slow, steps, "refused: hostname-dropped");
}

#[test]
fn a_preview_judges_an_entrys_two_replaced_certificates_together() {
    use {Choice::*, Slot::*};
    let steps = vec![
        Step::Declare(Entry0),
        Step::Edit(Entry0, Hostname, 2),
        Step::Edit(Entry0, Certificates, 2),
        Step::DeclareProxy,
        Step::Edit(Cert0, Chain, 18),
        up(),
        Step::Edit(Cert0, Chain, 19),
        Step::Edit(Cert1, Chain, 18),
        Step::Preview(Conditions::default()),
    ];
    assert_sound_steps(Setup::SIMPLE, steps, "refused: hostname-dropped");
}

#[test]
fn a_certificate_that_outlives_a_forced_replacement_keeps_its_hosts() {
    use {Choice::*, Slot::*};
    let (flag, setup) =
        (Some(Flag::ReplaceOnChanges), Setup { operation_ms: 90_000, ..Setup::SIMPLE });
    let timed_out = Step::Up(Conditions { flag, timeout_s: Some(45), ..Conditions::default() });
    // One chain has one of the names, and the other has none.
    for chain in [15, 5] {
        let held = [Step::Declare(Cert2), up(), Step::Attach, Step::Edit(Cert2, Chain, 1)];
        let narrow = [Step::Edit(Cert2, Chain, chain), Step::Settle(Conditions::default())];
        let steps = [&held[..], std::slice::from_ref(&timed_out), &narrow].concat();
        assert_sound_steps(setup, steps, "refused: hostname-dropped");
    }
}

#[test]
fn a_preview_may_name_the_fault_of_another_new_certificate_if_each_has_one() {
    use {Choice::*, Slot::*};
    let program = [Step::Edit(Cert0, Source, 5), Step::Edit(Entry0, Certificates, 2)];
    let preview = [Step::AddClassic(None), Step::Preview(Conditions::default())];
    let steps = [&[Step::Declare(Entry0)][..], &program, &preview].concat();
    assert_sound_steps(Setup::SIMPLE, steps, "refused: not-issued");
}

#[test]
fn certificates_beside_an_ignored_key_do_not_mend_the_chain() {
    use {Choice::*, Slot::*};
    let ignored = [Step::Declare(Cert2), Step::Edit(Cert2, Ignore, 9), Step::Respell(Cert2, 49775)];
    let steps = [&ignored[..], &[up(), Step::Edit(Cert2, Chain, 8), up()]].concat();
    assert_sound_steps(Setup::SIMPLE, steps, "refused: chain-broken");
}

#[test]
fn a_host_works_on_another_load_balancer_if_the_same_clients_get_on_there() {
    use {Choice::*, Slot::*};
    // Each entry has a broken ECDSA certificate beside a working RSA certificate.
    let pair = [Step::Edit(Cert0, Chain, 10), Step::Edit(Cert1, Source, 10)];
    let www = [Step::Declare(Entry0), Step::Edit(Entry0, Certificates, 2)];
    let wildcard = [Certificates, Map, Hostname].map(|choice| Step::Edit(Entry1, choice, 11));
    let retire = [up(), Step::Attach, Step::Remove(Entry0), Step::Settle(Conditions::default())];
    let steps = [&pair[..], &www, &[Step::Declare(Entry1)], &wildcard, &retire].concat();
    let event = "handshake: its host is left to another load balancer";
    assert_sound_steps(Setup::SIMPLE, steps, event);
}

#[test]
fn a_certificate_that_becomes_global_is_not_compared_with_those_that_no_proxy_holds() {
    use {Choice::*, Slot::*};
    let public = [Step::Declare(Cert0), Step::Edit(Cert0, Source, 1)];
    let regional = [Step::Declare(Cert3), Step::Edit(Cert3, Location, 3), up()];
    let global = [Step::Edit(Cert3, Location, 4), Step::Settle(Conditions::default())];
    assert_sound_steps(Setup::SIMPLE, [&public[..], &regional, &global].concat(), "settled by up");
}

#[test]
fn an_imported_object_is_taken_back_whether_or_not_its_new_tags_are_reverted() {
    use {Choice::*, Slot::*};
    let imported =
        [Step::Edit(Trust, Name, 1), up(), Step::Edit(Trust, Tags, 1), Step::Import(Trust)];
    // The delete of the old trust config fails.
    let kind = FaultKind::Denied;
    let faults = vec![PlannedFault { kind, target: Target::Write, skip: 1, times: 1 }];
    let renamed =
        [Step::Edit(Trust, Name, 2), Step::Up(Conditions { faults, ..Default::default() })];
    for back in [Step::Revert, Step::Edit(Trust, Name, 1)] {
        let steps = [&imported[..], &renamed, &[back]].concat();
        assert_settles(Trust, &steps, "delete: the object was taken back");
    }
}

/// The new certificate has no names, so nothing links it to the one that the proxy holds.
#[test]
fn a_replace_that_changes_every_name_is_unseen_also_if_the_next_up_finishes_it() {
    use {Choice::*, Slot::*};
    let flag = Some(Flag::Replace(Cert2));
    let timed_out = Step::Up(Conditions { flag, timeout_s: Some(45), ..Conditions::default() });
    let held = [Step::Declare(Cert2), up(), Step::Attach];
    let steps = [&held[..], &[Step::Edit(Cert2, Source, 7), timed_out, up()]].concat();
    let setup = Setup { operation_ms: 90_000, ..Setup::SIMPLE };
    assert_sound_steps(setup, steps, "unseen: what a certificate replaces");
}

#[test]
fn an_old_object_is_not_taken_back_for_a_pool_of_the_same_name_in_another_project() {
    use {Choice::*, Slot::*};
    let first = [Step::Declare(Issuance), Step::Edit(Issuance, Name, 1), up()];
    let cancelled = Step::Up(Conditions { cancel_ms: Some(15), ..Conditions::default() });
    let second = [Step::Edit(Issuance, Name, 2), Step::Edit(Issuance, Pool, 1), cancelled];
    let steps = [&first[..], &second, &[Step::Edit(Issuance, Name, 1), up()]].concat();
    assert_sound_steps(Setup::SIMPLE, steps, "failure: a right refusal");
}

#[test]
fn an_old_process_that_is_asked_about_a_dependent_is_not_seeing_the_program() {
    use {Choice::*, Slot::*};
    let serve = [Step::Declare(Entry0), Step::Declare(Entry1), up(), Step::Attach];
    let part = [Step::Edit(Cert0, Chain, 11), Step::Edit(Entry0, Certificates, 1)];
    let flag = Some(Flag::DeleteFirst);
    let upgraded = Step::Up(Conditions { flag, changes_version: true, ..Conditions::default() });
    let replace = [Step::Edit(Map0, Tags, 4), Step::Edit(Cert0, Source, 4), upgraded];
    let steps = [&serve[..], &part, &[Step::Settle(Conditions::default())], &replace].concat();
    assert_sound_steps(Setup::SIMPLE, steps, "delete: a host still needs the entry");
}
