//! An entry as the program has it.

use super::Allow;
use crate::google::Name;
use crate::site::serving::Host;

/// An entry that the program has. Each part is `None` while it is not known.
#[derive(Clone)]
pub struct DeclaredEntry {
    /// The [subject](crate::Call::subject) of its calls.
    pub subject: String,
    pub logical_name: String,
    pub name: Option<Name>,
    pub host: Option<Host>,
    pub certificates: Option<Vec<Name>>,
    pub allow: Option<Allow>,
    /// Where the user sets that `allow`, in words that follow "on".
    pub allow_holder: String,
}

impl DeclaredEntry {
    pub fn map(&self) -> Option<Name> {
        self.name.as_ref()?.parent_name()
    }

    /// Whether it is known only as a dependent of a resource that is deleted before its replacement.
    /// The engine then shows its stored inputs, even to a process that never sees the program.
    pub fn is_from_state(&self) -> bool {
        self.allow.is_none()
    }

    /// Whether it is known to be in `map`.
    pub fn is_in(&self, map: &Name) -> bool {
        self.map().is_some_and(|own| own.may_be(map))
    }

    /// Whether it could take clients from an entry for `host`, or leave them to that entry.
    pub fn may_overlap(&self, host: &Host) -> bool {
        self.host.as_ref().is_none_or(|own| own.overlaps(host))
    }
}
