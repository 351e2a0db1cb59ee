//! The model-based test: random life cycles, run by the real provider against the emulator.
//!
//! Both are in this process, on tokio's paused clock, and no socket is opened.
//!
//! | Module | Job |
//! |---|---|
//! | `search` | Runs seeds, and shrinks a life cycle that fails |
//! | `life` | Generates the steps of a life cycle, and takes them |
//! | `engine` | A model of Pulumi's engine |
//! | `oracle` | The rules, judged by meaning and without the provider's code |
//! | `world` | The cloud, other people and faults |
//! | `program` | What a program declares, and its many spellings |
//! | `plugin`, `pki` | The provider behind its gRPC trait; generated keys and certificates |
//!
//! `tests` runs a few life cycles, and counts the calls that large stacks make.

#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    reason = "this is a test, and a panic is one way for it to fail"
)]

mod engine;
mod life;
mod oracle;
mod pki;
mod plugin;
mod program;
mod search;
#[cfg(test)]
mod tests;
mod world;

use std::num::NonZero;
use std::process::ExitCode;
use std::thread;
use std::time::Instant;

use clap::Parser;

use crate::life::Script;
use crate::search::Search;

/// Runs random life cycles of the provider against the emulator.
#[derive(Parser)]
struct Options {
    /// How many steps to take, in life cycles of 50.
    #[arg(long, default_value_t = 10_000)]
    steps: u64,
    /// The seed of the first life cycle. The others follow it.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many life cycles have failed.
    #[arg(long, default_value_t = 1)]
    max_failures: u64,
    /// How many life cycles to run at once [default: one for each core].
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
    /// Run the life cycle with this seed and, if it fails, print every call.
    #[arg(long, value_name = "SEED", conflicts_with_all = ["steps", "seed"])]
    replay: Option<u64>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let (first, planned) = match options.replay {
        Some(seed) => (seed, 1),
        None => (options.seed, options.steps.div_ceil(Script::STEPS as u64)),
    };
    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let seeds = (0..planned).map(|number| first.wrapping_add(number));
    let started = Instant::now();
    let Search { passed, failed, tally } =
        Search::run(seeds, jobs, options.max_failures, |found| {
            if options.replay.is_some() {
                println!("{}\n", found.transcript());
            }
            println!("{found}\n");
        });
    for (event, count) in tally {
        println!("{count:>10} {event}");
    }
    let (steps, seconds) = (passed * Script::STEPS as u64, started.elapsed().as_secs());
    println!("{passed} life cycles ({steps} steps) passed and {failed} failed, in {seconds} s");
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
