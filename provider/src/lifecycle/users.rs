//! Finds out what keeps an object in use.

use super::Failure;
use super::object::Object;
use crate::behaviours::UsedBy;
use crate::google::{Code, Error, Name};
use crate::model::Wire;

/// The full names of the objects and proxies that use `object`.
pub async fn users_of(object: &Object<'_>) -> Result<Vec<String>, Failure> {
    let mut users = Vec::new();
    for used_by in &object.resource.used_by {
        match find(object, used_by).await {
            Ok(found) => users.extend(found),
            // Listing the children of an object that does not exist gives a 404.
            Err(error) if error.code == Code::NotFound => {}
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
    };
    Ok(objects.iter().flat_map(|object| object.texts_under(path)).map(without_service).collect())
}

fn refers_to(object: &Wire, path: &[&str], target: &Name) -> bool {
    let mut references = object.texts_under(path).into_iter().filter_map(Name::parse);
    references.any(|reference| reference.same_within_project(target))
}

/// A full name without the `//service/` before it.
pub fn without_service(name: &str) -> String {
    name.find("projects/").and_then(|start| name.get(start..)).unwrap_or(name).to_owned()
}
