//! The verdict on the delete of an entry.
//!
//! A delete may break handshakes, since that is how a program removes a host. It must not break
//! those of a host that a [successor](super::successor) is meant to take.

use std::collections::BTreeSet;

use super::{
    AllowHolder, Awaited, Comparison, DeclaredEntry, LiveMap, Removal, Successor,
    SuccessorLocation, compare_hosts,
};
use crate::google::Name;
use crate::site::findings::{Cause, ChangeKind, Finding, list};
use crate::site::serving::{Host, Picture, Route};

const MOVE_THE_PROXY: &str =
    "Point the proxy at the new map, and make the proxy depend on the new entries";
const DO_NOT_FORCE: &str = "Do not force a replacement of this entry. Leave out --replace, remove \
    the entry's options replaceOnChanges and replacementTrigger, and remove deleteBeforeReplace \
    from its certificates";
const CREATE_IT_FIRST: &str = "Let that entry be created first. If it has an error of its own, follow \
    that error, and run `pulumi up` again. If it is this entry under a new name, give it the `aliases` option";
const LEAVE_THE_PROXY: &str = "Leave the proxy where it is. Use the `allow` below";

/// What a delete does to the hosts that are to stay. Every failure has the kind `hostname-dropped`.
#[derive(Default)]
pub struct RemovalVerdict {
    pub comparison: Comparison,
    /// The declared successors, whose `allow` counts for the hosts that they take.
    pub holders: Vec<AllowHolder>,
    /// The hosts that fail because of an entry that the program is not known to have.
    pub hosts_of_undeclared: BTreeSet<String>,
    /// The maps to which a failure may advise moving the proxy. That advice is about every host, so it
    /// is sound only if these maps and the deleted entry's map are whole, with all their certificates.
    pub next_maps: BTreeSet<Name>,
}

/// The deleted entry's map, without the other entries that are being deleted. A host cannot count
/// on those.
struct MapChange {
    before: Picture,
    after: Picture,
}

impl Removal {
    pub fn verdict(&self) -> RemovalVerdict {
        let deleted = &self.deleted.route;
        let overlaps = |route: &Route| route.host.overlaps(&deleted.host);
        let before = self.map.picture(|it| overlaps(it) && !self.also_deleted.contains(&it.name));
        let change = MapChange { after: before.clone().without(&deleted.host), before };
        let (mut verdict, mut staying) = (RemovalVerdict::default(), BTreeSet::new());
        for successor in self.successors() {
            let known = change.before.hosts().into_iter().chain(successor.hosts());
            let hosts: BTreeSet<_> = known.filter(|host| successor.takes(host)).collect();
            let mut comparison = self.compare(&change, &successor, &hosts);
            comparison.findings.retain(|finding| finding.is_worse);
            for failure in &mut comparison.findings {
                failure.kind = Some(ChangeKind::HostnameDropped);
            }
            match successor.declared {
                Some(declared) => {
                    verdict.holders.extend(self.holder(declared, &successor, &hosts));
                    if let SuccessorLocation::NextMap(map, _) = successor.location
                        && !comparison.findings.is_empty()
                    {
                        verdict.next_maps.insert(map.name.clone());
                    }
                }
                None => {
                    let failures = comparison.failures();
                    verdict.hosts_of_undeclared.extend(failures.flat_map(|it| it.hosts.clone()));
                }
            }
            verdict.comparison.absorb(comparison);
            staying.extend(hosts);
        }
        if self.map.is_attached {
            self.wait_for_wider_deletes(
                &self.map.picture(overlaps),
                staying,
                &mut verdict.comparison,
            );
        }
        verdict
    }

    /// What the delete does to the `hosts` that `successor` is meant to take.
    fn compare(
        &self,
        MapChange { before, after }: &MapChange,
        successor: &Successor<'_>,
        hosts: &BTreeSet<String>,
    ) -> Comparison {
        let (title, here) = (successor.title(), compare_hosts(before, after, hosts));
        let lost: BTreeSet<_> = here.failures().flat_map(|it| it.hosts.iter().cloned()).collect();
        let refusal = |cause, remedy: &str| {
            let finding = Finding::new(ChangeKind::HostnameDropped, true, cause, remedy);
            let findings = vec![Finding { hosts: lost.clone(), ..finding }];
            Comparison { findings, waits: Vec::new() }
        };
        match successor.location {
            SuccessorLocation::SameMap(route) => {
                let mut own = hosts.clone();
                own.retain(|host| after.route_for(host).is_some_and(|it| it.name == route.name));
                let mut comparison = compare_hosts(before, after, &own);
                if successor.declared.is_none() {
                    // Nobody may be working on that certificate, or it may be about to be deleted.
                    let remedy = "Wait until Google has issued that certificate";
                    comparison.fail_waits(|wait| wait.awaited != Awaited::Time, remedy);
                }
                blame(comparison, &title)
            }
            SuccessorLocation::AttachedMap(map, _) => {
                // Clients that are still in this map have a fallback there only if it stays.
                let leaving = if self.map.is_attached { &lost } else { &here.hosts() };
                blame(compare_elsewhere(before, map, leaving), &title)
            }
            _ if lost.is_empty() => Comparison::default(),
            SuccessorLocation::ToBeRecreated => refusal(Cause::Recreation(title), DO_NOT_FORCE),
            SuccessorLocation::NotCreated => {
                refusal(Cause::SuccessorNotCreated(title), CREATE_IT_FIRST)
            }
            SuccessorLocation::NextMap(..) if successor.declared.is_none() => {
                refusal(Cause::NewerEntry(title), LEAVE_THE_PROXY)
            }
            SuccessorLocation::NextMap(map, _) => refusal(
                Cause::ProxyNotMoved { successor: title, map: map.name.id.clone() },
                &self.way_to(map),
            ),
        }
    }

    /// Whether and how to move the proxy to the `next` map.
    fn way_to(&self, next: &LiveMap) -> String {
        let declared = Vec::from_iter(self.declared.iter().filter(|it| it.is_in(&next.name)));
        let mut lacking = Vec::from_iter(self.map.entries.iter().map(|entry| &entry.route.host));
        lacking.retain(|host| {
            let is_for = |own: &Host| own == *host || (own.name().is_some() && own.includes(host));
            !declared.iter().any(|entry| entry.host.as_ref().is_some_and(is_for))
        });
        let (before, whole) = (self.map.picture(|_| true), next.picture(|_| true));
        let mut hosts = &before.hosts() | &whole.hosts();
        hosts.retain(|host| before.route_for(host).is_some_and(|it| !lacking.contains(&&it.host)));
        let mut there = compare_hosts(&before, &whole, &hosts);
        // The entries that the program does not have may be about to go.
        there.absorb(compare_hosts(&before, &next.picture(|it| self.is_declared(it)), &hosts));
        let waits = there.waits.iter().map(|wait| &wait.finding);
        if let Some(Finding { cause, hosts, .. }) = there.failures().chain(waits).next() {
            return format!(
                "Leave the proxy where it is, since {} would fail in the new map: {cause}. Mend \
                 that, and run `pulumi up` again",
                list(&Vec::from_iter(hosts))
            );
        }
        if lacking.is_empty() {
            return MOVE_THE_PROXY.to_owned();
        }
        format!(
            "Leave the proxy where it is while it needs {}, which this run does not show in the new \
             map. Once the new map has an entry for every host that is to stay, do the following. \
             {MOVE_THE_PROXY}",
            list(&Vec::from_iter(lacking.iter().map(ToString::to_string)))
        )
    }

    /// The `declared` successor as the place for an `allow`. It takes these `hosts` from this entry.
    /// `None` if the run has not been shown its `allow`.
    fn holder(
        &self,
        declared: &DeclaredEntry,
        successor: &Successor<'_>,
        hosts: &BTreeSet<String>,
    ) -> Option<AllowHolder> {
        // The deletes of these entries would be refused next, each with a longer list.
        let related = self.undeclared_hosts().filter(|host| successor.takes(host));
        let related = related.filter(|host| !self.deleted.route.host.matches(host));
        Some(AllowHolder {
            title: declared.allow_holder.clone(),
            allow: declared.allow.clone()?,
            hosts: hosts.clone(),
            related_hosts: related.map(str::to_owned).collect(),
        })
    }

    /// A wider entry gets the `staying` hosts until its own delete has ended. If it would fail them,
    /// it has to go first. No delete waits for a narrower one, so two never wait for each other.
    fn wait_for_wider_deletes(
        &self,
        now: &Picture,
        mut staying: BTreeSet<String>,
        comparison: &mut Comparison,
    ) {
        let host = &self.deleted.route.host;
        let after = now.clone().without(host);
        staying.retain(|name| {
            let is_leaving = |route: &&Route| self.also_deleted.contains(&route.name);
            let mut leaving = after.routes_for(name).into_iter().filter(is_leaving);
            leaving.any(|route| host.is_narrower_than(&route.host))
        });
        let hosts = compare_hosts(now, &after, &staying).hosts();
        if !hosts.is_empty() {
            let finding = Finding::new(ChangeKind::HostnameDropped, true, Cause::OtherDelete, "");
            comparison.add_wait(Awaited::Time, Finding { hosts, ..finding });
        }
    }
}

/// What the clients of `hosts` would get from another `map`, beside what they got `before`.
fn compare_elsewhere(before: &Picture, map: &LiveMap, hosts: &BTreeSet<String>) -> Comparison {
    let mut there = compare_hosts(before, &map.picture(|_| true), hosts);
    // Another load balancer has other clients, which may trust other roots.
    there.findings.retain(|finding| finding.kind != Some(ChangeKind::Untrusted));
    there
}

/// Words the failures in `comparison` as those of the successor with this `title`.
fn blame(mut comparison: Comparison, title: &str) -> Comparison {
    for failure in &mut comparison.findings {
        let (successor, cause) = (title.to_owned(), failure.cause.clone().into());
        failure.cause = Cause::SuccessorFails { successor, cause };
        failure.remedy += ". The next `pulumi up` then deletes this entry";
    }
    comparison
}
