//! Reviews the create, rotation or replacement of a certificate.

use super::issuance::replaced_certificates;
use super::key_pair::{self, BLOCK, CHAIN, Halves, chain_version};
use super::keys::Keys;
use super::secret_halves::{IfDenied, SecretHalves};
use super::takeover;
use super::wanted::as_wanted;
use crate::behaviours::hidden::{FORMER_OBJECTS, FormerObject};
use crate::call::Level;
use crate::lifecycle::{Failure, Moment, Object, Predecessor, Step, Verdict, Write};
use crate::model::Spelled;
use crate::site::findings::{ChangeKind, Finding};
use crate::site::guard::{
    Guard, GuardedWrite, LiveReader, PlannedCertificate, ReadError, Review, listed_name,
};
use crate::site::serving::{Entry, Picture, Served};
use crate::site::verdict::{Awaited, CertificateChange, Comparison, Wait, compare};

const MAY_BE_A_REPLACEMENT: &str = "the chain is not known until `up`. If its names differ from \
    the live certificate's, this update becomes a replacement";

/// A write that gives clients another certificate.
struct CertificateWrite<'a> {
    guard: &'a Guard,
    write: &'a Write<'a>,
    /// The certificate as it will be.
    new: Served,
    /// The version in Secret Manager that its key was read from.
    key_origin: Option<String>,
}

pub async fn guard(guard: &Guard, write: &Write<'_>, keys: &Keys) -> Result<Verdict, Failure> {
    let Write { object, moment, step, inputs, wanted } = *write;
    let Object { provider, call, name, .. } = object;
    let replaces = match step {
        Step::Create { replaces } => replaces.map(replaced_certificates).unwrap_or_default(),
        Step::Update { plan, .. } if plan.touches(BLOCK) => Vec::new(),
        Step::Update { .. } | Step::Delete { .. } => return guard.explain(write).await,
    };
    let secrets = SecretHalves { provider, call, keys };
    let if_denied = if moment == Moment::Preview { IfDenied::Warn } else { IfDenied::Fail };
    let key_origin = secrets.verify_key(if_denied, wanted, inputs).await.map_err(Failure::new)?;

    let new = as_wanted(&guard.reader(object, moment), wanted);
    let is_new = matches!(step, Step::Create { .. });
    if moment == Moment::Preview {
        let planned =
            PlannedCertificate { name: name.clone(), served: new.clone(), is_new, replaces };
        guard.program.note_planned(planned);
    } else if is_new {
        guard.program.note_creating(name.clone());
    }
    let Some(new) = new else {
        if !is_new {
            let note = format!("{}: {MAY_BE_A_REPLACEMENT}", key_pair::path(&CHAIN, inputs));
            call.report(Level::Info, &note).await;
        }
        return guard.explain(write).await;
    };
    guard.decide(write, &CertificateWrite { guard, write, new, key_origin }).await
}

#[async_trait::async_trait]
impl GuardedWrite for CertificateWrite<'_> {
    fn looks_for(&self) -> &'static [ChangeKind] {
        &ChangeKind::HARMFUL
    }

    async fn review(&self, reader: &LiveReader<'_>, review: &mut Review) -> Result<(), ReadError> {
        // The new certificate's start may have come since the last look.
        let new = self.new.clone().at(reader.now);
        Self { new, key_origin: self.key_origin.clone(), ..*self }.review_step(reader, review).await
    }
}

impl CertificateWrite<'_> {
    async fn review_step(
        &self,
        reader: &LiveReader<'_>,
        review: &mut Review,
    ) -> Result<(), ReadError> {
        match self.write.step {
            Step::Create { replaces: Some(old) } => {
                let replaced = self.review_replacement(reader, old, review).await?;
                self.review_namesakes(reader, &replaced, review).await
            }
            Step::Update { plan, old_inputs, .. } => {
                let old = as_wanted(reader, &plan.current);
                self.explain(reader, old.as_ref(), old_inputs, review);
                // A live chain that we cannot read is serving all the same.
                let name = &self.new.name;
                let old = match old {
                    Some(old) => old,
                    None => reader
                        .certificate(name)
                        .await?
                        .ok_or(ReadError::Missing(name.clone().into()))?,
                };
                self.add_to(review, compare(&Picture::direct(&old), &Picture::direct(&self.new)));
                self.review_entries(reader, &old, review).await
            }
            Step::Create { replaces: None } | Step::Delete { .. } => {
                self.explain(reader, None, &Spelled::Null, review);
                self.review_namesakes(reader, &[], review).await
            }
        }
    }

    /// A new certificate may be meant for a proxy that serves another than those that it `replaces`.
    async fn review_namesakes(
        &self,
        reader: &LiveReader<'_>,
        replaces: &[Served],
        review: &mut Review,
    ) -> Result<(), ReadError> {
        let takeover =
            takeover::of_namesakes(reader, &self.new, self.write.wanted, replaces).await?;
        let mut comparison = review.hold_for(takeover, takeover::ASSUMPTION, &self.guard.program);
        // Its own issuance is waited for after the create, so only a preview has a wait to report.
        if reader.moment == Moment::Write {
            comparison.waits.retain(|wait| wait.awaited == Awaited::Time);
        }
        self.add_to(review, comparison);
        Ok(())
    }

    /// Entries that move to the new certificate are judged when they are written. We never see the
    /// write of a proxy that holds the old one directly, so that is judged here. Returns the live
    /// certificates that are replaced.
    async fn review_replacement(
        &self,
        reader: &LiveReader<'_>,
        replaced: &Predecessor,
        review: &mut Review,
    ) -> Result<Vec<Served>, ReadError> {
        let live = live_predecessors(reader, replaced).await;
        let own =
            live.as_deref().ok().and_then(|live| live.iter().find(|old| old.name == replaced.name));
        let old = own.cloned().or_else(|| as_stored(reader, replaced));
        self.explain(reader, old.as_ref(), &Spelled::Null, review);

        let live = live?;
        for old in live.iter().filter(|old| old.may_be_held_directly()) {
            let mut comparison = compare(&Picture::direct(old), &Picture::direct(&self.new));
            let remedy = "A proxy holds the old certificate directly. With load-balancer \
                          authorization, Google issues the new certificate only once a proxy \
                          serves it. Set managed.dnsAuthorizations, so that Google can issue \
                          the new certificate beforehand";
            let cannot_end = |wait: &Wait| {
                self.new.needs_entry
                    && wait.awaited != Awaited::Time
                    && !self.guard.program.declines(wait, &review.refusals)
            };
            comparison.fail_waits(cannot_end, remedy);
            // Its own issuance is waited for after the create.
            comparison.waits.retain(|wait| wait.awaited == Awaited::Time);
            self.add_to(review, comparison);
        }
        Ok(live)
    }

    /// A rotation keeps the names, so only an entry with several certificates can be harmed:
    /// Google may then choose another of them.
    async fn review_entries(
        &self,
        reader: &LiveReader<'_>,
        old: &Served,
        review: &mut Review,
    ) -> Result<(), ReadError> {
        if !old.fits_entries {
            return Ok(());
        }
        let has_it_and_others = |entry: &_| {
            Entry::has_several_certificates(entry)
                && Entry::certificates_of(&old.name.project, entry).contains(&old.name)
        };
        for map in reader.maps().await?.iter().filter(|map| map.is_attached) {
            for entry in reader.listed_entries(&map.name, has_it_and_others).await? {
                let before = reader.surroundings(&map.name, &entry.host, Some(&entry)).await?;
                let before = before.with_renewal(old);
                self.add_to(review, compare(&before, &before.clone().with_renewal(&self.new)));
            }
        }
        Ok(())
    }

    /// Adds a finding for each host that would stop working. Skips a host that a fault in the chain
    /// of the new certificate already explains.
    fn add_to(&self, review: &mut Review, mut comparison: Comparison) {
        let says = |own: &Finding, finding: &Finding| {
            own.is_worse
                && own.kind == finding.kind
                && finding.cause.is_fault_of(&self.new.name.id, &own.cause)
                && own.affects_hosts_of(finding)
        };
        let is_said =
            |finding: &Finding| review.explanation.findings.iter().any(|own| says(own, finding));
        comparison.findings.retain(|finding| finding.is_worse && !is_said(finding));
        review.add(comparison);
    }

    /// Describes the change from `old`, and adds the new certificate's own faults.
    fn explain(
        &self,
        reader: &LiveReader<'_>,
        old: Option<&Served>,
        old_inputs: &Spelled,
        review: &mut Review,
    ) {
        let (inputs, secrecy) = (self.write.inputs, &reader.object.call.secrecy);
        let field = &key_pair::path(&CHAIN, inputs).to_string();
        let audience = reader.object.call.audience;
        CertificateChange { field, old, new: &self.new, now: reader.now, audience }
            .explain(&mut review.explanation);
        let chain_origin =
            chain_version::chain_origin(inputs, secrecy).map(
                |new| match chain_version::chain_origin(old_inputs, secrecy) {
                    Some(old) if old != new => format!("{old} -> {new}"),
                    _ => new,
                },
            );
        for (label, origin) in [("from", chain_origin), ("key from", self.key_origin.clone())] {
            origin.into_iter().for_each(|origin| review.explanation.add_detail(label, origin));
        }
    }
}

/// The certificate `replaced` and the resource's earlier ones, as far as they are live. A proxy still
/// holds an earlier one if its replacement was never finished.
async fn live_predecessors(
    reader: &LiveReader<'_>,
    replaced: &Predecessor,
) -> Result<Vec<Served>, ReadError> {
    let (mut live, names) = (Vec::new(), replaced_certificates(replaced));
    for name in &names {
        live.extend(reader.certificate(name).await?);
    }
    let earlier = FORMER_OBJECTS.get(&replaced.outputs);
    for found in reader.certificates_beside(&reader.object.name).await?.iter() {
        let name = listed_name(&reader.object.name, found)?;
        let is_it = |former: &FormerObject| {
            let created = former.create_time.as_deref();
            former.name.may_be(&name)
                && created.is_none_or(|it| found.get("createTime").text() == Some(it))
        };
        if earlier.iter().any(is_it) && !names.iter().any(|it| it.may_be(&name)) {
            live.push(reader.served(&name, found));
        }
    }
    Ok(live)
}

/// The replaced certificate as state has it, for when it is gone or cannot be read.
fn as_stored(reader: &LiveReader<'_>, replaced: &Predecessor) -> Option<Served> {
    let Predecessor { name, outputs, .. } = replaced;
    // Google renews a managed certificate, so a stored copy of its chain says nothing.
    let chain = Halves::of(outputs).chain();
    (!outputs.is_null())
        .then(|| Served::new(name.clone(), outputs, chain, reader.roots(), reader.now))
}
