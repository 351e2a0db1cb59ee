//! The client for Resource Manager, which knows the number of each project.

use super::service::{Api, Request, Service, parse_object};
use super::{Error, is_project_number};
use crate::call::Call;

const API: Api = Api { host: "cloudresourcemanager.googleapis.com", version: "v3" };

pub struct ResourceManager(pub(super) Service);

impl ResourceManager {
    /// The number of the project `id`.
    pub async fn project_number(&self, call: &Call, id: &str) -> Result<String, Error> {
        let path = format!("projects/{id}");
        let project = parse_object(&self.0.send(call, &Request::get(API, &path)).await?)?;
        let number = project.get("name").text().and_then(|name| name.strip_prefix("projects/"));
        let number = number.filter(|number| is_project_number(number));
        number.map(str::to_owned).ok_or_else(|| Error::malformed("a project"))
    }
}
