//! Says why no token could be had, and whether to try again.
//!
//! The errors of Google's crate quote their input and the token server's reply. Either may hold a
//! secret, so only well-known words are taken from them.

use google_cloud_auth::errors::CredentialsError;

use super::network_fault::{Layer, NetworkFault, causes};
use super::{Code, Error, Impersonation, Source};

/// The reasons that OAuth and IAM servers give, and the variable that an executable source needs.
const REASONS: [&str; 10] = [
    "invalid_grant",
    "invalid_client",
    "invalid_request",
    "invalid_scope",
    "invalid_target",
    "unauthorized_client",
    "PERMISSION_DENIED",
    "UNAUTHENTICATED",
    "NOT_FOUND",
    "GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES",
];

const SIGN_IN: &str = "Run `gcloud auth application-default login`, or set gcpcerts:credentials or \
                       gcpcerts:accessToken";

pub(super) fn explain(
    error: &CredentialsError,
    source: &Source,
    impersonation: Option<&Impersonation>,
) -> Error {
    let name = source.name();
    let http = causes(error).find_map(|cause| cause.downcast_ref::<reqwest::Error>());
    if let Some(unanswered) = http.filter(|http| http.is_connect() || http.is_request()) {
        let fault = NetworkFault::of(unanswered);
        let is_metadata_server = matches!(source, Source::ApplicationDefault)
            && unanswered.url().is_some_and(|url| url.path().starts_with("/computeMetadata/"));
        let message = format!("cannot get a token with {name}: {fault}");
        return match (fault.layer, is_metadata_server) {
            // The metadata server's name resolves only on Google Cloud.
            (Layer::Dns, true) => Error::new(Code::Unauthenticated, no_credentials("")),
            (_, true) => {
                Error::new(Code::Unavailable, format!("{message}. Not on Google Cloud? {SIGN_IN}"))
            }
            (Layer::Certificate, _) => Error::new(Code::Other, message),
            _ => Error::new(Code::Unavailable, message),
        };
    }
    if error.is_transient() {
        let status = http.and_then(reqwest::Error::status);
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let message = format!(
            "cannot get a token with {name}: the server or the command that issues it is \
             failing{status}. Try again later"
        );
        return Error::new(Code::Unavailable, message);
    }
    Error::new(Code::Unauthenticated, refusal(error, source, impersonation))
}

fn refusal(
    error: &CredentialsError,
    source: &Source,
    impersonation: Option<&Impersonation>,
) -> String {
    let details = format!("{error:?}");
    let reason = REASONS.iter().find(|reason| details.contains(*reason));
    let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    let name = source.name();
    match (impersonation, source) {
        (Some(Impersonation { account, .. }), _) => format!(
            "cannot impersonate {account} with {name}{reason}. Check that they are valid, and \
             grant roles/iam.serviceAccountTokenCreator on that account and on each delegate"
        ),
        (None, Source::ApplicationDefault) => no_credentials(&reason),
        (None, _) => format!(
            "cannot get a token with the credentials in {name}{reason}. Check that they are \
             complete and not revoked"
        ),
    }
}

fn no_credentials(reason: &str) -> String {
    format!("found no working Google credentials{reason}. {SIGN_IN}")
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use reqwest::dns::{Name, Resolve, Resolving};

    use super::*;

    /// Knows no name, and asks nobody.
    struct NoNames;

    impl Resolve for NoNames {
        fn resolve(&self, _: Name) -> Resolving {
            Box::pin(async { Err("no such name".into()) })
        }
    }

    /// A loopback address whose port has just been closed.
    fn closed_port() -> String {
        format!(
            "http://{}",
            std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
        )
    }

    async fn fetch(url: &str, proxy: Option<String>) -> Error {
        let mut client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .dns_resolver(Arc::new(NoNames));
        if let Some(proxy) = proxy {
            client = client.proxy(reqwest::Proxy::all(proxy).unwrap());
        }
        let cause = client.build().unwrap().get(url).send().await.unwrap_err();
        explain(&CredentialsError::from_source(true, cause), &Source::ApplicationDefault, None)
    }

    #[tokio::test]
    async fn a_fault_of_the_network_is_named_and_retried() {
        for (url, proxy, cause) in [
            ("https://oauth.invalid/token", None, "DNS gave no address for oauth.invalid"),
            ("https://oauth.invalid/token", Some(closed_port()), "the proxy gave no connection"),
            (&format!("{}/token", closed_port()), None, "the connection failed"),
            (&format!("{}/computeMetadata/v1", closed_port()), None, "Not on Google Cloud?"),
        ] {
            let error = fetch(url, proxy).await;
            assert!(error.is_retryable() && error.to_string().contains(cause), "{error}");
        }
    }

    #[tokio::test]
    async fn where_the_metadata_server_has_no_address_there_are_no_credentials() {
        let error = fetch("http://metadata.invalid/computeMetadata/v1", None).await;
        assert!(!error.is_retryable() && error.to_string().contains("found no working"), "{error}");
    }
}
