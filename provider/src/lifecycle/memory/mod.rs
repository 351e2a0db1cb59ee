//! Everything that one call to the provider leaves for a later call in the same run.
//!
//! docs/architecture.md lists the contents. None of it outlives the [`Provider`](super::Provider).

mod by_name;
mod certificates;
mod entries;
mod kept;
mod listings;
mod messages;
mod objects;
mod projects;
mod resources;
mod secrets;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use self::certificates::Certificates;
pub use self::certificates::Planned;
pub use self::entries::DeclaredEntry;
use self::entries::Entries;
use self::kept::Kept;
use self::listings::Listings;
use self::messages::Messages;
use self::objects::Objects;
use self::projects::Projects;
use self::resources::Resources;
pub use self::resources::{AwaitedDiff, Predecessor};
pub use self::secrets::Contents;
use self::secrets::Secrets;
use crate::call::Reporter;
use crate::google::Name;

pub struct Memory {
    pub resources: Resources,
    pub certificates: Certificates,
    pub entries: Entries,
    pub kept: Kept,
    pub objects: Objects,
    pub listings: Listings,
    pub projects: Projects,
    pub secrets: Secrets,
    pub messages: Arc<Messages>,
}

impl Memory {
    pub fn new(reporter: Arc<dyn Reporter>) -> Self {
        Self {
            resources: Resources::default(),
            certificates: Certificates::default(),
            entries: Entries::default(),
            kept: Kept::default(),
            objects: Objects::default(),
            listings: Listings::default(),
            projects: Projects::default(),
            secrets: Secrets::default(),
            messages: Arc::new(Messages::new(reporter)),
        }
    }

    /// Forgets what a write to `name` may have changed, whether or not the write succeeded.
    pub fn note_write(&self, name: &Name) {
        self.objects.forget(name);
        self.certificates.note_written(name);
    }
}

/// A short digest, which is enough to recognise a value again without keeping it.
fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
