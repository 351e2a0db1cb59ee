//! Runs one Pulumi command, with a plugin of its own, and audits what it leaves.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::Life;
use crate::engine::{Failure, Flag, Run};
use crate::oracle::{Consent, Defect, Op, Oracle, Rule, objects};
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
    /// Whether a call must get over it by itself. A longer run of failures is an outage.
    fn is_recoverable(&self) -> bool {
        self.cancel_ms.is_none()
            && self.faults.iter().all(|fault| fault.kind.is_transient())
            && self.faults.iter().map(|fault| fault.times).sum::<u8>() <= 6
    }
}

impl Life {
    pub(super) async fn run(&mut self, command: Command, conditions: &Conditions) -> Outcome {
        let (cloud, journal) = (self.cloud.clone(), self.journal.clone());
        journal.count("command");
        let may_write = matches!(command, Command::Up | Command::Destroy);
        journal.record().warned.clear();
        let unserved = may_write.then(|| {
            let (objects, nothing) = (cloud.objects(), Program::default());
            let program = if matches!(command, Command::Up) { &self.program } else { &nothing };
            self.handshakes.begin(Consent::of(program, &self.state), &objects);
            objects::unserved(&objects)
        });
        let (claims, faults) = (self.state.claims().collect(), conditions.faults.clone());
        let network = Arc::new(Network::new(
            cloud.clone(),
            journal.clone(),
            self.handshakes.clone(),
            claims,
            faults,
        ));

        cloud.stall_issuance(conditions.stalls_issuance);
        let issued = cloud.issued();
        let outcome = self.drive(&command, conditions, network.clone(), &issued).await;
        self.has_failed_write |= may_write && !outcome.has_succeeded;
        let has_issued = conditions.timeout_s.is_some() && !cloud.issued().is_subset(&issued);
        self.audit_refusals(&outcome, conditions, has_issued);
        self.audit_traffic(&network, may_write);
        let objects = cloud.objects();
        objects::audit(&journal, &cloud, &objects, &self.state);
        if let Some(before) = unserved {
            let mut lost = &objects::unserved(&objects) - &before;
            let consent = Consent::of(&self.program, &self.state);
            lost.retain(|(_, id)| !consent.allows(id).contains(&Defect::HostnameDropped));
            journal.require(lost.is_empty(), Rule::EntriesKeepTheirCertificates, || {
                format!("these entries are no longer served by these certificates: {lost:?}")
            });
        }
        sleep(BETWEEN_COMMANDS).await;
        outcome
    }

    async fn drive(
        &mut self,
        command: &Command,
        conditions: &Conditions,
        network: Arc<Network>,
        issued_at_start: &BTreeSet<String>,
    ) -> Outcome {
        let (program, setup) = (&self.program, self.cloud.setup);
        let is_from_state = matches!(command, Command::Refresh | Command::Destroy);
        let config = if is_from_state { self.state.config } else { program.config };
        let mut config = config.to_json(&self.cloud.emulator.roots().expect("a CA is generated"));
        config["requestsPerMinute"] = setup.pace.into();
        let host = Host::start(config, network, self.journal.clone()).await;
        let preview = matches!(command, Command::Preview);
        let run = Run {
            host: &host,
            oracle: Oracle { journal: &self.journal, cloud: &self.cloud, issued_at_start },
            mode: Mode { preview, timeout: conditions.timeout_s.unwrap_or_default().into() },
            flag: conditions.flag.filter(|_| !is_from_state),
            parallel: setup.parallel,
            state: if preview { self.state.clone() } else { std::mem::take(&mut self.state) }
                .into(),
            is_stopping: false.into(),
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
            host.cancel().await;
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
        Outcome { has_succeeded: !is_stopping.get(), changes, failures }
    }

    /// `has_issued` says whether Google issued a certificate during a command with a time-out.
    fn audit_refusals(&self, outcome: &Outcome, conditions: &Conditions, has_issued: bool) {
        for failure in &outcome.failures {
            // A write may fail for many reasons, but one that names a kind is a verdict. A read
            // that runs out of time names kinds too, and so does a wait for a certificate that
            // may have been issued since it was last read.
            let says = |words| failure.message.contains(words);
            let is_late = says("timed out") && (says("cannot read") || has_issued);
            let is_verdict = !Defect::advised_in(&failure.message).is_empty() && !is_late;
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
            let is_kept = self.cloud.live(id).is_some_and(|it| it.meaning.labels.contains_key(key));
            self.journal.require(is_kept, Rule::NothingForeignIsTouched, || {
                format!("{id} lost the label {key}, which someone added during our write")
            });
        }
    }
}
