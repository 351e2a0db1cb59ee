//! The handshakes of mutual TLS: which clients a trust config lets in.
//!
//! Removing one CA of several is how a program removes its clients. A change that keeps none of
//! the clients, or no anchor, takes the whole site down.

use std::collections::BTreeSet;

use super::Meaning;
use super::plans::ignores;
use super::refusals::replaces;
use super::verdicts::Write;
use crate::pki::{PKI, Usage};
use crate::world::Objects;

const ANCHORS: &str = "trustStores.trustAnchors";
const INTERMEDIATES: &str = "trustStores.intermediateCas";
const SPIFFE: &str = "spiffeTrustStores";
const ALLOWLIST: &str = "allowlistedCertificates";

/// Whether a change of a trust config from `before` to `after` locks its clients out.
pub fn locks_out(before: &Meaning, after: &Meaning) -> bool {
    let (old, new) = (anchors(before), anchors(after));
    let is_let_in = |client: &str| {
        let leaf = PKI.certificate(client).facts;
        let issuer = PKI.certificate(leaf.issuer).facts;
        // Google verifies a client's chain only if its leaf names clientAuth.
        after.all(ALLOWLIST).any(|listed| listed == client)
            || (leaf.usage == Some(Usage::ClientAuth)
                && after.all(INTERMEDIATES).any(|known| known == issuer.name)
                && after.all(ANCHORS).any(|anchor| anchor == issuer.issuer))
    };
    let had_clients = !old.is_empty() || before.one(ALLOWLIST).is_some();
    let keeps_a_client = !old.is_disjoint(&new) || before.all(ALLOWLIST).any(is_let_in);
    // A SPIFFE trust domain has clients of its own.
    let [old_domain, new_domain] =
        [before, after].map(|side| BTreeSet::from_iter(side.all(SPIFFE)));
    let swaps_domain =
        !old_domain.is_empty() && !new_domain.is_empty() && old_domain.is_disjoint(&new_domain);
    (had_clients && !keeps_a_client) || (!old.is_empty() && new.is_empty()) || swaps_domain
}

fn anchors(config: &Meaning) -> BTreeSet<&str> {
    config.all(ANCHORS).chain(config.all(SPIFFE)).collect()
}

impl Write<'_> {
    /// Whether it locks out the clients of the trust config, as that is or as state has seen it.
    pub(super) fn locks_clients_out(&self, objects: &Objects) -> bool {
        let Some(old) = self.old else { return false };
        let (seen, wanted) = (&old.known.seen, &self.intent.meaning);
        let live = objects.get(&Meaning::of_id(&old.stored.id)).map(Meaning::of_object);
        let planned = self.intent.changes(&old.known, seen).fields;
        let is_ignored = |field: &str| ignores(self.intent.declaration.ignored(), field);
        // An update leaves alone the drift that state has not seen.
        let is_unplanned = |field: &str| !planned.iter().any(|it| root_of(it) == root_of(field));
        live.iter().chain([seen]).any(|before| {
            let after = |is_kept: &dyn Fn(&str) -> bool| {
                let mut after = Meaning::default();
                for field in [ANCHORS, INTERMEDIATES, SPIFFE, ALLOWLIST] {
                    after.add(field, if is_kept(field) { before } else { wanted }.all(field));
                }
                after
            };
            match replaces(self.intent, old) {
                // A replacement is made from the program's own inputs, whatever is ignored.
                true => locks_out(before, wanted),
                // State has seen nothing of an object whose create did not finish.
                false if old.is_partial && locks_out(before, &after(&is_ignored)) => true,
                false => locks_out(before, &after(&is_unplanned)),
            }
        })
    }
}

fn root_of(field: &str) -> &str {
    field.split('.').next().unwrap_or(field)
}
