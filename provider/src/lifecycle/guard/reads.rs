//! The guard's reads, which go through the run's memory so that many entries can share them.

use std::sync::Arc;
use std::time::Duration;

use super::{Guard, Moment, Object};
use crate::behaviours::{CertificateMap, MapEntry};
use crate::google::{Error, Name};
use crate::model::Wire;

/// How long a map or a certificate that we have not written is taken to stay as it was read.
pub(super) const RECENTLY: Duration = Duration::from_secs(300);

/// The same for a certificate that Google may issue at any moment.
pub(super) const JUST_NOW: Duration = Duration::from_secs(5);

pub(super) const OLDEST_LIST: Duration = Duration::from_secs(60);

/// A read that the guard needed, and that failed.
pub(super) struct Unread {
    pub error: Error,
    /// The object or collection.
    pub target: String,
    /// What IAM calls the read, after `certificatemanager.`.
    pub permission: &'static str,
}

impl Guard<'_> {
    /// Whether a proxy uses this map, or the map of this entry.
    pub(super) async fn is_map_attached(&self, max_age: Duration) -> Result<bool, Unread> {
        self.is_attached(&self.object.name, max_age).await
    }

    /// Whether a proxy uses the map `name`, or the map of the entry `name`.
    pub(super) async fn is_attached(&self, name: &Name, max_age: Duration) -> Result<bool, Unread> {
        let map = self
            .get(&name.parent_name().unwrap_or_else(|| name.clone()), max_age, "certmaps.get")
            .await?;
        Ok(map.is_some_and(|map| CertificateMap::is_attached(&map)))
    }

    pub(super) async fn entries_of(&self, map: &Name) -> Result<Arc<[Wire]>, Unread> {
        let (Object { provider, call, .. }, target) =
            (self.object, format!("{map}/{}", MapEntry::COLLECTION));
        let listed =
            provider.memory.objects.list(self.object.api(), call, &target, OLDEST_LIST).await;
        listed.map_err(|error| Unread { error, target, permission: "certmapentries.list" })
    }

    /// The object `name`, as it was at most `max_age` ago.
    pub(super) async fn get(
        &self,
        name: &Name,
        max_age: Duration,
        permission: &'static str,
    ) -> Result<Option<Arc<Wire>>, Unread> {
        let Object { provider, call, .. } = self.object;
        let reuse_error = self.moment == Moment::Early;
        let found =
            provider.memory.objects.get(self.object.api(), call, name, max_age, reuse_error).await;
        found.map_err(|error| Unread { error, target: name.to_string(), permission })
    }
}
