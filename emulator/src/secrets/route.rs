//! Secret Manager's paths, and the permission that each call needs.

use crate::names::project_number;

/// What a path under a project's or a region's `secrets` names.
pub(crate) struct SecretRoute<'a> {
    /// `projects/NUMBER`, followed by `/locations/L` for regional secrets.
    pub(super) parent: String,
    pub(super) target: Target<'a>,
    /// The custom method after a colon, such as `access`; empty if there is none.
    pub(super) action: &'a str,
}

/// Each holds the secret's id, and the last also a version's number, `latest` or an alias.
pub(super) enum Target<'a> {
    Secrets,
    Secret(&'a str),
    Versions(&'a str),
    Version(&'a str, &'a str),
}

impl<'a> SecretRoute<'a> {
    pub(crate) fn parse(path: &'a str) -> Option<Self> {
        let (project, rest) = path.strip_prefix("/v1/projects/")?.split_once('/')?;
        // The project is split off first, because its id may hold a colon too.
        let (rest, action) = rest.split_once(':').unwrap_or((rest, ""));
        let segments: Vec<&str> = rest.split('/').collect();
        let (region, rest) = match segments.as_slice() {
            ["locations", location, "secrets", rest @ ..] => {
                (format!("/locations/{location}"), rest)
            }
            ["secrets", rest @ ..] => (String::new(), rest),
            _ => return None,
        };
        let target = match *rest {
            [] => Target::Secrets,
            [id] => Target::Secret(id),
            [id, "versions"] => Target::Versions(id),
            [id, "versions", version] => Target::Version(id, version),
            _ => return None,
        };
        let parent = format!("projects/{}{region}", project_number(project));
        (!project.is_empty() && !segments.contains(&"")).then_some(Self { parent, target, action })
    }

    pub(crate) fn permission(&self, method: &str) -> String {
        let (noun, verb) = match (method, &self.target, self.action) {
            (_, _, "addVersion") => ("versions", "add"),
            (_, Target::Version(..), "") => ("versions", "get"),
            (_, Target::Version(..), action) => ("versions", action),
            (_, Target::Versions(_), _) => ("versions", "list"),
            ("POST", ..) => ("secrets", "create"),
            ("PATCH", ..) => ("secrets", "update"),
            ("DELETE", ..) => ("secrets", "delete"),
            (_, Target::Secrets, _) => ("secrets", "list"),
            (_, Target::Secret(_), _) => ("secrets", "get"),
        };
        format!("secretmanager.{noun}.{verb}")
    }
}
