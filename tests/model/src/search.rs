//! Runs many life cycles, and cuts one that fails down to the steps that matter.

use std::collections::BTreeMap;
use std::fmt;

use crate::life::{Script, Step, Weather};
use crate::oracle::{Journal, Rule, Violation};
use crate::world::Climate;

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
    let mut pages = journal.pages();
    for (event, count) in &pages.tally {
        *tally.entry(event).or_default() += count;
    }
    pages
        .violation
        .take()
        .map_or(Ok(()), |violation| Err(Counterexample { script, violation }.shrunk()))
}

impl Counterexample {
    /// Every call and request, up to the broken rule.
    pub fn transcript(&self) -> String {
        self.script.run(Journal::transcribed()).pages().transcript.join("\n")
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
        if script.climate != Climate::MILD {
            writeln!(f, "  {:?}", script.climate)?;
        }
        let fair = format!("({:?})", Weather::default());
        for step in &script.steps {
            writeln!(f, "  {}", format!("{step:?}").replace(&fair, ""))?;
        }
        write!(f, "Replay: cargo run -p gcpcerts-model -- --replay {}", script.seed)
    }
}

fn breaks(script: &Script, rule: Rule) -> Option<Violation> {
    script.run(Journal::default()).pages().violation.take().filter(|found| found.rule == rule)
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
    let milder = (script.climate != Climate::MILD)
        .then(|| Script { climate: Climate::MILD, ..script.clone() });
    let calmer = script.steps.iter().enumerate().flat_map(move |(at, step)| {
        calmer(step).into_iter().map(move |step| {
            let mut calmer = script.clone();
            calmer.steps[at] = step;
            calmer
        })
    });
    shorter.chain(milder).chain(calmer)
}

/// The step with one thing less going wrong, in each possible way.
fn calmer(step: &Step) -> Vec<Step> {
    let (command, weather): (fn(Weather) -> Step, _) = match step {
        Step::Preview(weather) => (Step::Preview, weather),
        Step::Up(weather) => (Step::Up, weather),
        Step::Refresh(weather) => (Step::Refresh, weather),
        Step::Destroy(weather) => (Step::Destroy, weather),
        Step::Settle(weather) => (Step::Settle, weather),
        _ => return Vec::new(),
    };
    let mut calmer = vec![
        Weather { timeout_s: None, ..weather.clone() },
        Weather { cancel_ms: None, ..weather.clone() },
        Weather { stalls_issuance: false, ..weather.clone() },
    ];
    for at in 0..weather.troubles.len() {
        let mut fewer = weather.clone();
        fewer.troubles.remove(at);
        calmer.push(fewer);
    }
    calmer.into_iter().filter(|calmer| calmer != weather).map(command).collect()
}
