//! Names of versions in Secret Manager.

use crate::google::SecretVersion;
use crate::model::{Canonical, Format, Scope};

/// The full name of a secret's version, or of the secret itself.
pub struct SecretVersionFormat;

impl Format for SecretVersionFormat {
    fn parse(&self, text: &str, _: &dyn Scope) -> Result<Canonical, String> {
        let malformed = "is not the full name of a secret or of one of its versions. Give \
            projects/PROJECT/secrets/SECRET/versions/VERSION, where VERSION is a number, `latest` \
            or an alias. A regional secret has /locations/REGION after its project";
        Ok(SecretVersion::parse(text).ok_or(malformed)?.to_string().into())
    }
}
