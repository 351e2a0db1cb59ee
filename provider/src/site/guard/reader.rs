//! Reads the live objects that a verdict needs. The calls of one run share these reads.
//!
//! A read that fails is always an error. It never passes for an empty list or an absent object.

use std::collections::HashMap;
use std::slice;
use std::sync::Arc;
use std::time::{Duration, Instant};

use time::OffsetDateTime;

use super::{Guard, Program, ReadError, listed_name};
use crate::google::Name;
use crate::kinds::GLOBAL;
use crate::lifecycle::{Members, Moment, Object, Reuse};
use crate::model::Wire;
use crate::pki::Roots;
use crate::site::serving::{Entry, Host, Route, Served, issuance};

/// How long an object that we have not written is taken to stay as it was read.
const RECENTLY: Duration = Duration::from_secs(60);
/// The same for a certificate that Google may issue at any moment.
const JUST_NOW: Duration = Duration::from_secs(5);

/// The reads for one review of a write.
#[derive(Clone, Copy)]
pub struct LiveReader<'a> {
    pub(super) guard: &'a Guard,
    pub object: &'a Object<'a>,
    pub moment: Moment,
    pub now: OffsetDateTime,
    /// For what changes by itself or through other providers: maps, entries and issuance.
    max_age: Duration,
    /// If set, every read must have begun after this moment.
    asked_after: Option<Instant>,
}

/// A map, without its entries.
pub struct MapStatus {
    pub name: Name,
    pub is_attached: bool,
}

impl<'a> LiveReader<'a> {
    pub(super) fn new(guard: &'a Guard, object: &'a Object<'a>, moment: Moment) -> Self {
        let now = OffsetDateTime::now_utc();
        Self { guard, object, moment, now, max_age: RECENTLY, asked_after: None }
    }

    /// A reader for the poll that follows `pause`, if there was one.
    pub fn after_pause(self, pause: Option<Duration>) -> Self {
        Self { max_age: pause.map_or(self.max_age, |pause| pause / 2), ..self }
    }

    /// A reader that accepts no read which began before `moment`.
    pub fn asking_after(self, moment: Instant) -> Self {
        Self { asked_after: self.asked_after.max(Some(moment)), ..self }
    }

    pub fn program(&self) -> &'a Program {
        &self.guard.program
    }

    pub fn roots(&self) -> &'a Roots {
        &self.guard.policy.roots
    }

    /// Whether a proxy uses `map`. No proxy can use a map that does not exist.
    pub async fn is_attached(&self, map: &Name) -> Result<bool, ReadError> {
        let found = self.get(map, self.max_age, "certmaps.get").await?;
        Ok(found.is_some_and(|map| Entry::is_map_attached(&map)))
    }

    /// The project's maps.
    pub async fn maps(&self) -> Result<Vec<MapStatus>, ReadError> {
        let any = Name::new(&self.object.name.project, GLOBAL, Entry::MAPS, "");
        let maps = self.list(&any, "certmaps.list").await?;
        let status = |map: &Arc<Wire>| {
            Ok(MapStatus {
                name: listed_name(&any, map)?,
                is_attached: Entry::is_map_attached(map),
            })
        };
        maps.iter().map(status).collect()
    }

    pub async fn entry(&self, name: &Name) -> Result<Option<Entry>, ReadError> {
        let found = self.get(name, self.max_age, "certmapentries.get").await?;
        Ok(found.map(|found| Entry::new(name.clone(), &found)))
    }

    /// The entries in the list of `map` that are `wanted`.
    pub async fn listed_entries(
        &self,
        map: &Name,
        wanted: impl Fn(&Wire) -> bool,
    ) -> Result<Vec<Entry>, ReadError> {
        let any = map.child(Entry::COLLECTION, "");
        let members = self.list(&any, "certmapentries.list").await?;
        let entry = |found: &Arc<Wire>| Ok(Entry::new(listed_name(&any, found)?, found));
        members.iter().filter(|found| wanted(found)).map(entry).collect()
    }

    /// The entries of `map` whose hosts are `wanted`. A list may lag a create, so an entry that the
    /// program declares, and that the list lacks, is read by its name.
    pub async fn entries(
        &self,
        map: &Name,
        wanted: impl Fn(&Host) -> bool,
    ) -> Result<Vec<Entry>, ReadError> {
        let has_wanted_host = |entry: &Wire| Entry::host_of(entry).is_none_or(|it| wanted(&it));
        let mut entries = self.listed_entries(map, has_wanted_host).await?;
        for declared in self.program().entries() {
            if declared.host.as_ref().is_some_and(&wanted)
                && declared.is_in(map)
                && let Some(Name { id, .. }) = &declared.name
                && entries.iter().all(|entry| entry.name.id != *id)
                && !self.program().is_uncreated(&declared)
            {
                let found = self.entry(&map.child(Entry::COLLECTION, id)).await?;
                entries.extend(found.filter(|entry| wanted(&entry.host)));
            }
        }
        Ok(entries)
    }

    /// The `entries` as routes. Only those for which `needs_certificates` holds get theirs.
    pub async fn routes(
        &self,
        entries: &[Entry],
        needs_certificates: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Route>, ReadError> {
        let mut routes = Vec::new();
        for entry in entries {
            let mut certificates = Vec::new();
            for name in entry.certificates.iter().filter(|_| needs_certificates(entry)) {
                let found = self.certificate(name).await?;
                certificates.push(found.ok_or_else(|| ReadError::Missing(name.clone().into()))?);
            }
            routes.push(entry.route(certificates));
        }
        Ok(routes)
    }

    /// The `entries` of one map as routes. One list saves a read for each of their certificates.
    pub async fn many_routes(&self, entries: &[Entry]) -> Result<Vec<Route>, ReadError> {
        let Some(any) = entries.iter().flat_map(|entry| &entry.certificates).next() else {
            return self.routes(entries, |_| true).await;
        };
        let mut listed = HashMap::new();
        for found in self.certificates_beside(any).await?.iter() {
            listed.insert(listed_name(any, found)?, Arc::clone(found));
        }
        let mut routes = Vec::new();
        for entry in entries {
            let served = |name| Some(self.served(name, listed.get(name)?));
            match entry.certificates.iter().map(served).collect() {
                Some(certificates) => routes.push(entry.route(certificates)),
                // A list may lag a create.
                None => routes.extend(self.routes(slice::from_ref(entry), |_| true).await?),
            }
        }
        Ok(routes)
    }

    /// The certificate `name`, or `None` if Google says that there is none.
    pub async fn certificate(&self, name: &Name) -> Result<Option<Served>, ReadError> {
        let found = self.certificate_object(name).await?;
        Ok(found.map(|found| self.served(name, &found)))
    }

    /// The certificate `name`, which a preview takes as it will be once the run has written it.
    /// `None` if that is not known until `up`.
    pub async fn planned_certificate(&self, name: &Name) -> Result<Option<Served>, ReadError> {
        let planned = match self.moment {
            Moment::Preview => self.program().planned(|planned| planned.name.may_be(name)).pop(),
            Moment::Write => None,
        };
        match planned {
            Some(planned) => Ok(planned.served.clone().map(|served| served.named(name))),
            None => self
                .certificate(name)
                .await?
                .ok_or_else(|| ReadError::Missing(name.clone().into()))
                .map(Some),
        }
    }

    /// Every certificate in the project and the location of `name`.
    pub async fn certificates_beside(&self, name: &Name) -> Result<Members, ReadError> {
        self.list(&Name { id: String::new(), ..name.clone() }, "certs.list").await
    }

    pub fn served(&self, name: &Name, certificate: &Wire) -> Served {
        Served::live(name.clone(), certificate, self.roots(), self.now)
    }

    /// A certificate as the API describes it.
    pub(super) async fn certificate_object(
        &self,
        name: &Name,
    ) -> Result<Option<Arc<Wire>>, ReadError> {
        match self.get(name, RECENTLY, "certs.get").await? {
            Some(found)
                if self.moment == Moment::Write && !issuance::is_issued(&found, self.now) =>
            {
                self.get(name, self.max_age.min(JUST_NOW), "certs.get").await
            }
            found => Ok(found),
        }
    }

    async fn get(
        &self,
        name: &Name,
        max_age: Duration,
        permission: &str,
    ) -> Result<Option<Arc<Wire>>, ReadError> {
        match self.object.shared(name, self.reuse(max_age)).await {
            Ok(None) if self.object.has_written(name) => {
                Err(ReadError::Missing(name.clone().into()))
            }
            found => found.map_err(|error| ReadError::new(error, name.to_string(), permission)),
        }
    }

    async fn list(&self, any: &Name, permission: &str) -> Result<Members, ReadError> {
        let listed = self.object.shared_list(any, self.reuse(self.max_age)).await;
        listed.map_err(|error| ReadError::new(error, any.collection_path(), permission))
    }

    fn reuse(&self, max_age: Duration) -> Reuse {
        Reuse { max_age, asked_after: self.asked_after, failures: self.moment == Moment::Preview }
    }
}
