//! The guard on taking entries away from a map that a proxy uses.

use std::time::Duration;

use super::reads::RECENTLY;
use super::{Failure, Guard, Object, Unread};
use crate::behaviours::{Host, MapEntry};
use crate::google::Name;
use crate::model::Spelled;
use crate::plan::{Plan, Reader};
use crate::safety::{ChangeKind, Explanation, Finding};

const MOVE_THE_PROXY: &str =
    "Point the proxy at the new map, and make it depend on the new entries";

impl Guard<'_> {
    /// Judges the delete of an entry. The program is not removing a host if it still has an entry
    /// for that host, so the old entry must stay for as long as a proxy serves it.
    pub async fn delete(&self, outputs: &Spelled) -> Result<(), Failure> {
        let Object { provider, resource, name, .. } = self.object;
        let stored = |_| Reader::new(&()).inputs(&resource.fields, outputs);
        let Some(host) = resource.map_entry.map(stored).as_ref().and_then(MapEntry::host) else {
            return Ok(());
        };
        let Some(successor) = provider.memory.entries.with_host(&host).filter(|it| !it.allows_drop)
        else {
            return Ok(());
        };
        // The proxy may have moved since the map was last read.
        let is_served = async {
            Ok(self.is_map_attached(Duration::ZERO).await?
                && self.get(name, Duration::ZERO, "certmapentries.get").await?.is_some())
        };
        match is_served.await {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(unread) => return self.tolerate(unread, &[ChangeKind::HostnameDropped]).await,
        }
        let (old_map, new_map) = (map_id(name), map_id(&successor.name));
        let (cause, remedy) = match old_map == new_map {
            false => (
                format!(
                    "a proxy still uses the map {old_map}, while the program now serves {host} from {new_map}"
                ),
                format!(
                    "{MOVE_THE_PROXY}. The next `pulumi up` then deletes this entry. If it has left \
                     the program, its `allow` goes on each entry that still has {host}"
                ),
            ),
            true => (
                format!(
                    "a proxy uses the map {old_map}, and the program still has an entry for {host} in it"
                ),
                "Keep this entry instead of creating it again: undo the replacement or, if the \
                 resource was renamed, give it the `aliases` option"
                    .to_owned(),
            ),
        };
        self.conclude_delete(&host, cause, &remedy).await
    }

    /// Judges the replacement of an entry for a change of its provider. The engine sends the delete
    /// to the old provider, which has not seen the program and takes it for the removal of a host.
    pub async fn change_of_provider(&self, host: &Host) -> Result<(), Failure> {
        match self.is_map_attached(RECENTLY).await {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(unread) => return self.tolerate(unread, &[ChangeKind::HostnameDropped]).await,
        }
        let cause = format!(
            "a proxy uses the map {}, and Pulumi before 3.151 replaces an entry whose provider changes",
            map_id(&self.object.name)
        );
        let remedy = "Use a later Pulumi, or give the new provider an alias to the old one";
        self.conclude_delete(host, cause, remedy).await
    }

    async fn conclude_delete(
        &self,
        host: &Host,
        cause: String,
        remedy: &str,
    ) -> Result<(), Failure> {
        let name = &self.object.name;
        let mut explanation =
            Explanation::new(host, format!("deleting {name} would stop serving {host}"));
        explanation.add_findings([Finding::new(ChangeKind::HostnameDropped, true, cause, remedy)]);
        self.conclude(vec![explanation]).await
    }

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
                 {MOVE_THE_PROXY}. Until then the old entries keep serving, and deleting them fails"
            ),
            Err(Unread { error, .. }) => format!("cannot tell whether a proxy uses {map}: {error}"),
        };
        call.warn(&warning).await;
    }
}

fn map_id(entry: &Name) -> &str {
    entry.parent.as_ref().map_or("", |(_, id)| id)
}
