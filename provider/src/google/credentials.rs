//! Builds credentials with Google's own crate, which also renews their tokens.
//!
//! That crate's errors quote their input and the token server's reply. Either may hold a secret,
//! so only well-known words are taken from them.

use std::fmt;

use google_cloud_auth::credentials::{
    self, CacheableResource, Credentials, CredentialsProvider, EntityTag, external_account,
    external_account_authorized_user, impersonated, service_account, user_account,
};
use google_cloud_auth::errors::CredentialsError;
use http::header::{AUTHORIZATION, HeaderValue};
use http::{Extensions, HeaderMap};
use serde_json::{Value as Json, json};
use zeroize::Zeroizing;

/// The reasons that OAuth and IAM servers give.
const REASONS: [&str; 9] = [
    "invalid_grant",
    "invalid_client",
    "invalid_request",
    "invalid_scope",
    "invalid_target",
    "unauthorized_client",
    "PERMISSION_DENIED",
    "UNAUTHENTICATED",
    "NOT_FOUND",
];

/// Where credentials come from. The first field names the setting, for messages.
#[derive(Clone)]
pub enum Source {
    Token(&'static str, Zeroizing<String>),
    /// JSON, or the path of a file that holds it.
    Json(&'static str, Zeroizing<String>),
    /// gcloud's sign-in or, failing that, the metadata server.
    ApplicationDefault,
}

#[derive(Clone)]
pub struct Impersonation {
    pub account: String,
    pub delegates: Vec<String>,
    /// The root URL that stands in for the IAM Credentials API.
    pub endpoint: Option<String>,
}

impl Source {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Token(name, _) | Self::Json(name, _) => name,
            Self::ApplicationDefault => "application default credentials",
        }
    }

    /// Building starts to fetch a token, so call this only when one is needed.
    pub(super) fn build(
        &self,
        impersonation: Option<&Impersonation>,
    ) -> Result<Credentials, String> {
        let Some(Impersonation { account, delegates, endpoint }) = impersonation else {
            return self.build_own();
        };
        let builder = match (endpoint, self) {
            (None, _) => impersonated::Builder::from_source_credentials(self.build_own()?)
                .with_target_principal(account),
            // The crate takes another URL only in the JSON form.
            (Some(root), Self::Json(_, text)) => impersonated::Builder::new(json!({
                "service_account_impersonation_url":
                    format!("{root}/v1/projects/-/serviceAccounts/{account}:generateAccessToken"),
                "source_credentials": self.read_json(text)?,
            })),
            (Some(_), _) => {
                return Err("gcpcerts:iamCredentialsCustomEndpoint works only with JSON \
                            credentials. Set gcpcerts:credentials"
                    .to_owned());
            }
        };
        let delegates = delegates.iter().map(|name| format!("projects/-/serviceAccounts/{name}"));
        builder.with_delegates(delegates).build().map_err(|error| self.explain_load_error(&error))
    }

    /// Why no token could be had, and what to do about it.
    pub(super) fn explain_token_error(
        &self,
        error: &CredentialsError,
        impersonation: Option<&Impersonation>,
    ) -> String {
        let details = format!("{error:?}");
        let reason = REASONS.iter().find(|reason| details.contains(*reason));
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        let name = self.name();
        match (impersonation, self) {
            (Some(Impersonation { account, .. }), _) => format!(
                "cannot impersonate {account} with {name}{reason}. Check that they are valid, and \
                 grant roles/iam.serviceAccountTokenCreator on that account and on each delegate"
            ),
            (None, Self::ApplicationDefault) => format!(
                "found no working Google credentials{reason}. Run `gcloud auth \
                 application-default login`, or set gcpcerts:credentials or gcpcerts:accessToken"
            ),
            (None, _) => format!(
                "cannot get a token with the credentials in {name}{reason}. Check that they are \
                 complete and not revoked, and that their token server can be reached"
            ),
        }
    }

    fn build_own(&self) -> Result<Credentials, String> {
        let built = match self {
            Self::ApplicationDefault => credentials::Builder::default().build(),
            Self::Token(name, token) => {
                let header = HeaderValue::try_from(format!("Bearer {}", token.trim()));
                let mut header = header.map_err(|_| {
                    format!("{name} holds characters that no token has. Set it to the token alone")
                })?;
                header.set_sensitive(true);
                Ok(FixedToken(header).into())
            }
            Self::Json(name, text) => {
                let json = self.read_json(text)?;
                match json.get("type").and_then(Json::as_str).unwrap_or_default() {
                    "service_account" => service_account::Builder::new(json).build(),
                    "authorized_user" => user_account::Builder::new(json).build(),
                    "external_account" => external_account::Builder::new(json).build(),
                    "external_account_authorized_user" => {
                        external_account_authorized_user::Builder::new(json).build()
                    }
                    "impersonated_service_account" => impersonated::Builder::new(json).build(),
                    _ => {
                        return Err(format!(
                            "{name} has no known `type`. Give a service-account key, user \
                             credentials or a workload identity federation file"
                        ));
                    }
                }
            }
        };
        built.map_err(|error| self.explain_load_error(&error))
    }

    fn read_json(&self, text: &str) -> Result<Json, String> {
        let name = self.name();
        let trim =
            |text: &str| Zeroizing::new(text.trim_start_matches('\u{feff}').trim().to_owned());
        let mut text = trim(text);
        if !text.starts_with('{') {
            let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
            let path = in_home.map_or_else(|| text.as_str().into(), |(rest, home)| home.join(rest));
            text = trim(&std::fs::read_to_string(path).map_err(|error| {
                format!(
                    "{name} is neither JSON nor the path of a readable file ({error}). Set it to \
                     the credentials file's path or contents"
                )
            })?);
        }
        serde_json::from_str(&text).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            format!("{name} is not valid JSON at line {line}, column {column}. Download it again")
        })
    }

    fn explain_load_error(&self, error: &google_cloud_auth::build_errors::Error) -> String {
        let details = error.to_string();
        let missing =
            details.split_once("missing field `").and_then(|(_, rest)| rest.split_once('`'));
        let cause = missing.map(|(field, _)| format!(": `{field}` is missing")).unwrap_or_default();
        format!("cannot load {}{cause}. Create or download the credentials again", self.name())
    }
}

struct FixedToken(HeaderValue);

impl CredentialsProvider for FixedToken {
    async fn headers(
        &self,
        _: Extensions,
    ) -> Result<CacheableResource<HeaderMap>, CredentialsError> {
        let data = HeaderMap::from_iter([(AUTHORIZATION, self.0.clone())]);
        Ok(CacheableResource::New { entity_tag: EntityTag::new(), data })
    }

    async fn universe_domain(&self) -> Option<String> {
        None
    }
}

impl fmt::Debug for FixedToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FixedToken")
    }
}
