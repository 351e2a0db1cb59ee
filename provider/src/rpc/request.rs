//! Reads the parts of requests that are not property bags.

use gcpcerts_proto::pulumirpc::CheckRequest;
use gcpcerts_proto::pulumirpc::check_request::autonaming_options::Mode;
use tonic::Status;

use crate::model::{Lookup, Resource};
use crate::plan::{Autonaming, Naming};
use crate::resources;

/// The resource that a URN's type names. Older engines send the type nowhere else.
pub fn resource(urn: &str) -> Result<&'static Resource, Status> {
    let types = urn.split("::").nth(2).unwrap_or_default();
    let token = types.rsplit('$').next().unwrap_or_default();
    let is_it =
        |resource: &&Resource| resource.token() == token || resource.former_token() == token;
    resources::all().into_iter().find(is_it).ok_or_else(|| unknown("resource", token))
}

pub fn lookup(token: &str) -> Result<&'static Lookup, Status> {
    let name = token.strip_prefix("gcpcerts:index:");
    let found = resources::LOOKUPS.iter().find(|lookup| Some(lookup.name) == name);
    found.ok_or_else(|| unknown("function", token))
}

pub fn naming(request: &CheckRequest) -> Naming {
    let autonaming =
        request.autonaming.as_ref().map_or(Autonaming::Default, |options| match options.mode() {
            Mode::Disable => Autonaming::Disabled,
            _ if options.proposed_name.is_empty() => Autonaming::Default,
            Mode::Propose => Autonaming::Proposed(options.proposed_name.clone()),
            Mode::Enforce => Autonaming::Enforced(options.proposed_name.clone()),
        });
    let mut seed = request.random_seed.clone();
    seed.extend(fastrand::u32(..).to_be_bytes());
    let logical_name = request.urn.splitn(4, "::").nth(3).unwrap_or_default().to_owned();
    Naming { logical_name, seed, autonaming }
}

fn unknown(what: &str, token: &str) -> Status {
    Status::invalid_argument(format!(
        "gcpcerts {} has no {what} {token}. Install the plugin of the SDK's version",
        env!("CARGO_PKG_VERSION")
    ))
}
