//! Convergence: once faults stop, one `up` gives the program what it asks for.
//!
//! A refresh comes first only if there may be drift that `up` would not see. The provider may
//! still refuse the program, if the oracle can confirm its reason. The user then takes the remedy.

use super::{Command, Conditions, Life};
use crate::engine::Failure;
use crate::oracle::{Remedy, Rule};
use crate::program::{Choice, Policy, Slot};
use crate::world::Source;

/// More than any program has things to mend.
const MOST_REMEDIES: usize = 30;

impl Life {
    pub(super) async fn settle(&mut self, conditions: &Conditions) {
        self.cloud.release();
        self.handshakes.look();
        self.cloud.drop_outside_references();
        let journal = self.journal.clone();
        let require = |holds, detail: String| journal.require(holds, Rule::UpConverges, || detail);
        if self.needs_refresh {
            journal.note(|| "  refresh".into());
            let failures = self.run(Command::Refresh, conditions).await.failures;
            require(failures.is_empty(), format!("the refresh fails: {failures:?}"));
        }
        // A FAILED certificate is replaced only by the `up` after the one that lifts its protection.
        let mut needs_second_up =
            self.state.current.values().any(|resource| {
                resource.known.seen_failed && resource.known.policy == Policy::Prevent
            });
        for remedies in 0.. {
            journal.note(|| "  up".into());
            let failures = self.run(Command::Up, conditions).await.failures;
            let has_remedies = failures.iter().all(|failure| failure.remedy.is_some());
            require(has_remedies && remedies < MOST_REMEDIES, format!("up fails: {failures:?}"));
            let is_done = failures.is_empty() && !std::mem::take(&mut needs_second_up);
            if is_done || journal.record().violation.is_some() {
                break;
            }
            for failure in failures {
                self.apply_remedy(failure).await;
            }
        }

        // The user takes back what they allowed on the way, which must be no change.
        for slot in Slot::ALL {
            self.program.edit(slot).advised.0.clear();
        }
        journal.note(|| "  preview".into());
        let preview = self.run(Command::Preview, &Conditions::default()).await;
        let (changes, failures) = (preview.changes, preview.failures);
        let is_clean = changes.is_empty() && failures.is_empty();
        require(is_clean, format!("the preview after up shows {changes:?} {failures:?}"));
        // That preview was judged by what state has seen, so state must have seen what is live.
        for resource in self.state.all() {
            let live = self.cloud.live(&resource.stored.id).map(|live| live.meaning);
            let seen = &resource.known.seen;
            journal.require(live.as_ref() == Some(seen), Rule::UpConverges, || {
                format!("after up, state has seen {seen:?}, and the object is {live:?}")
            });
        }
        journal.count(if self.needs_refresh { "settled after a refresh" } else { "settled by up" });
        (self.has_failed_write, self.needs_refresh) = (false, false);
    }

    async fn apply_remedy(&mut self, Failure { slot, remedy, .. }: Failure) {
        self.journal.note(|| format!("  the user takes {remedy:?} for {slot:?}"));
        match remedy {
            Some(Remedy::ImportOrRename)
                if !self.state.current.contains_key(&slot) && self.import(slot).await => {}
            Some(Remedy::ImportOrRename | Remedy::Rename) => {
                self.names_used += 1;
                self.program.edit(slot).choices.insert(Choice::Name, self.names_used);
            }
            Some(Remedy::Import(id)) => {
                self.run(Command::Import(slot, id), &Conditions::default()).await;
            }
            Some(Remedy::Revert) => self.program.clone_from(&self.deployed),
            Some(Remedy::Withdraw) => {
                self.program.wanted.remove(&slot);
                for user in Slot::SERVED {
                    let user = self.program.edit(user);
                    if user.references().iter().any(|(_, to)| *to == slot) {
                        user.choices.retain(|it, _| !matches!(it, Choice::Source | Choice::Ignore));
                    }
                }
            }
            Some(Remedy::StopIgnoring) => {
                _ = self.program.edit(slot).choices.remove(&Choice::Ignore);
            }
            Some(Remedy::CoverHostnames) => {
                for slot in Slot::SERVED {
                    self.program.edit(slot).cover_every_host();
                }
            }
            Some(Remedy::Allow(advised)) => self.program.edit(slot).advised.0.extend(advised.0),
            // This stands for an `up` that changes the policy and nothing else. A replaced copy
            // must follow its successor, if it has one.
            Some(Remedy::PermitDelete) => {
                self.program.edit(slot).choices.remove(&Choice::Policy);
                let state = &mut self.state;
                let is_declared = self.program.slots().contains(&slot);
                let superseded = state.superseded.iter_mut().filter(|_| !is_declared);
                let copies = state.current.values_mut().chain(superseded);
                for resource in copies.filter(|it| it.slot == slot) {
                    resource.stored.inputs["deletionPolicy"] = "DELETE".into();
                    resource.known.policy = Policy::Delete;
                }
            }
            Some(Remedy::AllowDelete { id, advised }) => {
                for (holder, allow) in advised {
                    match holder {
                        Some(holder) => self.program.edit(holder).advised.0.extend(allow.0),
                        None => self.state.store_allow(&id, allow),
                    }
                }
            }
            Some(Remedy::MoveProxy { from, to }) => {
                // A proxy that the program declares would go back at the next `up`.
                self.program.has_proxy = false;
                // An earlier remedy of the same run may have moved it already.
                let earlier = self.cloud.objects();
                if earlier.get(&from).is_some_and(|map| map.get("gclbTargets").is_some()) {
                    let proxy = Slot::of_id(&from).map(Slot::name).unwrap_or_default();
                    let from = Source::Map(from);
                    self.cloud.move_proxy(&from, &to, &proxy);
                    self.handshakes.judge_advised_move(&earlier, &from, &to);
                }
            }
            Some(Remedy::StopRefusing) => self.program.config.strictness = 0,
            Some(Remedy::Detach) => {
                self.cloud.detach();
                self.cloud.drop_outside_references();
            }
            None => {}
        }
    }
}
