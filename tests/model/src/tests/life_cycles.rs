use crate::life::{Conditions, Script, Step};
use crate::oracle::Journal;
use crate::program::{Choice, Slot};
use crate::search::Search;
use crate::world::Setup;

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
        "delete: prevented",
        "failure: a right refusal",
        "fault: injected",
        "fault: lost race",
        "fault: stale etag",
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
    ];
    assert_sound((0..).filter(|&seed| !Script::is_of_a_site(seed)).take(60), &events);
}

#[test]
fn random_changes_to_a_serving_site_break_no_rule() {
    let events = [
        "delete: the proxy has not moved yet",
        "handshake: broken as allowed",
        "handshake: its host is removed",
        "handshake: still works after a write",
        "refresh: a wait goes on",
        "refused: chain-broken",
        "refused: expired",
        "refused: hostname-dropped",
        "refused: not-issued",
        "refused: untrusted",
        "refused: wrong-usage",
        "route: --exclude",
        "route: --replace",
        "route: --target",
        "route: replaceOnChanges",
        "route: replacementTrigger",
    ];
    assert_sound((0..).filter(|&seed| Script::is_of_a_site(seed)).take(30), &events);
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
