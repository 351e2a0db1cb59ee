//! Diff, with its explanations and refusals.

use time::OffsetDateTime;

use super::{Edit, Failure, Object, Predecessor};
use crate::call::{Level, digest};
use crate::meaning::ProjectNumbers;
use crate::model::{Stage, Value};
use crate::plan::{Collision, Diff, Explainer, Plan, Purpose, hidden};

impl Object<'_> {
    /// Only a Diff of inputs that were checked in this run explains or refuses anything.
    pub async fn diff(&self, edit: Edit<'_>) -> Result<Plan, Failure> {
        let checked = self.provider.recall(self.call).checked == Some(digest(edit.news));
        let mut numbers = self.known_numbers(edit.old_inputs, edit.old_outputs);
        let edit = Edit { old_outputs: &self.unwiped(edit.old_outputs).await?, ..edit };
        let purpose = if checked { Purpose::Decide } else { Purpose::Probe };
        let mut plan = self.plan_to(purpose, edit, &mut numbers).await?;
        if checked {
            self.review(&plan).await?;
            if plan.replaces() {
                self.prepare_replacement(&plan, edit).await?;
            }
        } else if plan.replaces() && edit.news.has_unknown() && !self.holders().await?.is_empty() {
            // The engine would delete this dependent at once. One in use waits for its own turn.
            plan.defer_replacement();
        }
        Ok(plan)
    }

    /// The plan for a write.
    pub(super) async fn plan(
        &self,
        edit: Edit<'_>,
        numbers: &mut ProjectNumbers,
    ) -> Result<Plan, Failure> {
        self.plan_to(Purpose::Write, edit, numbers).await
    }

    async fn plan_to(
        &self,
        purpose: Purpose,
        edit: Edit<'_>,
        numbers: &mut ProjectNumbers,
    ) -> Result<Plan, Failure> {
        let withheld = self.provider.recall(self.call).withheld;
        let diff = Diff {
            resource: self.resource,
            policy: &self.provider.policy,
            name: &self.name,
            old_inputs: edit.old_inputs,
            old_outputs: edit.old_outputs,
            news: edit.news,
            ignore_changes: edit.ignore_changes,
            withheld: withheld.as_ref().map(|key| key.id()),
            purpose,
        };
        self.decide(numbers, |numbers| diff.run(numbers)).await
    }

    /// Tells the user what a plan does and why, or refuses it.
    pub(super) async fn review(&self, plan: &Plan) -> Result<(), Failure> {
        for warning in &plan.warnings {
            self.call.say(Level::Warning, warning).await;
        }
        if !plan.problems.is_empty() {
            return Err(Failure::all(&plan.problems));
        }
        if plan.changes.is_empty() {
            return Ok(());
        }
        let now = OffsetDateTime::now_utc();
        let explainer = Explainer { resource: self.resource, plan, now };
        let served = if explainer.loses_coverage() { self.served().await? } else { Vec::new() };
        let mut refusals = Vec::new();
        for line in explainer.explain(&served) {
            let refused = line.tags.iter().filter(|tag| self.provider.policy.refuse.contains(tag));
            let refused: Vec<_> = refused.map(|tag| tag.name()).collect();
            if refused.is_empty() {
                let is_alarming = line.tags.iter().any(|tag| tag.is_alarming());
                let level = if is_alarming { Level::Warning } else { Level::Info };
                self.call.say(level, &line.to_string()).await;
            } else {
                let refused = refused.join(" and ");
                refusals.push(format!(
                    "{line}. This is refused. If it is intended, set gcpcerts:refuse to a list \
                     without {refused}"
                ));
            }
        }
        if refusals.is_empty() { Ok(()) } else { Err(Failure::all(&refusals)) }
    }

    async fn prepare_replacement(&self, plan: &Plan, edit: Edit<'_>) -> Result<(), Failure> {
        if let Some(obstacle) = self.obstacle(plan, edit).await? {
            // With unknown inputs there may be no replacement at all. `up` asks again, in time.
            if plan.changes.iter().any(|change| change.replaces && change.certain) {
                return Err(Failure::new(obstacle));
            }
            self.call
                .say(Level::Warning, &format!("if it comes to a replacement: {obstacle}"))
                .await;
        }
        let predecessor = Predecessor {
            name: self.name.clone(),
            old_outputs: edit.old_outputs.clone(),
            diffed: edit.news.clone(),
            was_ignoring: !edit.ignore_changes.is_empty(),
            is_serving: self.is_serving(plan, edit.old_outputs).await?,
        };
        self.provider.remember(self.call, |memory| memory.predecessor = Some(predecessor.into()));
        Ok(())
    }

    /// A replacement is made from the program's own inputs, ignored ones included, and Diff never
    /// saw those. A certificate that another tool has kept fresh must not give way to a stale one.
    pub(super) async fn review_successor(
        &self,
        old: &Predecessor,
        inputs: &Value,
    ) -> Result<(), Failure> {
        let mut news = inputs.clone();
        news.set("name", old.diffed.get("name").clone());
        let (old_inputs, old_outputs) = (&old.diffed, &old.old_outputs);
        let edit = Edit { old_inputs, old_outputs, news: &news, ignore_changes: &[] };
        let plan = self.plan(edit, &mut hidden::project_numbers(old_outputs)).await?;
        self.review(&plan).await
    }

    /// Why the old object cannot make way. The engine would find out only after it had deleted
    /// that object's dependents, or created its successor.
    async fn obstacle(&self, plan: &Plan, edit: Edit<'_>) -> Result<Option<String>, Failure> {
        let policy = self.provider.policy.deletion_policy(edit.old_inputs);
        if policy == "PREVENT" || (policy == "ABANDON" && plan.collision.is_some()) {
            return Ok(Some(format!(
                "deletionPolicy is {policy}, so the replacement cannot delete {}. Undo the change, \
                 or first apply deletionPolicy DELETE by itself",
                self.name
            )));
        }
        let Some(collision) = plan.collision else { return Ok(None) };
        let holders = self.holders().await?.join(", ");
        let (clash, remedy) = match collision {
            Collision::SameId => (
                "name is fixed".to_owned(),
                "Give it another name, or remove `name` (from ignoreChanges too) to have one generated",
            ),
            Collision::SameSlot => (
                format!("{} stays the same", self.resource.unique.join(" or ")),
                "Undo the change, or detach it first",
            ),
        };
        Ok((!holders.is_empty()).then(|| {
            format!(
                "{clash}, so the replacement would have to delete {} first, and that is in use by \
                 {holders}. {remedy}",
                self.name
            )
        }))
    }

    /// Whether the successor should be ready before this object goes. State is often older than
    /// the issuance, so a "no" is checked against the live object.
    async fn is_serving(&self, plan: &Plan, outputs: &Value) -> Result<bool, Failure> {
        let Some(readiness) = &self.resource.readiness else { return Ok(false) };
        if !(readiness.can_wait)(&plan.wanted) || !plan.wanted.get(readiness.switch).is_null() {
            return Ok(false);
        }
        if !outputs.get(hidden::WAITING).is_null() {
            return Ok(true);
        }
        Ok(match (readiness.stage)(outputs) {
            Stage::Ready => true,
            Stage::Failed(_) => false,
            Stage::Immediate => !self.holders().await?.is_empty(),
            Stage::Pending => {
                let object = self.get().await?;
                object.is_some_and(|object| (readiness.stage)(&self.live(&object)) == Stage::Ready)
            }
        })
    }
}
