//! Everything that one call to the provider leaves for a later call in the same run.
//!
//! docs/architecture.md lists the contents. None of it outlives the [`Provider`](super::Provider).

mod listings;
mod messages;
mod projects;
mod resources;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use self::listings::Listings;
use self::messages::Messages;
use self::projects::Projects;
pub use self::resources::Predecessor;
use self::resources::Resources;
use crate::call::Reporter;

pub struct Memory {
    pub resources: Resources,
    pub listings: Listings,
    pub projects: Projects,
    pub messages: Arc<Messages>,
}

impl Memory {
    pub fn new(reporter: Arc<dyn Reporter>) -> Self {
        Self {
            resources: Resources::default(),
            listings: Listings::default(),
            projects: Projects::default(),
            messages: Arc::new(Messages::new(reporter)),
        }
    }
}

/// A short digest, which is enough to recognise a value again without keeping it.
fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
