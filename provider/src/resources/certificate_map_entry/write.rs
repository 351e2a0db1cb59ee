//! Reviews the create of an entry, and a change of its certificates.

use crate::google::Name;
use crate::lifecycle::{Step, Write};
use crate::model::Spelled;
use crate::site::findings::{ChangeKind, list};
use crate::site::guard::{
    GuardedWrite, LiveReader, PlannedCertificate, Program, ReadError, Review,
};
use crate::site::serving::{Entry, Host, Picture, Route, Served};
use crate::site::verdict::{Handover, Takeover, compare, plan_handover};

const ADD_THE_NAME: &str = "Add the host to the certificate's names, or give the entry a \
    certificate that covers the host. If the program has such a certificate, put its `id` \
    output in this entry";
const SKIP_THE_PREVIEW: &str =
    "If another provider makes the entry's new certificate, run `pulumi up --skip-preview`";
const ONE_OF_SEVERAL: &str = "A preview cannot tell which of the run's new certificates the entry \
    gets, and each would be refused. If the entry gets another than the one above, `pulumi up \
    --skip-preview` shows its fault, and still judges every write";

pub struct EntryWrite<'a>(pub &'a Write<'a>);

/// The entry that is being written, and its map before the write.
struct EntryContext<'a> {
    reader: &'a LiveReader<'a>,
    write: &'a Write<'a>,
    /// The entry as it is now. It has no certificates if the write creates it.
    entry: Entry,
    /// `None` if no proxy uses the map.
    before: Option<Picture>,
}

/// The certificates that the entry will have.
#[derive(Clone)]
enum NewCertificates {
    All(Vec<Served>),
    /// Only in a preview: the entry has further certificates, which are not known until `up`.
    Partial(Vec<Served>),
}

#[async_trait::async_trait]
impl GuardedWrite for EntryWrite<'_> {
    fn looks_for(&self) -> &'static [ChangeKind] {
        &ChangeKind::HARMFUL
    }

    async fn review(&self, reader: &LiveReader<'_>, review: &mut Review) -> Result<(), ReadError> {
        let Write { object, wanted, .. } = *self.0;
        // Only a preview can lack the host.
        let Some(host) = Entry::host_of(wanted) else { return Ok(()) };
        review.explanation.subject = host.to_string();
        let old_host = self.0.plan().and_then(|plan| Entry::host_of(&plan.current));
        if let Some(old) = old_host.filter(|old| *old != host) {
            review
                .explanation
                .add_detail("removes", format!("{old} is no longer served by this entry"));
        }
        let mut certificates = NewCertificates::All(Vec::new());
        for name in Entry::certificates_of(&object.name.project, wanted) {
            certificates = certificates.with(reader.planned_certificate(&name).await?);
        }
        let context = EntryContext::read(reader, self.0, host).await?;
        match wanted.get(Entry::CERTIFICATES).has_unknown() {
            true => context.review_unknown_id(certificates, review).await,
            false => context.review(certificates, review).await,
        }
    }
}

impl NewCertificates {
    /// These and one more, which is `None` if it is not known.
    fn with(self, another: Option<Served>) -> Self {
        match (self, another) {
            (Self::All(known), Some(another)) => Self::All([known, vec![another]].concat()),
            (Self::All(known) | Self::Partial(known), another) => {
                Self::Partial(known.into_iter().chain(another).collect())
            }
        }
    }
}

impl<'a> EntryContext<'a> {
    async fn read(
        reader: &'a LiveReader<'a>,
        write: &'a Write<'a>,
        host: Host,
    ) -> Result<Self, ReadError> {
        let name = write.object.name.clone();
        let certificates = match write.step {
            Step::Update { plan, .. } => Entry::certificates_of(&name.project, &plan.current),
            Step::Create { .. } | Step::Delete { .. } => Vec::new(),
        };
        let entry = Entry { name, host, certificates, is_pending: false, created: None };
        let mut before = None;
        if let Some(map) = entry.name.parent_name()
            && reader.is_attached(&map).await?
        {
            let live = Some(&entry).filter(|entry| !entry.certificates.is_empty());
            before = Some(reader.surroundings(&map, &entry.host, live).await?);
        }
        Ok(Self { reader, write, entry, before })
    }

    /// Reviews the entry with these `certificates`.
    async fn review(
        &self,
        certificates: NewCertificates,
        review: &mut Review,
    ) -> Result<(), ReadError> {
        let (NewCertificates::All(known) | NewCertificates::Partial(known)) = &certificates;
        let (new, current) = (self.entry.route(known.clone()), &self.entry.certificates);
        if let Some(host) = new.host.name() {
            let added = new.certificates.iter().filter(|new| !current.contains(&new.name));
            let lacking = added.filter(|new| !new.covers(host));
            review.explanation.add_findings(lacking.map(|new| new.lacking(host, ADD_THE_NAME)));
        }
        match (&certificates, &self.before) {
            (NewCertificates::Partial(_), _) => {}
            (NewCertificates::All(_), Some(before)) => {
                review.add(compare(before, &before.clone().with(new.clone())));
                self.plan_handover(before, &new, review);
            }
            (NewCertificates::All(_), None) => self.review_takeover(&new, review).await?,
        }
        if review.explanation.findings.iter().any(|finding| finding.is_worse) {
            let ids = |names: Vec<&Name>| list(&Vec::from_iter(names.iter().map(|name| &name.id)));
            let new = ids(new.certificates.iter().map(|new| &new.name).collect());
            let old = if current.is_empty() { new.clone() } else { ids(current.iter().collect()) };
            review.explanation.add_comparison("serves", old, new);
        }
        Ok(())
    }

    /// Reviews the `new` route as if a proxy were about to move to its map.
    async fn review_takeover(&self, new: &Route, review: &mut Review) -> Result<(), ReadError> {
        // A preview that does not know the map has only guessed the entry's project.
        let is_guess = self.write.wanted.get("project").is_unknown();
        if is_guess && !self.program().has_only_maps_of(&new.name.project) {
            return Ok(());
        }
        let today = self.reader.serving_today(new).await?;
        let mut takeover = Takeover::by_entry(&today, new, &[]);
        if !new.host.is_exact() && !takeover.comparison.hosts().is_empty() {
            let neighbours = self.reader.hosts_in(new.name.parent_name().as_ref()).await?;
            takeover = Takeover::by_entry(&today, new, &neighbours);
        }
        let assumption = "this entry's map, which no proxy uses yet, is about to take over";
        let comparison = review.hold_for(takeover, assumption, self.program());
        review.add(comparison);
        Ok(())
    }

    /// A preview does not know the id of a certificate that is still to be created. It may be any
    /// that the run creates for the host, or in place of a certificate that the entry has now. The
    /// entry is refused only if it would be with each of those, and with several of them together.
    async fn review_unknown_id(
        &self,
        known: NewCertificates,
        review: &mut Review,
    ) -> Result<(), ReadError> {
        let current = &self.entry.certificates;
        let replaces_own = |planned: &PlannedCertificate| {
            planned.replaces.iter().any(|old| current.iter().any(|own| own.may_be(old)))
        };
        let hosts_before = self.before.as_ref().map(Picture::hosts);
        let could_serve = |served: &Served| match (self.entry.host.name(), &hosts_before) {
            (Some(host), _) => served.covers(host),
            (None, Some(hosts)) => hosts.iter().any(|host| served.covers(host)),
            (None, None) => served.fits_entries,
        };
        let mut candidates = self.program().planned(|planned| {
            planned.is_new
                && (replaces_own(planned) || planned.served.as_ref().is_none_or(could_serve))
        });
        candidates.sort_by_key(|planned| !replaces_own(planned));
        let own = candidates.iter().filter(|planned| replaces_own(planned)).count();
        // A certificate whose names are not known could serve the host, and cannot be judged.
        let candidates: Option<Vec<_>> =
            candidates.iter().map(|planned| planned.served.as_ref()).collect();
        let candidates = candidates.unwrap_or_default();
        // An RSA and an ECDSA certificate may be replaced together, or may both be new.
        let replacements = candidates.get(..own).filter(|all| all.len() > 1);
        let together = Some(candidates.as_slice()).filter(|all| all.len() > own.max(1));

        let mut refusal = None;
        for new in replacements.into_iter().chain(candidates.chunks(1)).chain(together) {
            let add = |known: NewCertificates, new: &&Served| known.with(Some((*new).clone()));
            let mut guess = review.clone();
            self.review(new.iter().fold(known.clone(), add), &mut guess).await?;
            if !guess.is_refused() {
                *review = guess;
                return Ok(());
            }
            refusal.get_or_insert(guess);
        }
        let Some(refusal) = refusal else { return self.review(known.with(None), review).await };
        *review = refusal;
        review.explanation.note =
            Some(if candidates.len() > 1 { ONE_OF_SEVERAL } else { SKIP_THE_PREVIEW });
        Ok(())
    }

    /// Sees to it that the waits in `review` can end.
    fn plan_handover(&self, before: &Picture, new: &Route, review: &mut Review) {
        let mut waits = review.waits.iter();
        let Some(wait) = waits.find(|wait| !self.program().declines(wait, &review.refusals)) else {
            return;
        };
        match plan_handover(before, new, wait) {
            Handover::Wait => {}
            Handover::KeepOld(old) => {
                let all = new.certificates.iter().map(|new| &new.name).chain(&old);
                let mut interim = self.write.inputs.clone();
                interim.set(
                    Entry::CERTIFICATES,
                    Spelled::from(Vec::from_iter(all.map(Name::to_string))),
                );
                review.interim = Some(interim);
            }
            Handover::Impossible(finding) => {
                review.waits.clear();
                review.explanation.add_findings([finding]);
            }
        }
    }

    fn program(&self) -> &Program {
        self.reader.program()
    }
}
