//! Advice for a rotation that the API refuses.

use std::collections::BTreeSet;

use super::Failure;
use super::object::Object;
use crate::google::{Code, Error};
use crate::kinds::Certificates;
use crate::model::Canonical;
use crate::plan::Plan;

const KEEP_THE_NAMES: &str = "The new certificate has other DNS names than the live one, and \
    Google's documentation says to keep them the same in a rotation. To change them, give the \
    resource another `name`, which replaces the certificate";

/// The failure of an update whose write of `plan` got `error`.
///
/// Whether Google enforces its advice on names is unknown, so such a rotation is tried, and the
/// advice is passed on only after a 400.
pub fn cannot_update(object: &Object<'_>, plan: &Plan, error: &Error) -> Failure {
    let changes_names = object.resource.key_pair.as_ref().is_some_and(|pair| {
        leaf_names(plan.current.get(pair.block)) != leaf_names(plan.wanted.get(pair.block))
    });
    match error.code {
        Code::InvalidArgument | Code::FailedPrecondition if changes_names => {
            object.cannot("update", format!("{error}\n{KEEP_THE_NAMES}"))
        }
        _ => object.cannot("update", error),
    }
}

fn leaf_names(pair: &Canonical) -> BTreeSet<String> {
    let chains = pair.all_meanings::<Certificates>().into_iter();
    chains.flat_map(|it| it.chain.leaf().listed_names()).map(|name| name.to_lowercase()).collect()
}
