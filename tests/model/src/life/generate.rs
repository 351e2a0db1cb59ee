//! Makes up life cycles.
//!
//! Each one dwells on a few resources, choices and mishaps, since faults of logic show where steps
//! meet: an edit of what was just ignored, or a failure of the write that mends another.

use fastrand::Rng;

use super::{Script, Step, Weather};
use crate::program::{Choice, DEFAULT_LABELS, Kind, NARROW_CHAIN, Program, Slot};
use crate::world::{Climate, Meddling, Mishap, OUTSIDE_LABELS, Target, Trouble};

/// How many fixed names each slot's edits choose from.
pub const FIXED_NAMES: u8 = 2;
/// As many as any choice has options.
const OPTIONS: u8 = 12;

/// The percentage of steps that edit the program's resources or its configuration.
const EDITS: u8 = 42;

const TRANSIENT: [Mishap; 6] = [
    Mishap::Unavailable,
    Mishap::RateLimited { retry_after: None },
    Mishap::RateLimited { retry_after: Some(7) },
    Mishap::Dropped,
    Mishap::Slow,
    Mishap::StaleEtag,
];
const REFUSALS: [Mishap; 5] = [
    Mishap::Denied,
    Mishap::QuotaExhausted,
    Mishap::Redirect,
    Mishap::Echo { status: 400 },
    Mishap::Echo { status: 500 },
];
const OF_WRITES: [Mishap; 7] = [
    Mishap::LostReply { status: None },
    Mishap::LostReply { status: Some(503) },
    Mishap::LateReply,
    Mishap::FailedOperation { applied: false },
    Mishap::FailedOperation { applied: true },
    Mishap::HungOperation,
    Mishap::LostRace,
];

struct Generator {
    rng: Rng,
    /// The slots that this life cycle declares and removes.
    cast: Vec<Slot>,
    favourite_choices: Vec<Choice>,
    favourite_mishap: Mishap,
    /// The program so far, so that steps fall on resources that are in it.
    program: Program,
}

impl Script {
    pub const STEPS: usize = 50;

    pub fn generate(seed: u64) -> Self {
        // Forked, so that neighbouring seeds do not open alike.
        let mut generator = Generator::new(Rng::with_seed(seed).fork());
        let mut steps: Vec<_> = generator.cast.iter().copied().map(Step::Declare).collect();
        // A replacement waits only for a managed certificate, which edits alone seldom bring about.
        if generator.program.slots().contains(&Slot::Cert0) && generator.rng.bool() {
            steps.push(generator.follow(Step::Edit(Slot::Cert0, Choice::Source, 1)));
            generator.favourite_choices.push(Choice::ExtraDomain);
        }
        while steps.len() < Self::STEPS - 1 {
            let step = match steps.last() {
                _ if steps.len() < generator.cast.len() + 4 => generator.step(EDITS),
                _ if steps.len() == generator.cast.len() + 4 => {
                    Step::Up(generator.weather_of_writes())
                }
                // People refresh when an `up` has gone wrong.
                Some(Step::Up(weather))
                    if *weather != Weather::default() && generator.rng.u8(..3) == 0 =>
                {
                    Step::Refresh(Weather::default())
                }
                _ => generator.step(100),
            };
            steps.push(step);
        }
        steps.push(Step::Settle(Weather::default()));
        Self { seed, climate: generator.climate(), steps }
    }
}

impl Generator {
    fn new(mut rng: Rng) -> Self {
        use Slot::*;
        // Listings need more than three objects of one collection.
        let crowd = [Cert0, Cert1, Cert2, Cert3, Cert4, Cert5, Entry0];
        let leads = [
            Entry0, Entry0, Entry1, Cert0, Cert0, Cert2, Cert2, Trust, Trust, Issuance, Auth1, Map0,
        ];
        let cast = match rng.u8(..8) {
            0 => crowd.to_vec(),
            1 | 2 => rng.choose_multiple(leads, 2),
            _ => rng.choose_multiple(leads, 1),
        };
        let mut program = Program::default();
        program.wanted.extend(&cast);
        let choices = program.slots().into_iter().flat_map(Slot::choices);
        let mut favourite_choices = rng.choose_multiple(choices, 3);
        let far_reaching = [Choice::Name, Choice::Ignore, Choice::Source, Choice::Chain];
        favourite_choices.extend(far_reaching.into_iter().filter(|_| rng.bool()));
        let mishaps = [&TRANSIENT[..], &REFUSALS, &OF_WRITES, &OF_WRITES].concat();
        let favourite_mishap = match cast.contains(&Trust) && rng.bool() {
            true => Mishap::StaleEtag,
            false => mishaps[rng.usize(..mishaps.len())],
        };
        Self { rng, cast, favourite_choices, favourite_mishap, program }
    }

    fn climate(&mut self) -> Climate {
        Climate {
            latency_ms: self.one_of(&[0, 0, 40]),
            operation_ms: self.one_of(&[50, 50, 50, 1000, 1000, 5000, 30_000]),
            issue_after_ms: self.one_of(&[500, 10_000, 100_000]),
            max_page_size: self.one_of(&[2, 100]),
            quota: self.one_of(&[300, 300, 300, 12]),
            pace: self.one_of(&[300, 300, 300, 10]),
            has_controller: self.rng.u8(..4) == 0,
            parallel: self.one_of(&[1, 8]),
        }
    }

    /// A step from the first `share` percent of the table.
    fn step(&mut self, share: u8) -> Step {
        let mut slots = Vec::from_iter(self.program.slots());
        slots.extend(&self.cast);
        let (slot, member) = (self.one_of(&slots), self.cast[self.rng.usize(..self.cast.len())]);
        let step = match self.rng.u8(..share) {
            0..30 => self.edit(slot),
            30..40 => Step::Respell(slot, self.rng.u16(..)),
            40..EDITS => Step::Configure {
                default_labels: self.rng.usize(..DEFAULT_LABELS.len()),
                spelling: self.rng.u16(..),
            },
            EDITS..45 => Step::Declare(member),
            45..46 => Step::Remove(member),
            46..56 => Step::Meddle(slot, self.meddling(slot)),
            56..59 => Step::Squat(slot),
            59..61 => Step::Release,
            61..64 => Step::Preview(self.weather_of_reads()),
            64..85 => Step::Up(self.weather_of_writes()),
            85..92 => Step::Refresh(self.weather_of_reads()),
            92..93 => Step::Destroy(self.weather_of_writes()),
            93..96 => Step::Import(slot),
            _ => Step::Settle(self.breeze()),
        };
        self.follow(step)
    }

    fn follow(&mut self, step: Step) -> Step {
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
        let highest = match choice {
            Choice::Name => FIXED_NAMES,
            Choice::Chain => NARROW_CHAIN,
            _ => OPTIONS - 1,
        };
        Step::Edit(slot, choice, self.rng.u8(..=highest))
    }

    fn meddling(&mut self, slot: Slot) -> Meddling {
        use Choice::*;
        let settable =
            [Description, Chain, Anchors, Intermediates, Spiffe, Allowlist, Certificates];
        let mut choices = slot.choices();
        choices.retain(|choice| settable.contains(choice));
        match (self.rng.u8(..10), slot.kind()) {
            (0..2, _) => Meddling::Delete,
            (2, Kind::Certificate) => Meddling::FailIssuance,
            (2, Kind::CertificateMap) => Meddling::Attach,
            (2..6, _) => {
                let value = self.one_of(&[None, Some("web"), Some("meddled")]);
                Meddling::Label(self.one_of(&OUTSIDE_LABELS), value)
            }
            _ => Meddling::Set(self.one_of(&choices), self.rng.u8(..NARROW_CHAIN)),
        }
    }

    fn weather_of_reads(&mut self) -> Weather {
        let mut weather = Weather::default();
        if self.rng.u8(..3) == 0 {
            let (mishaps, times) = (self.one_of(&[&TRANSIENT[..], &REFUSALS]), self.times());
            let target = self.one_of(&[Target::Any, Target::Any, Target::List]);
            weather.troubles.push(Trouble { target, ..self.trouble(mishaps, times) });
            weather.cancel_ms = self.cancel_ms();
        }
        weather
    }

    fn weather_of_writes(&mut self) -> Weather {
        if self.rng.bool() {
            return Weather::default();
        }
        let mut troubles = Vec::new();
        for _ in 0..self.rng.u8(..=3) {
            let favourite = [self.favourite_mishap];
            let mishaps =
                self.one_of(&[&TRANSIENT[..], &REFUSALS, &OF_WRITES, &favourite, &favourite]);
            let times = self.times();
            troubles.push(self.trouble(mishaps, times));
        }
        let hangs = troubles.iter().any(|trouble| trouble.mishap == Mishap::HungOperation);
        // Waiting out the default time-out takes 250 polls, so few hangs do.
        let is_timed = self.rng.u8(..20) < if hangs { 19 } else { 4 };
        let timeout_s = is_timed.then(|| self.one_of(&[1, 4, 45]));
        Weather {
            troubles,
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
    fn breeze(&mut self) -> Weather {
        let times = self.rng.u8(1..=3);
        let troubles = (0..self.rng.u8(..=2)).map(|_| self.trouble(&TRANSIENT, times)).collect();
        Weather { troubles, ..Weather::default() }
    }

    fn trouble(&mut self, mishaps: &[Mishap], times: u8) -> Trouble {
        use Target::*;
        let mishap = self.one_of(mishaps);
        let needs_write = OF_WRITES.contains(&mishap) || mishap == Mishap::StaleEtag;
        let target = if needs_write { Write } else { self.one_of(&[Any, Write, Poll, List, Get]) };
        let is_choosy = matches!(mishap, Mishap::StaleEtag | Mishap::LostRace);
        let skip = if is_choosy { 0 } else { self.one_of(&[0, 0, 0, 1, 1, 2, 4]) };
        Trouble { mishap, target, skip, times }
    }

    fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }
}
