//! Rewords the provider's messages for this command, which has flags and environment variables
//! where the provider has a stack's settings.

/// Each phrase with what takes its place. A phrase comes before any shorter one that it holds.
const REWORDINGS: [(&str, &str); 15] = [
    ("gcpcerts:accessToken or GOOGLE_OAUTH_ACCESS_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN"),
    ("gcpcerts:accessToken, GOOGLE_OAUTH_ACCESS_TOKEN", "GOOGLE_OAUTH_ACCESS_TOKEN"),
    ("gcpcerts:accessToken", "GOOGLE_OAUTH_ACCESS_TOKEN"),
    ("gcpcerts:credentials", "GOOGLE_CREDENTIALS"),
    ("gcpcerts:billingProject (or GOOGLE_BILLING_PROJECT)", "GOOGLE_BILLING_PROJECT"),
    ("gcpcerts:billingProject", "GOOGLE_BILLING_PROJECT"),
    ("gcpcerts:userProjectOverride", "USER_PROJECT_OVERRIDE"),
    ("gcpcerts:endpoint", "--endpoint"),
    ("Lower gcpcerts:requestsPerMinute", "Try again later"),
    ("gcpcerts:requestsPerMinute allows", "Google's default quota allows"),
    ("If the two fields are swapped, swap them back", "Pass the CA's certificate"),
    (", which would be stored in state", ""),
    (" for a PEM field", ""),
    (" (the customTimeouts option allows more time)", ""),
    (
        "roles/certificatemanager.owner has all of Certificate Manager's permissions; the editor \
         role cannot delete",
        "roles/certificatemanager.viewer has all that this command needs",
    ),
];

/// The settings that flags stand for. A problem with a setting starts with its name.
const FLAGS: [(&str, &str); 2] =
    [("endpoint ", "--endpoint "), ("trustedRoots ", "--trusted-roots ")];

pub fn reword(message: &str) -> String {
    REWORDINGS.iter().fold(message.to_owned(), |message, (from, to)| message.replace(from, to))
}

/// Names the flag in each line of `problems` with the configuration.
pub fn name_flags(problems: &str) -> String {
    let name_flag = |line: &str| {
        let renamed = |(setting, flag): &(&str, &str)| {
            line.strip_prefix(setting).map(|rest| format!("{flag}{rest}"))
        };
        FLAGS.iter().find_map(renamed).unwrap_or_else(|| line.to_owned())
    };
    problems.lines().map(name_flag).collect::<Vec<_>>().join("\n")
}
