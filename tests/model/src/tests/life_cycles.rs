use crate::life::{Conditions, Script, Step};
use crate::oracle::Journal;
use crate::program::{Choice, Slot};
use crate::search::{Tally, explore};
use crate::world::Setup;

#[test]
fn random_life_cycles_break_no_rule() {
    let mut tally = Tally::new();
    for seed in 0..130 {
        explore(seed, &mut tally).unwrap_or_else(|counterexample| panic!("{counterexample}"));
    }
    // A generator that stopped reaching these would pass all the same.
    for event in [
        "cancel",
        "delete before replace",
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
        "refresh: a wait goes on",
        "refresh: drift",
        "request: list",
        "settled after a refresh",
        "settled by up",
    ] {
        assert!(tally.contains_key(event), "no life cycle had the event `{event}`");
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
