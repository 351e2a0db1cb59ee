//! Runs one Pulumi command, with a plugin of its own, and audits what it leaves.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::Life;
use crate::engine::{Failure, Run};
use crate::oracle::{Op, Oracle, Rule, objects};
use crate::plugin::{Host, Mode};
use crate::program::Slot;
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

/// What goes wrong during one command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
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
        let unserved = may_write.then(|| objects::unserved(&cloud.objects()));
        let (claims, faults) = (self.state.claims().collect(), conditions.faults.clone());
        let network = Arc::new(Network::new(cloud.clone(), journal.clone(), claims, faults));

        cloud.stall_issuance(conditions.stalls_issuance);
        let outcome = self.drive(&command, conditions, network.clone()).await;
        self.has_failed_write |= may_write && !outcome.has_succeeded;
        self.audit_refusals(&outcome, conditions);
        self.audit_traffic(&network, may_write);
        let objects = cloud.objects();
        objects::audit(&journal, &cloud, &objects, &self.state);
        if let Some(before) = unserved {
            let lost = &objects::unserved(&objects) - &before;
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
    ) -> Outcome {
        let (program, setup) = (&self.program, self.cloud.setup);
        let is_from_state = matches!(command, Command::Refresh | Command::Destroy);
        let mut config = if is_from_state { self.state.config } else { program.config }.to_json();
        config["requestsPerMinute"] = setup.pace.into();
        let host = Host::start(config, network, self.journal.clone()).await;
        let preview = matches!(command, Command::Preview);
        let run = Run {
            host: &host,
            oracle: Oracle { journal: &self.journal, cloud: &self.cloud },
            mode: Mode { preview, timeout: conditions.timeout_s.unwrap_or_default().into() },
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

    fn audit_refusals(&self, outcome: &Outcome, conditions: &Conditions) {
        for failure in &outcome.failures {
            let is_judged = conditions.is_recoverable() && matches!(failure.call, "Check" | "Diff");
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
