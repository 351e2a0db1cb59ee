//! Diff: tells the engine whether a resource is unchanged, or is to be updated or replaced.

use super::guard::{Guard, Moment};
use super::object::Object;
use super::planner::{Edit, Purpose};
use super::replacement::Replacement;
use super::resolver::Resolver;
use super::users::users_of;
use super::{Failure, Provider};
use crate::behaviours::Resource;
use crate::call::{Call, Level};
use crate::plan::Plan;

impl Provider {
    /// Explains or refuses a plan only if its inputs were checked in this run. The engine's other
    /// calls to Diff do not lead to a write of those inputs.
    pub(crate) async fn diff(
        &self,
        call: &Call,
        resource: &Resource,
        id: &str,
        edit: Edit<'_>,
    ) -> Result<Plan, Failure> {
        let object = &Object::new(self, call, resource, id)?;
        let mut resolver = Resolver::from_state(object, edit.old_inputs, edit.old_outputs);
        let edit = Edit { old_outputs: &object.outputs_or_live(edit.old_outputs).await?, ..edit };
        if self.memory.resources.were_checked(call, edit.news) {
            self.memory.resources.note_awaited_diff(call, None);
            for warning in
                resource.pulumi_gcp.iter().flat_map(|it| it.warnings(resource, edit.old_outputs))
            {
                call.report_for_stack(Level::Warning, warning).await;
            }
            let plan = resolver.plan(Purpose::ChooseStep, edit).await?;
            let guard = Guard::new(object, Moment::Early, &plan.wanted);
            guard.change(&plan, edit.old_outputs, edit.news).await?;
            if plan.replaces() {
                Replacement(object).prepare(&plan, edit).await?;
            } else {
                self.memory.kept.note(call, &object.name);
            }
            return Ok(plan);
        }
        let mut plan = resolver.plan(Purpose::Unchecked, edit).await?;
        // Answer "update", not "replace": the engine would delete this dependent at once, although
        // it is in use. It gets its own Check and Diff later in the run.
        if plan.replaces() && edit.news.has_unknown() && !users_of(object).await?.is_empty() {
            plan.report_as_update();
        }
        Ok(plan)
    }
}
