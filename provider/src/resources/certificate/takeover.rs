//! Compares a new certificate with those that a proxy may hold directly, and may swap for it.

use crate::behaviours::naming;
use crate::model::Canonical;
use crate::site::guard::{LiveReader, ReadError, listed_name};
use crate::site::serving::{Served, scope_of};
use crate::site::verdict::Takeover;

/// Why a new certificate is held up. It continues "The provider assumes that".
pub const ASSUMPTION: &str =
    "a proxy holds that certificate directly, and is about to take this one";

/// What clients would lose if their proxy took the `new` certificate, which has these `inputs`.
/// Those that it `replaces` for certain are judged elsewhere, and are left out.
///
/// When the engine forces a replacement, the provider may not learn what is replaced, and state does
/// not record it. So the proxy may hold any certificate of the same location and scope that has one
/// of the same names. If its id was generated from this resource's logical name, it may be an earlier
/// copy of this resource, and the new certificate must take over all of its names.
pub async fn of_namesakes(
    reader: &LiveReader<'_>,
    new: &Served,
    inputs: &Canonical,
    replaces: &[Served],
) -> Result<Takeover, ReadError> {
    let (mut namesakes, scope) = (Vec::new(), scope_of(inputs));
    for other in reader.certificates_beside(&new.name).await?.iter() {
        let mut copies = [new].into_iter().chain(replaces);
        if new.may_replace(scope, other) && copies.clone().any(|it| it.shares_a_name_with(other)) {
            let name = listed_name(&new.name, other)?;
            if copies.all(|copy| copy.name != name) {
                namesakes.push(reader.served(&name, other));
            }
        }
    }
    let logical_name = &reader.object.call.logical_name;
    let may_be_own = |old: &Served| naming::is_generated_from(&old.name.id, logical_name);
    Ok(Takeover::by_certificate(&namesakes, new, may_be_own))
}
