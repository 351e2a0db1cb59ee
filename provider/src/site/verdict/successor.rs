//! Finds the entries that are meant to take over from one that is being deleted.
//!
//! The engine does not say why it deletes an entry, and this process may have seen none of the
//! program. docs/dev/architecture.md has the table that this file follows.

use std::collections::BTreeMap;
use std::sync::Arc;

use time::OffsetDateTime;

use super::DeclaredEntry;
use crate::google::Name;
use crate::pki::Hostnames;
use crate::site::serving::{Host, Picture, Route};

/// All that bears on the delete of one entry: what is live, what is declared and what is being
/// deleted.
pub struct Removal {
    pub deleted: LiveEntry,
    /// The [subject](crate::Call::subject) of the call that deletes it.
    pub subject: String,
    /// The map of the deleted entry, which still has that entry.
    pub map: LiveMap,
    /// The maps of the declared entries, and any map that no proxy uses.
    pub other_maps: Vec<LiveMap>,
    pub declared: Vec<Arc<DeclaredEntry>>,
    /// The names on the certificates of each declared `PRIMARY` entry, by its subject. An entry is
    /// left out if they are not all known.
    pub primary_names: BTreeMap<String, Hostnames>,
    /// The other entries whose delete has begun.
    pub also_deleted: Vec<Name>,
    /// Whether this process is being shown the program, as far as it can tell.
    pub sees_program: bool,
}

pub struct LiveMap {
    pub name: Name,
    pub is_attached: bool,
    pub entries: Vec<LiveEntry>,
}

#[derive(Clone)]
pub struct LiveEntry {
    pub route: Route,
    pub created: Option<OffsetDateTime>,
}

/// An entry that is meant to take over from the one that is being deleted.
pub(super) struct Successor<'a> {
    /// `None` if the entry is only known to be live.
    pub declared: Option<&'a DeclaredEntry>,
    pub location: SuccessorLocation<'a>,
    /// The names that a declared `PRIMARY` entry is meant for. `None` if they are not all known.
    primary_names: Option<&'a Hostnames>,
}

/// Where a successor is.
#[derive(Clone, Copy)]
pub(super) enum SuccessorLocation<'a> {
    SameMap(&'a Route),
    /// It is the deleted entry itself, which the engine means to create again.
    ToBeRecreated,
    NotCreated,
    /// It is in a map to which the proxy has yet to move.
    NextMap(&'a LiveMap, &'a Route),
    /// It is in a map that serves already, for another proxy or for one that has just moved.
    AttachedMap(&'a LiveMap, &'a Route),
}

impl Removal {
    /// The successors. Those that the program declares come first.
    pub(super) fn successors(&self) -> Vec<Successor<'_>> {
        let host = &self.deleted.route.host;
        let declared = self.declared.iter().filter(|declared| declared.may_overlap(host));
        let declared = declared.map(|declared| Successor {
            declared: Some(declared),
            location: self.locate(declared),
            primary_names: self.primary_names.get(&declared.subject),
        });
        let undeclared = |location| Successor { declared: None, location, primary_names: None };
        let mut successors = Vec::from_iter(declared.chain(self.undeclared().map(undeclared)));
        successors.retain(|successor| match successor.location {
            SuccessorLocation::AttachedMap(..) => true,
            // The map has no clients but those whose proxy has just moved.
            _ if !self.map.is_attached => false,
            // A narrower entry that is in effect loses nothing when a wider one goes.
            SuccessorLocation::SameMap(route) => route.is_pending || !host.includes(&route.host),
            _ => true,
        });
        successors
    }

    /// The hosts of the map's entries that the program is not known to have, and that may therefore
    /// be deleted in this run too.
    pub(super) fn undeclared_hosts(&self) -> impl Iterator<Item = &str> {
        let routes = self.map.entries.iter().map(|entry| &entry.route);
        routes.filter(|route| !self.is_declared(route)).filter_map(|route| route.host.name())
    }

    fn locate(&self, declared: &DeclaredEntry) -> SuccessorLocation<'_> {
        let is_this_resource = declared.subject == self.subject;
        let mut live = [&self.map].into_iter().chain(&self.other_maps).flat_map(|map| {
            let routes = map.entries.iter().map(|entry| &entry.route);
            routes.filter(|route| route.is_declared_as(declared)).map(move |route| (map, route))
        });
        match live.find(|(_, route)| route.name != self.deleted.route.name) {
            Some((map, route)) if map.name == self.map.name => SuccessorLocation::SameMap(route),
            // A resource that changes its map means its own proxy to follow.
            Some((map, route))
                if !map.is_attached || (is_this_resource && self.map.is_attached) =>
            {
                SuccessorLocation::NextMap(map, route)
            }
            Some((map, route)) => SuccessorLocation::AttachedMap(map, route),
            None if is_this_resource
                && declared.map().is_none_or(|it| it.may_be(&self.map.name)) =>
            {
                SuccessorLocation::ToBeRecreated
            }
            None => SuccessorLocation::NotCreated,
        }
    }

    /// The successors that are only known to be live.
    fn undeclared(&self) -> impl Iterator<Item = SuccessorLocation<'_>> {
        let may_succeed = |entry: &&LiveEntry| {
            let Route { name, host, .. } = &entry.route;
            host.overlaps(&self.deleted.route.host)
                && *name != self.deleted.route.name
                && !self.also_deleted.contains(name)
                && !self.is_declared(&entry.route)
        };
        let siblings = self.map.entries.iter().filter(may_succeed);
        // This is a guess, since such a map may as well be another stack's.
        let unattached =
            self.other_maps.iter().filter(|map| !map.is_attached && !self.sees_program);
        let guessed = unattached.flat_map(move |map| {
            let is_newer = |entry: &&LiveEntry| entry.created > self.deleted.created;
            let entries = map.entries.iter().filter(may_succeed).filter(is_newer);
            entries.map(move |entry| SuccessorLocation::NextMap(map, &entry.route))
        });
        siblings.map(|entry| SuccessorLocation::SameMap(&entry.route)).chain(guessed)
    }

    pub(super) fn is_declared(&self, route: &Route) -> bool {
        self.declared.iter().any(|declared| route.is_declared_as(declared))
    }
}

impl Route {
    /// Under a fixed name, the live entry may still be the one for another host.
    fn is_declared_as(&self, declared: &DeclaredEntry) -> bool {
        declared.name.as_ref().is_some_and(|name| name.may_be(&self.name))
            && declared.host.as_ref().is_none_or(|host| *host == self.host)
    }
}

impl LiveMap {
    /// Who gets which certificate from the entries that are `wanted`. Google reports every entry as
    /// `PENDING` while no proxy uses the map, which says nothing about what the entry would serve.
    pub fn picture(&self, wanted: impl Fn(&Route) -> bool) -> Picture {
        let routes = self.entries.iter().map(|entry| &entry.route).filter(|route| wanted(route));
        let settled =
            |it: &Route| Route { is_pending: it.is_pending && self.is_attached, ..it.clone() };
        routes.map(settled).collect()
    }
}

impl Successor<'_> {
    /// What to call it in a message.
    pub fn title(&self) -> String {
        match self.declared {
            Some(declared) => format!("the entry `{}`", declared.logical_name),
            None => self.route().map(Route::title).unwrap_or_default(),
        }
    }

    /// The names that it is known to be meant for.
    pub fn hosts(&self) -> impl Iterator<Item = String> {
        let own = self.declared.and_then(|declared| declared.host.as_ref()?.name());
        let names = self.primary_names.into_iter().flat_map(Hostnames::iter).cloned();
        own.map(str::to_owned)
            .into_iter()
            .chain(names)
            .chain(self.route().into_iter().flat_map(Route::hosts))
    }

    /// Whether it is meant to serve `name`, or may be.
    pub fn takes(&self, name: &str) -> bool {
        let is_declared_for = |declared: &DeclaredEntry| match &declared.host {
            Some(Host::Primary) => self.primary_names.is_none_or(|names| names.cover(name)),
            host => host.as_ref().is_none_or(|host| host.matches(name)),
        };
        self.declared.is_some_and(is_declared_for)
            || self.route().is_some_and(|route| route.is_meant_for(name))
    }

    fn route(&self) -> Option<&Route> {
        use SuccessorLocation::*;
        match self.location {
            SameMap(route) | NextMap(_, route) | AttachedMap(_, route) => Some(route),
            ToBeRecreated | NotCreated => None,
        }
    }
}
