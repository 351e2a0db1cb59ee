//! Reads what the error of a refused delete tells its user to do.

use super::{Allow, Remedy};
use crate::program::Slot;

/// The first way out that `message` gives for the delete of the entry `id`.
pub fn way_out(message: &str, id: &str) -> Option<Remedy> {
    let advised = Vec::from_iter(message.split("`allow: [").skip(1).map(|rest| {
        let holder = rest.split_once("]` on the entry `").filter(|(items, _)| !items.contains(']'));
        let holder = holder.and_then(|(_, name)| Slot::of_id(name.split('`').next()?));
        (holder, Allow::advised_in(&format!("`allow: [{rest}")))
    }));
    if let Some((problem, _)) = message.split_once("\n  remedy   Point the proxy at the new map") {
        let (from, _) = id.split_once("/certificateMapEntries/")?;
        let to = format!("{}/{}", from.rsplit_once('/')?.0, problem.rsplit_once("in the map ")?.1);
        return Some(Remedy::MoveProxy { from: from.into(), to });
    }
    (!advised.is_empty()).then(|| Remedy::AllowDelete { id: id.into(), advised })
}
