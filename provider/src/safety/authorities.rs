//! Which CAs a change adds and removes.

use std::collections::BTreeMap;

use super::ChangeKind;
use super::explanation::{Explanation, list};
use crate::kinds::Certificates;
use crate::model::{Canonical, Kind, Path};
use crate::pki::Certificate;
use crate::plan::keys_of_both;

pub fn compare_bundles(
    kind: &Kind,
    old: &Canonical,
    new: &Canonical,
    path: &Path,
    line: &mut Explanation,
) {
    match kind {
        Kind::Block(block) => block.fields.iter().for_each(|field| {
            let name = field.name;
            compare_bundles(&field.kind, old.get(name), new.get(name), &path.key(name), line);
        }),
        Kind::Map(kind) => keys_of_both(old, new).into_iter().for_each(|key| {
            compare_bundles(kind, old.get(key), new.get(key), &path.key(key), line);
        }),
        Kind::List(kind) => (0..old.items().len().max(new.items().len())).for_each(|at| {
            compare_bundles(kind, old.item(at), new.item(at), &path.index(at), line);
        }),
        Kind::Set(_) if !new.has_unknown() => {
            let (old, new) = (described(old), described(new));
            for (kind, verb, these, those) in [
                (ChangeKind::CaAdded, "gains", &new, &old),
                (ChangeKind::CaRemoved, "loses", &old, &new),
            ] {
                let missing = these.iter().filter(|(pem, _)| !those.contains_key(*pem));
                let missing: Vec<_> = missing.map(|(_, description)| description.clone()).collect();
                if !missing.is_empty() {
                    line.add(kind, format!("{path} {verb} {}", list(&missing)));
                }
            }
        }
        _ => {}
    }
}

/// The certificates of a canonical set, each described, by their PEM.
fn described(set: &Canonical) -> BTreeMap<&str, String> {
    let certificates = set.all_meanings::<Certificates>().into_iter().map(|one| one.chain.leaf());
    let describe = |ca: &Certificate| {
        format!("{} (expires {}, SHA-256 {})", ca.title(), ca.expires(), ca.fingerprint)
    };
    certificates.map(|ca| (ca.pem.as_str(), describe(ca))).collect()
}
