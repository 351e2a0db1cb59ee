//! Objects and whole lists, read once for the many resources that need them.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::cache::{Answer, Cache};
use crate::call::{Call, lock};
use crate::google::{CertificateManager, Code, Error, Name};
use crate::model::Wire;

/// The members of one collection.
pub type Members = Arc<Vec<Arc<Wire>>>;

#[derive(Default)]
pub struct Objects {
    objects: Cache<Name, Option<Arc<Wire>>>,
    /// By the name of a member with an empty id.
    lists: Cache<Name, Members>,
    /// The objects that this run has written, and has not tried to delete since.
    written: Mutex<HashSet<Name>>,
}

/// Which earlier answers a read accepts.
#[derive(Clone, Copy)]
pub struct Reuse {
    pub max_age: Duration,
    /// If set, only a read that began after this moment is accepted.
    pub asked_after: Option<Instant>,
    /// Whether an outage, or a reply that there is no such object, is accepted too. A write should
    /// not accept those, since another provider may just have created the object.
    pub failures: bool,
}

impl Reuse {
    /// Accepts whatever this run has been told.
    pub const ANY: Self = Self { failures: true, ..Self::within(Duration::MAX) };

    /// Accepts what was found at most `max_age` ago.
    pub const fn within(max_age: Duration) -> Self {
        Self { max_age, asked_after: None, failures: false }
    }

    fn accepts<V>(self, answer: &Answer<V>, is_missing: bool) -> bool {
        answer.received.elapsed() < self.max_age
            && self.asked_after.is_none_or(|moment| answer.asked > moment)
            && (self.failures || (answer.is_lasting() && !is_missing))
    }
}

impl Objects {
    /// The object `name`, as it has been since this run last wrote it.
    pub async fn get(
        &self,
        client: &CertificateManager,
        call: &Call,
        name: &Name,
        reuse: Reuse,
    ) -> Result<Option<Arc<Wire>>, Error> {
        let is_usable =
            |answer: &Answer<Option<_>>| reuse.accepts(answer, matches!(answer.result, Ok(None)));
        let fetch = async { Ok(client.get(call, name).await?.map(Arc::new)) };
        self.objects.get(call, name.clone(), is_usable, fetch).await
    }

    /// The collection that holds `member`, with this run's later writes applied to it.
    pub async fn list(
        &self,
        client: &CertificateManager,
        call: &Call,
        member: &Name,
        reuse: Reuse,
    ) -> Result<Members, Error> {
        let fetch = async {
            match client.list(call, &member.collection_path(), "").await {
                // The collection's parent is gone.
                Err(error) if error.code == Code::NotFound && member.parent.is_some() => {
                    Ok(Members::default())
                }
                listed => Ok(Arc::new(listed?.into_iter().map(Arc::new).collect())),
            }
        };
        let is_usable = |answer: &Answer<_>| reuse.accepts(answer, false);
        self.lists.get(call, collection_of(member), is_usable, fetch).await
    }

    /// Notes that a write has left the object `name` as `now`, or has deleted it.
    pub async fn note_write(&self, call: &Call, name: &Name, now: Option<&Wire>) {
        self.objects.forget(|key| key.may_be(name));
        lock(&self.written).extend(now.map(|_| name.clone()));
        let (collection, suffix) = (collection_of(name), format!("/{}", name.id));
        // Whether a project's id and a number are one project is not known here.
        self.lists.forget(|key| key.may_be(&collection) && *key != collection);
        let apply = |members: &mut Members| {
            let members = Arc::make_mut(members);
            members.retain(|old| !old.get("name").text().is_some_and(|old| old.ends_with(&suffix)));
            members.extend(now.cloned().map(Arc::new));
        };
        self.lists.edit(call, |key| *key == collection, apply).await;
    }

    /// Notes that the object `name` may be gone at any moment from now on.
    pub fn note_deleting(&self, name: &Name) {
        lock(&self.written).retain(|written| !written.may_be(name));
    }

    /// Whether this run has written the object `name`. A read that does not find it then lags.
    pub fn has_written(&self, name: &Name) -> bool {
        lock(&self.written).iter().any(|written| written.may_be(name))
    }

    /// Notes that the object `name` may have changed in an unknown way, as after a failed write.
    pub fn forget(&self, name: &Name) {
        self.objects.forget(|key| key.may_be(name));
        let collection = collection_of(name);
        self.lists.forget(|key| key.may_be(&collection));
    }
}

fn collection_of(member: &Name) -> Name {
    Name { id: String::new(), ..member.clone() }
}
