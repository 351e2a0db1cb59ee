//! Makes up life cycles.
//!
//! Each one dwells on a few resources, choices and faults, since errors of logic show where steps
//! meet: an edit of what was just ignored, or a failure of the write that mends another.

use fastrand::Rng;

use super::{Conditions, Script, Step};
use crate::engine::Flag;
use crate::oracle::Defect;
use crate::program::{CHAINS, Choice, DEFAULT_LABELS, Kind, Program, ROOTS, Slot};
use crate::world::{FaultKind, OUTSIDE_LABELS, OutsideChange, PlannedFault, Setup, Target};

/// How many fixed names each slot's edits choose from.
pub const FIXED_NAMES: u8 = 2;
/// As many as any choice has options.
const OPTIONS: u8 = 12;

/// How many of the first [`CHAINS`] are sound, and are for the same name.
const SOUND_CHAINS: u8 = 5;

/// The percentage of steps that edit the program's resources or its configuration.
const EDITS: u8 = 42;

const TRANSIENT: [FaultKind; 6] = [
    FaultKind::Unavailable,
    FaultKind::RateLimited { retry_after: None },
    FaultKind::RateLimited { retry_after: Some(7) },
    FaultKind::Dropped,
    FaultKind::Slow,
    FaultKind::StaleEtag,
];
const REFUSALS: [FaultKind; 5] = [
    FaultKind::Denied,
    FaultKind::QuotaExhausted,
    FaultKind::Redirect,
    FaultKind::Echo { status: 400 },
    FaultKind::Echo { status: 500 },
];
const OF_WRITES: [FaultKind; 7] = [
    FaultKind::LostReply { status: None },
    FaultKind::LostReply { status: Some(503) },
    FaultKind::LateReply,
    FaultKind::FailedOperation { applied: false },
    FaultKind::FailedOperation { applied: true },
    FaultKind::HungOperation,
    FaultKind::LostRace,
];

pub(super) struct Generator {
    pub rng: Rng,
    /// The slots that this life cycle declares and removes.
    pub members: Vec<Slot>,
    favourite_choices: Vec<Choice>,
    favourite_fault: FaultKind,
    /// The program so far, so that steps fall on resources that are in it.
    pub program: Program,
}

impl Script {
    pub const STEPS: usize = 50;

    /// Whether the life cycle keeps to a map that a proxy uses, and to what could take it down.
    pub fn is_of_a_site(seed: u64) -> bool {
        seed % 5 < 2
    }

    pub fn generate(seed: u64) -> Self {
        // Forked, so that neighbouring seeds do not open alike.
        let mut generator = Generator::new(Rng::with_seed(seed).fork());
        if Self::is_of_a_site(seed) {
            return Self { seed, steps: generator.site(), setup: generator.setup() };
        }
        let mut steps: Vec<_> = generator.members.iter().copied().map(Step::Declare).collect();
        // A replacement waits only for a managed certificate, which edits alone seldom bring about.
        if generator.program.slots().contains(&Slot::Cert0) && generator.rng.bool() {
            steps.push(generator.follow(Step::Edit(Slot::Cert0, Choice::Source, 1)));
            generator.favourite_choices.push(Choice::ExtraDomain);
        }
        while steps.len() < Self::STEPS - 1 {
            let step = match steps.last() {
                _ if steps.len() < generator.members.len() + 4 => generator.step(EDITS),
                _ if steps.len() == generator.members.len() + 4 => {
                    Step::Up(generator.write_conditions())
                }
                // People refresh when an `up` has gone wrong.
                Some(Step::Up(conditions))
                    if *conditions != Conditions::default() && generator.rng.u8(..3) == 0 =>
                {
                    Step::Refresh(Conditions::default())
                }
                Some(Step::Up(_)) if generator.rng.u8(..5) == 0 => Step::Revert,
                _ => generator.step(100),
            };
            steps.push(step);
        }
        steps.push(Step::Settle(Conditions::default()));
        Self { seed, setup: generator.setup(), steps }
    }
}

impl Generator {
    fn new(mut rng: Rng) -> Self {
        use Slot::*;
        // Listings need more than three objects of one collection.
        let many = [Cert0, Cert1, Cert2, Cert3, Cert4, Cert5, Entry0];
        let candidates = [
            Entry0, Entry0, Entry1, Cert0, Cert0, Cert2, Cert2, Trust, Trust, Issuance, Auth1, Map0,
        ];
        let members = match rng.u8(..8) {
            0 => many.to_vec(),
            1 | 2 => rng.choose_multiple(candidates, 2),
            _ => rng.choose_multiple(candidates, 1),
        };
        let mut program = Program::default();
        program.wanted.extend(&members);
        let choices = program.slots().into_iter().flat_map(Slot::choices);
        let mut favourite_choices = rng.choose_multiple(choices, 3);
        let far_reaching = [Choice::Name, Choice::Ignore, Choice::Source, Choice::Chain];
        favourite_choices.extend(far_reaching.into_iter().filter(|_| rng.bool()));
        let kinds = [&TRANSIENT[..], &REFUSALS, &OF_WRITES, &OF_WRITES].concat();
        let favourite_fault = match members.contains(&Trust) && rng.bool() {
            true => FaultKind::StaleEtag,
            false => kinds[rng.usize(..kinds.len())],
        };
        Self { rng, members, favourite_choices, favourite_fault, program }
    }

    pub fn flag(&mut self) -> Flag {
        let slots = Vec::from_iter(self.program.slots());
        let certificates = slots.iter().copied().filter(|slot| slot.kind() == Kind::Certificate);
        let certificate = self.rng.choice(Vec::from_iter(certificates)).unwrap_or(Slot::Cert0);
        let any = self.rng.choice(slots).unwrap_or(Slot::Cert0);
        let entry = self.one_of(&[Slot::Entry0, any]);
        let flags = [
            Flag::Replace(certificate),
            Flag::Replace(any),
            Flag::Trigger(certificate),
            Flag::ReplaceOnChanges,
            Flag::DeleteFirst,
            Flag::Target(entry),
            Flag::Exclude(certificate),
            Flag::Exclude(any),
        ];
        self.one_of(&flags)
    }

    fn setup(&mut self) -> Setup {
        Setup {
            latency_ms: self.one_of(&[0, 0, 40]),
            operation_ms: self.one_of(&[50, 50, 50, 1000, 1000, 5000, 30_000]),
            issue_after_ms: self.one_of(&[500, 10_000, 100_000]),
            entry_pending_ms: self.one_of(&[0, 0, 5000, 90_000]),
            move_ms: self.one_of(&[0, 30_000]),
            reads_lag: self.rng.u8(..4) == 0,
            max_page_size: self.one_of(&[2, 100]),
            // The provider slows down to 12 calls a minute, and no further.
            quota: self.one_of(&[300, 300, 300, 20]),
            pace: self.one_of(&[300, 300, 300, 10]),
            has_controller: self.rng.u8(..4) == 0,
            parallel: self.one_of(&[1, 8]),
        }
    }

    /// A step from the first `share` percent of the table.
    pub fn step(&mut self, share: u8) -> Step {
        let mut slots = Vec::from_iter(self.program.slots());
        slots.extend(&self.members);
        let (slot, member) =
            (self.one_of(&slots), self.members[self.rng.usize(..self.members.len())]);
        let step = match self.rng.u8(..share) {
            0..30 => self.edit(slot),
            30..40 => Step::Respell(slot, self.rng.u16(..)),
            40..EDITS => Step::Configure {
                default_labels: self.rng.usize(..DEFAULT_LABELS.len()),
                roots: self.rng.usize(..ROOTS.len()),
                spelling: self.rng.u16(..),
            },
            EDITS..45 => Step::Declare(member),
            45..46 => Step::Remove(member),
            46..47 => Step::Attach,
            47..56 => Step::ChangeOutside(slot, self.outside_change(slot)),
            56..59 => Step::TakeName(slot),
            59..61 => Step::Release,
            61..64 => Step::Preview(self.read_conditions()),
            64..85 => Step::Up(self.write_conditions()),
            85..92 => Step::Refresh(self.read_conditions()),
            92..93 => Step::Destroy(self.write_conditions()),
            93..96 => Step::Import(slot),
            _ => Step::Settle(self.transient_faults()),
        };
        self.follow(step)
    }

    pub fn follow(&mut self, step: Step) -> Step {
        match step {
            Step::Declare(slot) => _ = self.program.wanted.insert(slot),
            Step::Remove(slot) => _ = self.program.wanted.remove(&slot),
            Step::Edit(slot, choice, value) => {
                _ = self.program.edit(slot).choices.insert(choice, value);
            }
            _ => {}
        }
        step
    }

    fn edit(&mut self, slot: Slot) -> Step {
        let mut choices = slot.choices();
        let is_favourite = |choice: &Choice| self.favourite_choices.contains(choice);
        if choices.iter().any(is_favourite) && self.rng.u8(..4) > 0 {
            choices.retain(is_favourite);
        }
        let choice = self.one_of(&choices);
        self.choose(slot, choice)
    }

    pub fn choose(&mut self, slot: Slot, choice: Choice) -> Step {
        let value = match choice {
            Choice::Name => self.rng.u8(..=FIXED_NAMES),
            Choice::Chain if self.rng.u8(..5) < 2 => self.rng.u8(..SOUND_CHAINS),
            Choice::Chain => self.rng.u8(..CHAINS.len() as u8),
            Choice::Allow => {
                let (one, any) = (self.one_of(&Defect::ALL).bit(), self.rng.u8(..));
                self.one_of(&[0, one, one, any])
            }
            _ => self.rng.u8(..OPTIONS),
        };
        Step::Edit(slot, choice, value)
    }

    fn outside_change(&mut self, slot: Slot) -> OutsideChange {
        use Choice::*;
        let settable =
            [Description, Chain, Anchors, Intermediates, Spiffe, Allowlist, Certificates];
        let mut choices = slot.choices();
        choices.retain(|choice| settable.contains(choice));
        match (self.rng.u8(..10), slot.kind()) {
            (0..2, _) => OutsideChange::Delete,
            (2, Kind::Certificate) => OutsideChange::FailIssuance,
            (3, Kind::Certificate) => OutsideChange::StartRenewal,
            (2..6, _) => {
                let value = self.one_of(&[None, Some("web"), Some("changed")]);
                OutsideChange::Label(self.one_of(&OUTSIDE_LABELS), value)
            }
            _ => OutsideChange::Set(self.one_of(&choices), self.rng.u8(..SOUND_CHAINS)),
        }
    }

    fn read_conditions(&mut self) -> Conditions {
        let mut conditions = Conditions::default();
        if self.rng.u8(..3) == 0 {
            let (kinds, times) = (self.one_of(&[&TRANSIENT[..], &REFUSALS]), self.times());
            let target = self.one_of(&[Target::Any, Target::Any, Target::List]);
            conditions.faults.push(PlannedFault { target, ..self.fault(kinds, times) });
            conditions.cancel_ms = self.cancel_ms();
        }
        conditions
    }

    pub fn write_conditions(&mut self) -> Conditions {
        if self.rng.bool() {
            return Conditions::default();
        }
        let mut faults = Vec::new();
        for _ in 0..self.rng.u8(..=3) {
            let favourite = [self.favourite_fault];
            let kinds =
                self.one_of(&[&TRANSIENT[..], &REFUSALS, &OF_WRITES, &favourite, &favourite]);
            let times = self.times();
            faults.push(self.fault(kinds, times));
        }
        let hangs = faults.iter().any(|fault| fault.kind == FaultKind::HungOperation);
        // Waiting out the default time-out takes 250 polls, so few hangs do.
        let is_timed = self.rng.u8(..20) < if hangs { 19 } else { 4 };
        let timeout_s = is_timed.then(|| self.one_of(&[1, 4, 45]));
        Conditions {
            flag: (self.rng.u8(..6) == 0).then(|| self.flag()),
            continues_on_error: self.rng.u8(..4) == 0,
            changes_version: self.rng.u8(..8) == 0,
            faults,
            timeout_s,
            cancel_ms: self.cancel_ms(),
            stalls_issuance: self.rng.bool(),
        }
    }

    /// Twenty failures outlast the provider's retries.
    fn times(&mut self) -> u8 {
        self.one_of(&[1, 1, 2, 20])
    }

    fn cancel_ms(&mut self) -> Option<u32> {
        let latest = self.one_of(&[100, 200, 3000, 60_000]);
        (self.rng.u8(..5) == 0).then(|| self.rng.u32(..latest))
    }

    /// No more than a command must get over.
    fn transient_faults(&mut self) -> Conditions {
        let times = self.rng.u8(1..=3);
        let faults = (0..self.rng.u8(..=2)).map(|_| self.fault(&TRANSIENT, times)).collect();
        Conditions { faults, ..Conditions::default() }
    }

    fn fault(&mut self, kinds: &[FaultKind], times: u8) -> PlannedFault {
        use Target::*;
        let kind = self.one_of(kinds);
        let needs_write = OF_WRITES.contains(&kind) || kind == FaultKind::StaleEtag;
        let target = if needs_write { Write } else { self.one_of(&[Any, Write, Poll, List, Get]) };
        let is_rare = matches!(kind, FaultKind::StaleEtag | FaultKind::LostRace);
        let skip = if is_rare { 0 } else { self.one_of(&[0, 0, 0, 1, 1, 2, 4]) };
        PlannedFault { kind, target, skip, times }
    }

    pub fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }
}
