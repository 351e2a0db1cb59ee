//! The guard of one run, which resources ask about each write. It reads, and it acts on verdicts.
//!
//! | File | Job |
//! |---|---|
//! | `reader`, `surroundings`, `classic_list`, `progress` | Read the live objects that a verdict needs |
//! | `program` | Remembers what the run has shown of the program |
//! | `review` | Collects what is known of one write, and tells the user |
//! | `pending_write`, `wait`, `dns_records` | Write, wait or refuse |

mod classic_list;
mod dns_records;
mod pending_write;
mod program;
mod progress;
mod read_error;
mod reader;
mod review;
mod surroundings;
mod wait;

use std::sync::Arc;

pub use self::classic_list::list_classic;
pub use self::dns_records::{require_dns_records, require_record_for_one};
pub use self::pending_write::DEPLOY_THE_ALLOW;
use self::pending_write::PendingWrite;
pub use self::program::{PlannedCertificate, Program};
pub use self::read_error::{ReadError, listed_name};
pub use self::reader::LiveReader;
pub use self::review::Review;
pub use self::wait::{PollResult, Pollable, RESUME, TIME_TO_APPEAR, wait};
use crate::behaviours::Resource;
use crate::call::Call;
use crate::lifecycle::{Cache, Failure, Moment, Object, Verdict, Write};
use crate::model::{Canonical, Field};
use crate::site::findings::ChangeKind;
use crate::site::serving::Served;
use crate::site::verdict::{ALLOW, Allow, Policy, Refusals, explain_replacement};

/// The guard of one run.
pub struct Guard {
    pub policy: Policy,
    pub program: Program,
    /// The classic certificates of each project. They are listed once in a run.
    pub(super) classic: Cache<String, Arc<Vec<Served>>>,
}

/// A kind of write that can change what clients get.
#[async_trait::async_trait]
pub trait GuardedWrite: Send + Sync {
    /// The kinds of fault that its reads could reveal.
    fn looks_for(&self) -> &'static [ChangeKind];

    /// Reads what the write can affect, has a pure function compare before and after, and adds the
    /// result to `review`. It is called again after each pause of a wait.
    async fn review(&self, reader: &LiveReader<'_>, review: &mut Review) -> Result<(), ReadError>;
}

impl Guard {
    pub fn new(policy: Policy) -> Self {
        Self { policy, program: Program::default(), classic: Cache::default() }
    }

    /// Has `guarded` review `write`, for as long as there is something to wait for.
    pub async fn decide(
        &self,
        write: &Write<'_>,
        guarded: &dyn GuardedWrite,
    ) -> Result<Verdict, Failure> {
        wait(write.object.call, &mut PendingWrite::new(self, write, guarded)).await
    }

    /// Explains a `write` that cannot affect a handshake. The user's own `refuse` may still stop it.
    pub async fn explain(&self, write: &Write<'_>) -> Result<Verdict, Failure> {
        self.begin_review(write).conclude(write).await
    }

    /// A review with what can be said of any write: why it is a replacement, if it is one.
    pub fn begin_review(&self, write: &Write<'_>) -> Review {
        let Object { call, resource, .. } = write.object;
        let explanation = write.plan().and_then(|plan| explain_replacement(resource, plan));
        Review::new(explanation.unwrap_or_default(), self.refusals(call, resource, write.wanted))
    }

    /// What is refused for the resource of `call`, which has these `inputs`.
    pub fn refusals(&self, call: &Call, resource: &Resource, inputs: &Canonical) -> Refusals {
        let holder = match Field::find(&resource.fields, ALLOW) {
            Some(_) if call.placement.is_child => call.placement.allow_holder.clone(),
            Some(_) => Some("this resource".to_owned()),
            None => None,
        };
        Refusals::new(&self.policy, Allow::of(inputs), holder, call.audience)
    }

    pub fn reader<'a>(&'a self, object: &'a Object<'a>, moment: Moment) -> LiveReader<'a> {
        LiveReader::new(self, object, moment)
    }
}
