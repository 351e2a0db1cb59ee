//! Runs many life cycles, and cuts one that fails down to the steps that matter.

use std::collections::BTreeMap;
use std::fmt;

use crate::life::{Conditions, Script, Step};
use crate::oracle::{Journal, Rule, Violation};
use crate::world::Setup;

/// A life cycle that breaks a rule.
pub struct Counterexample {
    pub script: Script,
    pub violation: Violation,
}

/// How often each kind of event occurred.
pub type Tally = BTreeMap<&'static str, u64>;

/// Runs the life cycle of `seed`, and adds its events to `tally`.
pub fn explore(seed: u64, tally: &mut Tally) -> Result<(), Counterexample> {
    let script = Script::generate(seed);
    let journal = script.run(Journal::default());
    let mut record = journal.record();
    for (event, count) in &record.tally {
        *tally.entry(event).or_default() += count;
    }
    record
        .violation
        .take()
        .map_or(Ok(()), |violation| Err(Counterexample { script, violation }.shrunk()))
}

impl Counterexample {
    /// Every call and request, up to the broken rule.
    pub fn transcript(&self) -> String {
        self.script.run(Journal::transcribed()).record().transcript.join("\n")
    }

    fn shrunk(mut self) -> Self {
        let (mut at, mut has_shrunk) = (0, false);
        loop {
            let candidate = simpler(&self.script).nth(at);
            match candidate {
                Some(script) => match breaks(&script, self.violation.rule) {
                    Some(violation) => (self, has_shrunk) = (Self { script, violation }, true),
                    None => at += 1,
                },
                None if has_shrunk => (at, has_shrunk) = (0, false),
                None => return self,
            }
        }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { script, violation: Violation { rule, detail } } = self;
        writeln!(f, "Seed {} breaks {rule:?}: {detail}", script.seed)?;
        if script.setup != Setup::SIMPLE {
            writeln!(f, "  {:?}", script.setup)?;
        }
        let no_faults = format!("({:?})", Conditions::default());
        for step in &script.steps {
            writeln!(f, "  {}", format!("{step:?}").replace(&no_faults, ""))?;
        }
        write!(f, "Replay: cargo run -p gcpcerts-model -- --replay {}", script.seed)
    }
}

fn breaks(script: &Script, rule: Rule) -> Option<Violation> {
    script.run(Journal::default()).record().violation.take().filter(|found| found.rule == rule)
}

/// Scripts with less in them than `script`, the boldest cuts first.
fn simpler(script: &Script) -> impl Iterator<Item = Script> {
    let count = script.steps.len();
    let starts =
        move |size: usize| (0..count).step_by(size).rev().map(move |at| at..count.min(at + size));
    let shorter = [16, 4, 1].into_iter().flat_map(starts).map(|cut| {
        let mut shorter = script.clone();
        shorter.steps.drain(cut);
        shorter
    });
    let simple_setup =
        (script.setup != Setup::SIMPLE).then(|| Script { setup: Setup::SIMPLE, ..script.clone() });
    let with_less = script.steps.iter().enumerate().flat_map(move |(at, step)| {
        with_less(step).into_iter().map(move |step| {
            let mut with_less = script.clone();
            with_less.steps[at] = step;
            with_less
        })
    });
    shorter.chain(simple_setup).chain(with_less)
}

/// The step with one thing less going wrong, in each possible way.
fn with_less(step: &Step) -> Vec<Step> {
    let (command, conditions): (fn(Conditions) -> Step, _) = match step {
        Step::Preview(conditions) => (Step::Preview, conditions),
        Step::Up(conditions) => (Step::Up, conditions),
        Step::Refresh(conditions) => (Step::Refresh, conditions),
        Step::Destroy(conditions) => (Step::Destroy, conditions),
        Step::Settle(conditions) => (Step::Settle, conditions),
        _ => return Vec::new(),
    };
    let mut with_less = vec![
        Conditions { timeout_s: None, ..conditions.clone() },
        Conditions { cancel_ms: None, ..conditions.clone() },
        Conditions { stalls_issuance: false, ..conditions.clone() },
    ];
    for at in 0..conditions.faults.len() {
        let mut fewer = conditions.clone();
        fewer.faults.remove(at);
        with_less.push(fewer);
    }
    with_less.into_iter().filter(|with_less| with_less != conditions).map(command).collect()
}
