//! Finds out what keeps an object in use.

use std::time::Duration;

use super::object::Object;
use super::{Failure, Reuse};
use crate::behaviours::UsedBy;
use crate::google::{CertificateManager, Code, Error, Name};
use crate::kinds::GLOBAL;
use crate::model::Wire;

/// The full names of the objects and proxies that use `object`.
pub async fn users_of(object: &Object<'_>) -> Result<Vec<String>, Failure> {
    let mut users = Vec::new();
    for used_by in &object.resource.used_by {
        let is_last_resort = matches!(used_by, UsedBy::ReferencesFromChildren { .. });
        if is_last_resort && !users.is_empty() {
            break;
        }
        match find(object, used_by).await {
            Ok(found) => users.extend(found),
            // Listing the children of an object that does not exist gives a 404.
            Err(error) if error.code == Code::NotFound => {}
            // No handshake rests on this list. Google refuses to delete an object that is in use,
            // and each write of one of its users is judged by itself.
            Err(error) if error.code == Code::PermissionDenied && is_last_resort => {
                object
                    .call
                    .warn(&format!("cannot list the objects that may use it: {error}"))
                    .await;
            }
            Err(error) => return Err(object.cannot("tell what uses", error)),
        }
    }
    Ok(users)
}

async fn find(object: &Object<'_>, used_by: &UsedBy) -> Result<Vec<String>, Error> {
    let (api, call, name) = (object.api(), object.call, &object.name);
    let (objects, path) = match *used_by {
        UsedBy::ListedAt(path) => (Vec::from_iter(api.get(call, name).await?), path),
        UsedBy::ListedByParentAt(path) => {
            let parent = name.parent_name().unwrap_or_else(|| name.clone());
            (Vec::from_iter(api.get(call, &parent).await?), path)
        }
        UsedBy::Children(collection) => {
            (api.list(call, &format!("{name}/{collection}"), "").await?, &["name"][..])
        }
        UsedBy::ReferencesFrom { collection, path } => {
            let sibling = Name { collection: collection.to_owned(), ..name.clone() };
            let mut all = api.list(call, &sibling.collection_path(), "").await?;
            all.retain(|other| refers_to(other, path, name));
            (all, &["name"][..])
        }
        UsedBy::ReferencesFromChildren { parents, collection, path } => {
            let mut all = all_children(object, parents, collection).await?;
            all.retain(|other| refers_to(other, path, name));
            (all, &["name"][..])
        }
    };
    Ok(objects.iter().flat_map(|object| object.texts_under(path)).map(without_service).collect())
}

/// The members of `collection` in each of the project's `parents`. Those are global, so they cannot
/// refer to a regional object.
async fn all_children(
    object: &Object<'_>,
    parents: &str,
    collection: &str,
) -> Result<Vec<Wire>, Error> {
    let (mut children, reuse) = (Vec::new(), Reuse::within(Duration::ZERO));
    if object.name.location != GLOBAL {
        return Ok(children);
    }
    let any_parent = Name::new(&object.name.project, GLOBAL, parents, "");
    for parent in object.shared_list(&any_parent, reuse).await?.iter() {
        let parent = CertificateManager::listed_name(&any_parent, parent)?;
        let members = object.shared_list(&parent.child(collection, ""), reuse).await?;
        children.extend(members.iter().map(|member| Wire::clone(member)));
    }
    Ok(children)
}

fn refers_to(object: &Wire, path: &[&str], target: &Name) -> bool {
    let mut references = object.texts_under(path).into_iter().filter_map(Name::parse);
    references.any(|reference| reference.same_within_project(target))
}

/// A full name without the `//service/` before it.
pub fn without_service(name: &str) -> String {
    name.find("projects/").and_then(|start| name.get(start..)).unwrap_or(name).to_owned()
}
