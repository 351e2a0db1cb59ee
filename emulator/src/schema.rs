//! The API's messages, after its discovery document.

use crate::names::Collection;

pub(crate) enum Type {
    Text,
    Integer,
    Duration,
    /// Value names, each at the index of its number; the first is the default.
    Enum(&'static [&'static str]),
    Message(Message),
    List(&'static Type),
    Map(&'static Type),
    /// A field that only the server sets; what a client sends for it is ignored.
    Output(&'static Type),
}

pub(crate) type Message = &'static [(&'static str, Type)];

/// What tells one collection from another, short of its rules.
pub(crate) struct Spec {
    pub(crate) plural: &'static str,
    pub(crate) type_name: &'static str,
    pub(crate) id_parameter: &'static str,
    /// Its word in IAM permissions.
    pub(crate) permission: &'static str,
    /// Its fields, beside [`SHARED`].
    pub(crate) fields: Message,
    /// The paths that an update mask may hold.
    pub(crate) updatable: &'static [&'static str],
}

impl Collection {
    pub(crate) fn spec(self) -> &'static Spec {
        match self {
            Self::Certificates => &CERTIFICATE,
            Self::Maps => &MAP,
            Self::Entries => &ENTRY,
            Self::DnsAuthorizations => &DNS_AUTHORIZATION,
            Self::IssuanceConfigs => &ISSUANCE_CONFIG,
            Self::TrustConfigs => &TRUST_CONFIG,
        }
    }
}

use Type::{Duration, Enum, Integer, List, Map, Message as Block, Output, Text};

/// An output with no enum in it, whose shape therefore matters to nobody here.
const OUTPUT: Type = Output(&Text);
const TAGS: (&str, Type) = ("tags", Map(&Text));

/// The fields of every resource. The URL names the object, so a `name` in a body is ignored.
pub(crate) const SHARED: Message = &[
    ("name", OUTPUT),
    ("createTime", OUTPUT),
    ("updateTime", OUTPUT),
    ("description", Text),
    ("labels", Map(&Text)),
];

const CERTIFICATE: Spec = Spec {
    plural: "certificates",
    type_name: "Certificate",
    id_parameter: "certificateId",
    permission: "certs",
    fields: &[
        TAGS,
        ("scope", Enum(&["DEFAULT", "EDGE_CACHE", "ALL_REGIONS", "CLIENT_AUTH"])),
        ("selfManaged", Block(&[("pemCertificate", Text), ("pemPrivateKey", Text)])),
        ("managed", Block(MANAGED)),
        ("managedIdentity", Block(&[("identity", Text), ISSUANCE_STATE, PROVISIONING_ISSUE])),
        ("pemCertificate", OUTPUT),
        ("expireTime", OUTPUT),
        ("sanDnsnames", OUTPUT),
        ("usedBy", OUTPUT),
    ],
    updatable: &["description", "labels", "selfManaged"],
};

const MANAGED: Message = &[
    ("domains", List(&Text)),
    ("dnsAuthorizations", List(&Text)),
    ("issuanceConfig", Text),
    ISSUANCE_STATE,
    PROVISIONING_ISSUE,
    ("authorizationAttemptInfo", Output(&List(&Block(ATTEMPT)))),
];

const ISSUANCE_STATE: (&str, Type) =
    ("state", Output(&Enum(&["STATE_UNSPECIFIED", "PROVISIONING", "FAILED", "ACTIVE"])));

const PROVISIONING_ISSUE: (&str, Type) = (
    "provisioningIssue",
    Output(&Block(&[(
        "reason",
        Enum(&["REASON_UNSPECIFIED", "AUTHORIZATION_ISSUE", "RATE_LIMITED"]),
    )])),
);

// Guess: numbers that no recording shows follow the discovery document's order, but for the gap
// before AUTHORIZED, which is recalled from Google's .proto file.
const ATTEMPT: Message = &[
    ("state", Enum(&["STATE_UNSPECIFIED", "AUTHORIZING", "", "", "", "", "AUTHORIZED", "FAILED"])),
    ("failureReason", Enum(&["FAILURE_REASON_UNSPECIFIED", "CONFIG", "CAA", "RATE_LIMITED"])),
    ("troubleshooting", Block(&[("issues", List(&TROUBLE))])),
];

const TROUBLE: Type = Enum(&[
    "ISSUE_UNSPECIFIED",
    "CNAME_MISMATCH",
    "RESOLVED_TO_NOT_SERVING",
    "RESOLVED_TO_SERVING_ON_ALT_PORTS",
    "NO_RESOLVED_IPS",
    "CERTIFICATE_NOT_ATTACHED",
]);

const MAP: Spec = Spec {
    plural: "certificateMaps",
    type_name: "CertificateMap",
    id_parameter: "certificateMapId",
    permission: "certmaps",
    fields: &[TAGS, ("gclbTargets", OUTPUT)],
    updatable: &["description", "labels"],
};

const ENTRY: Spec = Spec {
    plural: "certificateMapEntries",
    type_name: "CertificateMapEntry",
    id_parameter: "certificateMapEntryId",
    permission: "certmapentries",
    fields: &[
        ("hostname", Text),
        ("matcher", Enum(&["MATCHER_UNSPECIFIED", "PRIMARY"])),
        ("certificates", List(&Text)),
        ("state", Output(&Enum(&["SERVING_STATE_UNSPECIFIED", "ACTIVE", "PENDING"]))),
    ],
    updatable: &["description", "labels", "certificates"],
};

const DNS_AUTHORIZATION: Spec = Spec {
    plural: "dnsAuthorizations",
    type_name: "DnsAuthorization",
    id_parameter: "dnsAuthorizationId",
    permission: "dnsauthorizations",
    fields: &[
        TAGS,
        ("domain", Text),
        ("type", Enum(&["TYPE_UNSPECIFIED", "FIXED_RECORD", "PER_PROJECT_RECORD"])),
        ("dnsResourceRecord", OUTPUT),
    ],
    updatable: &["description", "labels"],
};

const ISSUANCE_CONFIG: Spec = Spec {
    plural: "certificateIssuanceConfigs",
    type_name: "CertificateIssuanceConfig",
    id_parameter: "certificateIssuanceConfigId",
    permission: "certissuanceconfigs",
    fields: &[
        TAGS,
        (
            "certificateAuthorityConfig",
            Block(&[("certificateAuthorityServiceConfig", Block(&[("caPool", Text)]))]),
        ),
        ("keyAlgorithm", Enum(&["KEY_ALGORITHM_UNSPECIFIED", "RSA_2048", "ECDSA_P256"])),
        ("lifetime", Duration),
        ("rotationWindowPercentage", Integer),
    ],
    // Guess: the four settings are immutable, since no client of Google's updates them.
    updatable: &["description", "labels"],
};

const PEM_LIST: Type = List(&Block(&[("pemCertificate", Text)]));
const TRUST_STORE: Type = Block(&[("trustAnchors", PEM_LIST), ("intermediateCas", PEM_LIST)]);

const TRUST_CONFIG: Spec = Spec {
    plural: "trustConfigs",
    type_name: "TrustConfig",
    id_parameter: "trustConfigId",
    permission: "trustconfigs",
    fields: &[
        TAGS,
        ("etag", Text),
        ("trustStores", List(&TRUST_STORE)),
        ("allowlistedCertificates", PEM_LIST),
        ("spiffeTrustStores", Map(&TRUST_STORE)),
    ],
    // Guess: `spiffeTrustStores` is as mutable as `trustStores`.
    updatable: &[
        "description",
        "labels",
        "trustStores",
        "allowlistedCertificates",
        "spiffeTrustStores",
    ],
};
