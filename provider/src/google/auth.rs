//! Chooses the credentials for each request.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use google_cloud_auth::credentials::{CacheableResource, Credentials};
use http::{Extensions, HeaderMap, HeaderValue};

use super::{Code, Error, Impersonation, Source};
use crate::call::{Call, Level};

const QUOTA_PROJECT: &str = "x-goog-user-project";

/// Who the provider calls as.
#[derive(Clone, Default)]
pub struct Access {
    /// From the stack's configuration, which wins.
    pub configured: Option<Source>,
    /// From the environment.
    pub ambient: Option<Source>,
    pub impersonation: Option<Impersonation>,
    /// Whether to name a quota project: `billing_project`, or else the object's own.
    pub user_project_override: bool,
    pub billing_project: Option<String>,
}

pub(super) struct Auth {
    access: Access,
    configured: OnceLock<Result<Credentials, String>>,
    ambient: OnceLock<Result<Credentials, String>>,
    configured_was_refused: AtomicBool,
}

impl Auth {
    pub fn new(access: Access) -> Self {
        let (configured, ambient) = (OnceLock::new(), OnceLock::new());
        Self { access, configured, ambient, configured_was_refused: AtomicBool::new(false) }
    }

    /// Whether requests carry a configured token, and the environment has other credentials.
    ///
    /// `destroy` and `refresh` run on the configuration in state, whose token has often expired.
    pub fn has_fallback(&self) -> bool {
        matches!(self.access.configured, Some(Source::Token(..)))
            && self.access.ambient.is_some()
            && !self.configured_was_refused.load(Ordering::Relaxed)
    }

    pub async fn fall_back(&self, call: &Call) {
        self.configured_was_refused.store(true, Ordering::Relaxed);
        let ambient = self.access.ambient.as_ref().map_or("", Source::name);
        let warning = format!(
            "gcpcerts:accessToken was refused (401), so the environment's credentials are tried \
             instead: {ambient}. Tokens expire, so keep them in the environment, not in config"
        );
        call.report_for_stack(Level::Warning, &warning).await;
    }

    /// The headers for a request about `project`.
    pub async fn headers(&self, project: &str) -> Result<HeaderMap, Error> {
        let Access { configured, ambient, impersonation, .. } = &self.access;
        let (source, built) = match (configured, ambient) {
            (Some(source), _) if !self.configured_was_refused.load(Ordering::Relaxed) => {
                (source, &self.configured)
            }
            (_, Some(source)) => (source, &self.ambient),
            (_, None) => {
                let message = "no credentials: a plain-HTTP endpoint gets only those that are \
                               given explicitly. Set gcpcerts:accessToken, \
                               GOOGLE_OAUTH_ACCESS_TOKEN or gcpcerts:credentials";
                return Err(Error::new(Code::Other, message));
            }
        };
        let credentials = built.get_or_init(|| source.build(impersonation.as_ref()));
        let credentials = credentials.as_ref().map_err(|why| Error::new(Code::Other, why))?;
        let mut headers = match credentials.headers(Extensions::new()).await {
            Ok(CacheableResource::New { data, .. }) => data,
            Ok(CacheableResource::NotModified) => HeaderMap::new(),
            Err(error) => {
                // Off Google Cloud, the search for a metadata server fails "transiently" for ever.
                let is_retryable =
                    error.is_transient() && !matches!(source, Source::ApplicationDefault);
                let code = if is_retryable { Code::Unavailable } else { Code::Unauthenticated };
                return Err(Error::new(
                    code,
                    source.explain_token_error(&error, impersonation.as_ref()),
                ));
            }
        };
        let payer = self.access.billing_project.as_deref().unwrap_or(project);
        if self.access.user_project_override
            && let Ok(payer) = HeaderValue::try_from(payer)
        {
            headers.insert(QUOTA_PROJECT, payer);
        }
        Ok(headers)
    }
}
