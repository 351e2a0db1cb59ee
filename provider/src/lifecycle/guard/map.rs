//! The warning for a replacement that leaves a proxy on the old map.

use super::reads::RECENTLY;
use super::{Guard, Object, Unread};
use crate::plan::Plan;

pub(super) const MOVE_THE_PROXY: &str =
    "Point the proxy at the new map, and make it depend on the new entries";

impl Guard<'_> {
    /// Warns when a map that a proxy uses is replaced, or an entry moves out of one.
    pub(super) async fn warn_if_proxy_is_left_behind(&self, plan: &Plan) {
        let Object { call, resource, name, .. } = self.object;
        let moves = resource.map_entry.is_some()
            && resource.parent.is_some_and(|map| plan.touches(map.field));
        if resource.certificate_map.is_none() && !moves {
            return;
        }
        let map = name.parent_name().unwrap_or_else(|| name.clone());
        let warning = match self.is_map_attached(RECENTLY).await {
            Ok(false) => return,
            Ok(true) => format!(
                "{map} is attached to a proxy, which does not follow to another map by itself. \
                 {MOVE_THE_PROXY}. Until then the old entries keep serving, and deleting them fails. \
                 An entry whose `allow` lists hostname-dropped is deleted, and its host goes down"
            ),
            Err(Unread { error, .. }) => format!("cannot tell whether a proxy uses {map}: {error}"),
        };
        call.warn(&warning).await;
    }
}
