//! Certificates that Google issues, and which therefore become usable only some time after they
//! are created.

use super::{Behaviour, Resource};
use crate::google::Name;
use crate::kinds::Reference;
use crate::model::{Canonical, Field, Form, Kind, Path, Spelled, Value, Wire};

/// The blocks that ask for issuance. Each has a `state` output.
const BLOCKS: [&str; 2] = ["managed", "managedIdentity"];
/// A hidden output, which is set while a wait for issuance is unfinished.
const WAITING: &str = "__waiting";
/// A hidden output of a certificate that is not issued yet: the ids of the certificates that it
/// replaces, which serve in the meantime.
const PREDECESSORS: &str = "__replaces";

/// The resource may be a certificate that Google issues. It gets the input `waitForActive`.
#[derive(Clone, Copy)]
pub struct Issuance;

/// How far the issuance of a certificate has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The user uploaded it, so there is nothing to issue.
    Uploaded,
    Provisioning,
    Active,
    /// It will never be issued.
    Failed,
}

impl Behaviour for Issuance {
    fn attach(self, resource: &mut Resource) {
        let about = "Whether `up` waits until a managed certificate is `ACTIVE`. Unset, it waits only \
                     when replacing one that is serving. `false` also stops map entries from \
                     waiting for it. With load-balancer authorization only the entries wait, and \
                     `true` is refused: issuance needs the map entry first.";
        resource.issuance = Some(self);
        resource.add_fields([Field::local(Self::WAIT_FIELD, Kind::Bool, about)]);
    }
}

impl Issuance {
    pub const WAIT_FIELD: &str = "waitForActive";

    /// The stage of a certificate, from its outputs or from the API's object.
    pub fn stage<F: Form>(self, certificate: &Value<F>) -> Stage {
        let Some(path) = self.state_path(certificate) else { return Stage::Uploaded };
        match certificate.at(&path).text() {
            Some("ACTIVE") => Stage::Active,
            Some("FAILED") => Stage::Failed,
            _ => Stage::Provisioning,
        }
    }

    /// The path of the output that holds the state of issuance.
    pub fn state_path<F: Form>(self, certificate: &Value<F>) -> Option<Path> {
        let block = BLOCKS.into_iter().find(|block| !certificate.get(block).is_unset())?;
        Some(Path::of(&[block, "state"]))
    }

    /// Whether Google can issue the certificate before any map entry serves it. That is so unless
    /// it is uploaded, or relies on the load balancer to prove control of its domains.
    pub fn is_issued_unattached<F: Form>(self, certificate: &Value<F>) -> bool {
        let managed = certificate.get("managed");
        let identity = certificate.get("managedIdentity");
        let ways = [managed.get("dnsAuthorizations"), managed.get("issuanceConfig"), identity];
        ways.iter().any(|way| !way.is_unset())
    }

    /// The `waitForActive` input, if it is set.
    pub fn wait_setting(self, inputs: &Canonical) -> Option<bool> {
        inputs.get(Self::WAIT_FIELD).bool()
    }

    /// Whether a write of `inputs` waits for issuance. `by_default` decides if they do not say.
    pub fn must_wait(self, inputs: &Canonical, by_default: bool) -> bool {
        self.is_issued_unattached(inputs) && self.wait_setting(inputs).unwrap_or(by_default)
    }

    /// Whether stored outputs record a wait that did not finish.
    pub fn is_waiting(outputs: &Spelled) -> bool {
        !outputs.get(WAITING).is_null()
    }

    pub fn record_waiting(outputs: &mut Spelled) {
        outputs.set(WAITING, true);
    }

    /// The certificates that stored `outputs` record as serving until this one is issued.
    pub fn predecessors(outputs: &Spelled) -> Vec<Name> {
        outputs.texts_under(&[PREDECESSORS]).into_iter().filter_map(Name::parse).collect()
    }

    /// Records `predecessors` in `outputs`, unless the certificate is ready to take over from them.
    pub fn record_predecessors(self, outputs: &mut Spelled, predecessors: &[Name]) {
        if matches!(self.stage(outputs), Stage::Provisioning | Stage::Failed) {
            let ids = Spelled::from(Vec::from_iter(predecessors.iter().map(Name::to_string)));
            outputs.set(PREDECESSORS, ids.or_null());
        }
    }

    /// Whether a private CA issues the certificate, and not one that browsers trust.
    pub fn is_from_private_ca(self, certificate: &Spelled) -> bool {
        let ways =
            [certificate.get("managed").get("issuanceConfig"), certificate.get("managedIdentity")];
        ways.iter().any(|way| !way.is_unset())
    }

    /// The domains that `inputs` ask Google to issue a certificate for.
    pub fn domains<F: Form>(self, inputs: &Value<F>) -> &Value<F> {
        inputs.get("managed").get("domains")
    }

    /// The DNS authorizations that `inputs` name.
    pub fn authorizations(self, inputs: &Canonical) -> Vec<Name> {
        let references = inputs.get("managed").get("dnsAuthorizations").all_meanings();
        references.into_iter().map(|reference: &Reference| reference.name.clone()).collect()
    }

    /// Each domain whose latest authorization attempt failed, with the reason.
    pub fn failed_authorizations(self, outputs: &Spelled) -> Vec<String> {
        let attempts = outputs.get("managed").get("authorizationAttemptInfos").items().iter();
        attempts
            .filter(|it| it.get("state").text() == Some("FAILED"))
            .map(describe_attempt)
            .collect()
    }

    /// Each domain's state, with the DNS record that it still needs.
    pub fn progress(self, outputs: &Spelled, authorizations: &[Wire]) -> String {
        let managed = outputs.get("managed");
        let mut lines = Vec::new();
        for attempt in managed.get("authorizationAttemptInfos").items() {
            let mut line = describe_attempt(attempt);
            let domain = attempt.get("domain").text().map(|domain| domain.trim_start_matches("*."));
            let authorization =
                authorizations.iter().find(|one| one.get("domain").text() == domain);
            if let Some(one) =
                authorization.filter(|_| attempt.get("state").text() != Some("AUTHORIZED"))
            {
                let record = ["name", "type", "data"]
                    .map(|key| one.texts_under(&["dnsResourceRecord", key]));
                line += &format!(" and expects the DNS record `{}`", record.concat().join(" "));
            }
            lines.push(line);
        }
        if lines.is_empty() {
            let domains = managed.texts_under(&["domains"]);
            lines.extend(domains.iter().map(|name| format!("{name} has no attempt yet")));
        }
        let issues = managed.get("provisioningIssues").items().iter();
        for issue in issues.chain([outputs.get("managedIdentity").get("provisioningIssue")]) {
            let details = join(issue, &["details"], "");
            let is_new = !lines.iter().any(|line| line.contains(&details));
            lines.push(join(
                issue,
                if is_new { &["reason", "details"] } else { &["reason"] },
                ": ",
            ));
        }
        lines.retain(|line| !line.is_empty());
        lines.join("; ")
    }
}

fn describe_attempt(attempt: &Spelled) -> String {
    let (state, reason) = (
        join(attempt, &["domain", "state"], " is "),
        join(attempt, &["failureReason", "details"], ": "),
    );
    if reason.is_empty() { state } else { format!("{state} ({reason})") }
}

/// The texts of those `keys` that `object` has, without a final full stop.
fn join(object: &Spelled, keys: &[&str], separator: &str) -> String {
    let texts = keys.iter().filter_map(|key| object.get(key).text());
    texts.collect::<Vec<_>>().join(separator).trim_end_matches('.').to_owned()
}
