//! Reads what the verdict on an entry's delete needs. `site::verdict::Removal` gives that verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crate::google::Name;
use crate::lifecycle::{Step, Write};
use crate::pki::Hostnames;
use crate::site::findings::{ChangeKind, Finding};
use crate::site::guard::{DEPLOY_THE_ALLOW, GuardedWrite, LiveReader, ReadError, Review};
use crate::site::serving::{Entry, Host, Route};
use crate::site::verdict::{DeclaredEntry, LiveEntry, LiveMap, Removal};

/// How long an undeclared successor is given to be deleted too, as it is in a `destroy`.
const GRACE: Duration = Duration::from_secs(3);
const IF_IN_THIS_STACK: &str = "The other entry may belong to another stack. If it belongs to this \
    stack, run a plain `pulumi up`, which shows the whole program to the provider. If you are \
    destroying this stack, run `pulumi destroy --continue-on-error`, and then \
    `pulumi destroy` again. That works unless this entry depends on the other one";

pub struct EntryDelete<'a>(pub &'a Write<'a>);

#[async_trait::async_trait]
impl GuardedWrite for EntryDelete<'_> {
    fn looks_for(&self) -> &'static [ChangeKind] {
        &[ChangeKind::HostnameDropped]
    }

    async fn review(&self, reader: &LiveReader<'_>, review: &mut Review) -> Result<(), ReadError> {
        let subject = &self.0.object.call.subject;
        let reader = &reader.asking_after(reader.program().start_of_deletes(subject));
        let Some(mut removal) = self.read(reader).await? else { return Ok(()) };
        let mut verdict = removal.verdict();
        if !verdict.next_maps.is_empty() {
            let others = removal.other_maps.iter_mut();
            let next = others.filter(|map| verdict.next_maps.contains(&map.name));
            for map in next.chain([&mut removal.map]) {
                complete(reader, map).await?;
            }
            verdict = removal.verdict();
        }
        let declared_hosts =
            BTreeSet::from_iter(verdict.holders.iter().flat_map(|it| it.hosts.clone()));
        review.refusals.heed(verdict.holders);
        // Whoever allows the loss of a host has no reason to wait for it.
        for wait in &mut verdict.comparison.waits {
            let dropped =
                Finding { kind: Some(ChangeKind::HostnameDropped), ..wait.finding.clone() };
            if review.refusals.permits(&dropped) {
                wait.finding = dropped;
            }
        }
        if !verdict.comparison.findings.is_empty() {
            let name = &self.0.object.name;
            review.explanation.summary =
                format!("deleting {name} stops serving a host that is to stay");
        }
        if verdict.comparison.failures().any(|it| !it.hosts.is_subset(&declared_hosts)) {
            review.further_advice.push(DEPLOY_THE_ALLOW);
        }
        if !verdict.hosts_of_undeclared.is_empty() {
            review.grace = GRACE;
            review.further_advice.push(IF_IN_THIS_STACK);
        }
        review.add(verdict.comparison);
        Ok(())
    }
}

impl EntryDelete<'_> {
    /// `None` if the entry is gone, or if no other entry could be its successor.
    async fn read(&self, reader: &LiveReader<'_>) -> Result<Option<Removal>, ReadError> {
        let (Write { object, step, wanted, .. }, program) = (*self.0, reader.program());
        let (Some(map), Step::Delete { outputs }) = (object.name.parent_name(), step) else {
            return Ok(None);
        };
        let host = Entry::host_of(&object.resource.wanted(outputs)).or(Entry::host_of(wanted));
        let host = &host.unwrap_or(Host::Primary);
        let (is_attached, declared) = (reader.is_attached(&map).await?, program.entries());
        let overlapping = Vec::from_iter(declared.iter().filter(|it| it.may_overlap(host)));
        let mut other_maps = Vec::new();
        for other in BTreeSet::from_iter(overlapping.iter().filter_map(|it| it.map())) {
            if !other.may_be(&map) {
                let other_is_attached = reader.is_attached(&other).await?;
                if is_attached || other_is_attached {
                    other_maps.push(read_map(reader, other, other_is_attached, host).await?);
                }
            }
        }
        if !is_attached && other_maps.is_empty() {
            return Ok(None);
        }

        let mut entries = reader.entries(&map, |_| true).await?;
        if entries.iter().all(|entry| entry.name != object.name) {
            entries.extend(reader.entry(&object.name).await?);
        }
        let Some(own) = entries.iter().find(|it| it.name == object.name) else { return Ok(None) };
        let sees_program = program.is_seen_around(own);
        if is_attached && !sees_program {
            for other in reader.maps().await?.into_iter().filter(|other| !other.is_attached) {
                if !other.name.may_be(&map)
                    && other_maps.iter().all(|it| !it.name.may_be(&other.name))
                {
                    other_maps.push(read_map(reader, other.name, false, &own.host).await?);
                }
            }
        }
        let has_neighbours =
            entries.iter().any(|it| it.name != own.name && it.host.overlaps(&own.host));
        if !has_neighbours
            && overlapping.is_empty()
            && other_maps.iter().all(|it| it.entries.is_empty())
        {
            return Ok(None);
        }

        // A narrower entry that is in effect keeps its clients, so its certificates are not read.
        let may_get_clients = |entry: &Entry| {
            entry.host.includes(&own.host)
                || (is_attached && entry.is_pending && own.host.includes(&entry.host))
        };
        let entries = with_certificates(reader, &entries, may_get_clients).await?;
        let Some(deleted) = entries.iter().find(|it| it.route.name == object.name).cloned() else {
            return Ok(None);
        };
        let all = entries.iter().chain(other_maps.iter().flat_map(|map| &map.entries));
        let others =
            all.filter(|it| it.route.name != object.name && it.route.host.overlaps(&own.host));
        let others = others.map(|entry| entry.route.name.clone());
        Ok(Some(Removal {
            subject: object.call.subject.clone(),
            also_deleted: others.filter(|name| program.is_deleting(name)).collect(),
            primary_names: primary_names(reader, &overlapping).await?,
            map: LiveMap { name: map, is_attached, entries },
            deleted,
            other_maps,
            declared,
            sees_program,
        }))
    }
}

/// The entries of another map that overlap `host`.
async fn read_map(
    reader: &LiveReader<'_>,
    name: Name,
    is_attached: bool,
    host: &Host,
) -> Result<LiveMap, ReadError> {
    let entries = reader.entries(&name, |other| other.overlaps(host)).await?;
    Ok(LiveMap { entries: with_certificates(reader, &entries, |_| true).await?, name, is_attached })
}

/// Gives `map` all its entries, and each entry its certificates.
async fn complete(reader: &LiveReader<'_>, map: &mut LiveMap) -> Result<(), ReadError> {
    let entries = reader.entries(&map.name, |_| true).await?;
    let mut all = live_entries(reader.many_routes(&entries).await?, &entries);
    // An entry that was read by its name may not be listed yet.
    map.entries.retain(|known| entries.iter().all(|entry| entry.name != known.route.name));
    map.entries.append(&mut all);
    Ok(())
}

async fn with_certificates(
    reader: &LiveReader<'_>,
    entries: &[Entry],
    needs_certificates: impl Fn(&Entry) -> bool,
) -> Result<Vec<LiveEntry>, ReadError> {
    Ok(live_entries(reader.routes(entries, needs_certificates).await?, entries))
}

/// Pairs each of the `entries` with its route.
fn live_entries(routes: Vec<Route>, entries: &[Entry]) -> Vec<LiveEntry> {
    let pairs = routes.into_iter().zip(entries);
    pairs.map(|(route, entry)| LiveEntry { route, created: entry.created }).collect()
}

/// The names on the certificates of each `declared` entry for `PRIMARY`, if all of those exist.
async fn primary_names(
    reader: &LiveReader<'_>,
    declared: &[&Arc<DeclaredEntry>],
) -> Result<BTreeMap<String, Hostnames>, ReadError> {
    let mut names = BTreeMap::new();
    for entry in declared.iter().filter(|entry| entry.host == Some(Host::Primary)) {
        let Some(certificates) = &entry.certificates else { continue };
        let mut found = Vec::new();
        for name in certificates {
            found.push(reader.certificate(name).await?);
        }
        if let Some(all) = found.into_iter().collect::<Option<Vec<_>>>() {
            names.insert(
                entry.subject.clone(),
                all.iter().flat_map(|it| it.hostnames.iter()).collect(),
            );
        }
    }
    Ok(names)
}
