//! What existing stacks hold, from the output of `pulumi stack export`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcpcerts::Name;
use serde::Deserialize;

use crate::files;

const FLAG: &str = "--exclude-state";

#[derive(Default)]
pub struct State {
    /// For each name without its project, the projects in which a stack holds that object.
    projects: BTreeMap<Name, Vec<String>>,
    /// Of all resources, whatever their type.
    logical_names: Vec<String>,
}

#[derive(Deserialize)]
struct Export {
    deployment: Deployment,
}

#[derive(Deserialize)]
struct Deployment {
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resource {
    urn: String,
    r#type: String,
    #[serde(default)]
    id: String,
}

impl State {
    pub fn read(paths: &[PathBuf]) -> Result<Self, String> {
        let mut state = Self::default();
        paths.iter().try_for_each(|path| state.add(path))?;
        Ok(state)
    }

    /// The projects, by id or number, in which a stack holds an object that is otherwise `name`.
    pub fn projects_with(&self, name: &Name) -> &[String] {
        let key = Name { project: String::new(), ..name.clone() };
        self.projects.get(&key).map(Vec::as_slice).unwrap_or_default()
    }

    pub fn logical_names(&self) -> &[String] {
        &self.logical_names
    }

    fn add(&mut self, path: &Path) -> Result<(), String> {
        let shown = path.display();
        // serde's own message may quote the file, which can hold secrets.
        let export: Export = serde_json::from_str(&files::read(FLAG, path)?).map_err(|error| {
            format!(
                "{FLAG}: {shown} is not an exported stack (line {}, column {}). Write one with \
                 `pulumi stack export --file FILE`",
                error.line(),
                error.column()
            )
        })?;
        for Resource { urn, r#type, id } in export.deployment.resources.unwrap_or_default() {
            self.logical_names.extend(urn.rsplit("::").next().map(str::to_owned));
            if gcpcerts::resource(&r#type).is_none() {
                continue;
            }
            let mut name = Name::parse(&id).ok_or_else(|| {
                format!(
                    "{FLAG}: in {shown}, the id of {urn} is not the full name of an object, so \
                     that object cannot be left out. Run `pulumi refresh`, and export again"
                )
            })?;
            let project = std::mem::take(&mut name.project);
            self.projects.entry(name).or_default().push(project);
        }
        Ok(())
    }
}
