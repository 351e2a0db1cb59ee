//! Judges a route that no client reaches yet, as if a proxy were about to move to it.
//!
//! We never see the write of a proxy. But a proxy depends on its entries or on its certificate, so
//! it cannot move until their writes have ended.

use std::collections::BTreeSet;

use super::{Awaited, Comparison, compare_hosts};
use crate::google::Name;
use crate::site::serving::{Host, Picture, Route, Served};

/// What clients would lose if their proxy moved to a new route.
#[derive(Default)]
pub struct Takeover {
    pub comparison: Comparison,
    /// The titles of the routes whose clients would be worse off.
    pub serving_today: BTreeSet<String>,
    /// The certificates that Google issues only once a proxy serves them, and that none does.
    stuck: Vec<Name>,
}

impl Takeover {
    /// Compares the entry `new` with each of the pictures of what serves `today`. `neighbours` are
    /// the hosts of the other entries in its map.
    pub fn by_entry(today: &[Picture], new: &Route, neighbours: &[Host]) -> Self {
        let narrower = || neighbours.iter().filter(|other| other.is_narrower_than(&new.host));
        let takes = |_: &Picture, host: &str| {
            new.is_meant_for(host) && !narrower().any(|it| it.matches(host))
        };
        Self::new(today, new, takes)
    }

    /// Compares the certificate `new` with each of the `others` that a proxy may hold. It takes the
    /// hosts that it covers, and every host of a certificate that it `replaces`.
    pub fn by_certificate(
        others: &[Served],
        new: &Served,
        replaces: impl Fn(&Served) -> bool,
    ) -> Self {
        let takes = |before: &Picture, host: &str| {
            let mut old = before.route_for(host).into_iter().flat_map(|route| &route.certificates);
            new.covers(host) || old.any(&replaces)
        };
        Self::new(&Vec::from_iter(others.iter().map(Picture::direct)), &Route::direct(new), takes)
    }

    /// Compares `new` with each picture of `today`, for the hosts that it `takes` from that picture.
    fn new(today: &[Picture], new: &Route, takes: impl Fn(&Picture, &str) -> bool) -> Self {
        let after = Picture::from_iter([new.clone()]);
        let mut takeover = Self::default();
        let mut needs_proxy = Vec::from_iter(new.certificates.iter().filter(|it| it.needs_entry));
        for before in today {
            let mut hosts = &before.hosts() | &after.hosts();
            hosts.retain(|host| takes(before, host));
            let mut comparison = compare_hosts(before, &after, &hosts);
            comparison.findings.retain(|finding| finding.is_worse);
            for route in comparison.hosts().iter().filter_map(|host| before.route_for(host)) {
                takeover.serving_today.insert(route.title());
                let is_offered =
                    |new: &Served| route.certificates.iter().any(|it| it.name == new.name);
                needs_proxy.retain(|new| !is_offered(new));
            }
            takeover.comparison.absorb(comparison);
        }
        takeover.stuck = needs_proxy.iter().map(|certificate| certificate.name.clone()).collect();
        takeover
    }

    /// Whether a wait for this can end before the proxy has moved.
    pub fn can_end(&self, awaited: &Awaited) -> bool {
        match awaited {
            Awaited::Issuance(names) => names.iter().any(|name| !self.stuck.contains(name)),
            Awaited::Time => true,
        }
    }
}
