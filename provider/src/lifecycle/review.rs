//! Tells the user what a plan does and why, or refuses it.

use time::OffsetDateTime;

use super::Failure;
use super::object::Object;
use super::users::users_of;
use crate::call::Level;
use crate::google::Name;
use crate::plan::Plan;
use crate::safety::{Explainer, Served};

pub async fn review(object: &Object<'_>, plan: &Plan) -> Result<(), Failure> {
    let Object { provider, call, resource, .. } = object;
    for warning in &plan.warnings {
        call.warn(warning).await;
    }
    if !plan.problems.is_empty() {
        return Err(Failure::all(&plan.problems));
    }
    if plan.changes.is_empty() {
        return Ok(());
    }
    let explainer = Explainer { resource, plan, now: OffsetDateTime::now_utc() };
    let served = if explainer.loses_coverage() { served_hosts(object).await? } else { Vec::new() };
    let mut refusals = Vec::new();
    for explanation in explainer.explain(&served) {
        let refused = explanation.kinds.iter().filter(|kind| provider.policy.refuse.contains(kind));
        let refused: Vec<_> = refused.map(|kind| kind.name()).collect();
        if refused.is_empty() {
            let is_harmful = explanation.kinds.iter().any(|kind| kind.is_harmful());
            let level = if is_harmful { Level::Warning } else { Level::Info };
            call.report(level, &explanation.to_string()).await;
        } else {
            refusals.push(format!(
                "{explanation}. This is refused. If it is intended, set gcpcerts:refuse to a list \
                 without {}",
                refused.join(" and ")
            ));
        }
    }
    if refusals.is_empty() { Ok(()) } else { Err(Failure::all(&refusals)) }
}

/// The host names that map entries serve with a certificate.
async fn served_hosts(certificate: &Object<'_>) -> Result<Vec<Served>, Failure> {
    let Object { provider, call, .. } = certificate;
    let mut served = Vec::new();
    for entry in users_of(certificate).await? {
        let Some(name) = Name::parse(&entry).filter(|name| name.parent.is_some()) else { continue };
        let found = provider.memory.listings.read(certificate.api(), call, &name).await;
        let found =
            found.map_err(|error| certificate.cannot("tell which names are served with", error))?;
        let hostname = found.and_then(|found| found.get("hostname").text().map(str::to_owned));
        served.extend(hostname.map(|hostname| Served { hostname, entry }));
    }
    Ok(served)
}
