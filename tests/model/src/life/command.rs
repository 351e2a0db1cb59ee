//! Runs one Pulumi command, with a plugin of its own, and audits what it leaves.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::Life;
use crate::engine::{Failure, Flag, Resource, Run, State};
use crate::oracle::{Consent, Hidden, Op, Oracle, Rule, objects};
use crate::plugin::{Host, Mode};
use crate::program::{Program, Slot};
use crate::world::{Network, PlannedFault};

/// Lets the quota recover, and every operation end that does not hang.
const BETWEEN_COMMANDS: Duration = Duration::from_secs(61);
const PROMPTLY: Duration = Duration::from_secs(3);
const EVENTUALLY: Duration = Duration::from_secs(24 * 3600);

pub enum Command {
    Preview,
    Up,
    Refresh,
    Destroy,
    Import(Slot, String),
}

/// How one command is run, and what goes wrong during it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
    pub flag: Option<Flag>,
    pub continues_on_error: bool,
    /// Whether the plugin's version has changed, so that the deletes go to a second process.
    pub changes_version: bool,
    pub faults: Vec<PlannedFault>,
    /// `customTimeouts` on every resource.
    pub timeout_s: Option<u16>,
    /// When the user presses Ctrl-C.
    pub cancel_ms: Option<u32>,
    /// Whether the managed certificates that it creates stay PROVISIONING.
    pub stalls_issuance: bool,
}

pub struct Outcome {
    pub has_succeeded: bool,
    pub changes: Vec<(Slot, Op)>,
    pub failures: Vec<Failure>,
}

impl Conditions {
    fn hidden(&self, state: &State) -> Hidden {
        let is_hidden = |slot: &Slot| {
            self.changes_version || self.flag.is_some_and(|flag| !flag.includes(*slot))
        };
        Hidden {
            from_deletes: Slot::ALL.into_iter().filter(is_hidden).collect(),
            replaces_unseen: self.flag == Some(Flag::Replace(Slot::HELD))
                || state.has_lost_track_of(Slot::HELD),
            classic_certificates: false,
        }
    }

    /// Whether a call must get over it by itself. A longer run of failures is an outage.
    fn is_recoverable(&self) -> bool {
        self.cancel_ms.is_none()
            && self.faults.iter().all(|fault| fault.kind.is_transient())
            && self.faults.iter().map(|fault| u32::from(fault.times)).sum::<u32>() <= 6
    }
}

impl Life {
    pub(super) async fn run(&mut self, command: Command, conditions: &Conditions) -> Outcome {
        let (cloud, journal) = (self.cloud.clone(), self.journal.clone());
        journal.count("command");
        let may_write = matches!(command, Command::Up | Command::Destroy);
        let (at_start, nothing) = (cloud.objects(), Program::default());
        let runs_program = matches!(command, Command::Preview | Command::Up);
        let program = if runs_program { &self.program } else { &nothing };
        let mut consent = Consent::of(program, &self.state, conditions.flag);
        if !runs_program {
            consent.config = self.state.config;
        }
        let hidden = &conditions.hidden(&self.state);
        if may_write {
            self.handshakes.begin(consent.clone(), hidden.clone(), &at_start);
        }
        let (claims, faults) = (self.state.claims().collect(), conditions.faults.clone());
        let network = Arc::new(Network::new(
            cloud.clone(),
            journal.clone(),
            self.handshakes.clone(),
            claims,
            faults,
        ));

        cloud.stall_issuance(conditions.stalls_issuance);
        let oracle = Oracle {
            journal: &journal,
            cloud: &cloud,
            consent: &consent,
            hidden,
            at_start: &at_start,
            has_faults: !conditions.faults.is_empty() || conditions.cancel_ms.is_some(),
            has_skipped: &Cell::default(),
            deletes: &RefCell::default(),
        };
        let outcome = self.drive(&command, conditions, network.clone(), oracle).await;
        self.has_failed_write |= may_write && !outcome.has_succeeded;
        if matches!(command, Command::Up) && outcome.has_succeeded {
            self.deployed.clone_from(&self.program);
        }
        // A process that sees no program may delete an object that was taken back.
        let is_gone = |resource: &Resource| cloud.live(&resource.stored.id).is_none();
        self.needs_refresh |=
            conditions.changes_version && self.state.current.values().any(is_gone);
        self.audit_refusals(&outcome, conditions);
        self.audit_traffic(&network, may_write);
        objects::audit(&journal, &cloud, &cloud.objects(), &self.state);
        sleep(BETWEEN_COMMANDS).await;
        outcome
    }

    async fn drive(
        &mut self,
        command: &Command,
        conditions: &Conditions,
        network: Arc<Network>,
        oracle: Oracle<'_>,
    ) -> Outcome {
        let (program, setup) = (&self.program, self.cloud.setup);
        let is_from_state = matches!(command, Command::Refresh | Command::Destroy);
        let config = if is_from_state { self.state.config } else { program.config };
        let mut config = config.to_json(&self.cloud.emulator.roots().expect("a CA is generated"));
        config["requestsPerMinute"] = setup.pace.into();
        let start = || Host::start(config.clone(), network.clone(), self.journal.clone());
        let host = start().await;
        let old_host = if conditions.changes_version { Some(start().await) } else { None };
        let preview = matches!(command, Command::Preview);
        let run = Run {
            host: &host,
            deleting_host: old_host.as_ref().unwrap_or(&host),
            oracle,
            handshakes: &self.handshakes,
            mode: Mode { preview, timeout: conditions.timeout_s.unwrap_or_default().into() },
            flag: conditions.flag.filter(|_| !is_from_state),
            continues_on_error: conditions.continues_on_error && !preview,
            parallel: setup.parallel,
            state: if preview { self.state.clone() } else { std::mem::take(&mut self.state) }
                .into(),
            is_stopping: false.into(),
            unfinished: Default::default(),
            spared: Default::default(),
            changes: Vec::new().into(),
            failures: Vec::new().into(),
        };
        let work = async {
            match command {
                Command::Preview | Command::Up => run.up(program).await,
                Command::Refresh => run.refresh().await,
                Command::Destroy => run.delete_all_but(&Default::default()).await,
                Command::Import(slot, id) => {
                    run.import(*slot, id.clone(), &program.config.default_labels()).await;
                }
            }
        };
        let deadline = async {
            let Some(ms) = conditions.cancel_ms else { return sleep(EVENTUALLY).await };
            sleep(Duration::from_millis(ms.into())).await;
            run.is_stopping.set(true);
            self.journal.count("cancel");
            for host in [&host].into_iter().chain(&old_host) {
                host.cancel().await;
            }
            sleep(PROMPTLY).await;
        };
        let has_ended = tokio::select! {
            biased;
            () = work => true,
            () = deadline => false,
        };
        self.journal.require(has_ended, Rule::CommandsEnd, || "a call does not return".into());
        let Run { state, is_stopping, changes, failures, .. } = run;
        if !preview {
            self.state = state.into_inner();
        }
        let (changes, failures) = (changes.into_inner(), failures.into_inner());
        Outcome { has_succeeded: !is_stopping.get() && failures.is_empty(), changes, failures }
    }

    fn audit_refusals(&self, outcome: &Outcome, conditions: &Conditions) {
        for failure in &outcome.failures {
            // A write may fail for many reasons, but one that advises `allow` is a verdict. A check
            // that runs out of time advises it too, and has judged nothing.
            let is_verdict = !failure.advised().is_empty() && conditions.timeout_s.is_none();
            let is_judged = conditions.is_recoverable()
                && (is_verdict || matches!(failure.call, "Check" | "Diff"));
            let is_right = failure.remedy.is_some();
            self.journal.count(if is_right {
                "failure: a right refusal"
            } else {
                "failure: other"
            });
            self.journal.require(is_right || !is_judged, Rule::ValidProgramsAreAccepted, || {
                format!("{} of {:?} fails: {}", failure.call, failure.slot, failure.message)
            });
        }
    }

    fn audit_traffic(&self, network: &Network, may_write: bool) {
        let traffic = network.traffic();
        self.journal.require(may_write || traffic.writes == 0, Rule::LookingWritesNothing, || {
            format!("the command made {} writes", traffic.writes)
        });
        for (id, key) in &traffic.rival_labels {
            // The engine may ask for the object's delete later in the command, which other rules judge.
            let is_kept = self.cloud.live(id).is_none_or(|it| it.meaning.labels.contains_key(key));
            self.journal.require(is_kept, Rule::NothingForeignIsTouched, || {
                format!("{id} lost the label {key}, which someone added during our write")
            });
        }
    }
}
