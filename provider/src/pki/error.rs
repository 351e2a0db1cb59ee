//! The ways in which a PEM field can be wrong, each with its remedy.

/// Why text is not the certificate or key that a field wants.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it all")]
pub enum PemError {
    #[error("is larger than the limit of 1 MiB for a PEM field; check that it is the right file")]
    TooLarge,
    #[error("is not PEM: it has no -----BEGIN line. Pass the contents of a PEM file")]
    NotPem,
    #[error(
        "is a file path, not PEM. Pass the file's contents: Path(...).read_text() in Python, \
         fs.readFileSync(..., \"utf8\") in TypeScript, `< FILE` to `pulumi config set`, or \
         --data-file to `gcloud secrets`"
    )]
    FilePath,
    #[error(
        "is the name of a secret, not PEM. A certificate takes such names in \
         selfManaged.certificateSecretVersion and selfManaged.privateKeySecretVersion"
    )]
    SecretName,
    #[error("is base64 of a PEM file, not PEM. Decode it first: base64 -d")]
    Base64OfPem,
    #[error("is base64 of DER, with no PEM -----BEGIN and -----END lines. Pass the whole PEM file")]
    Base64OfDer,
    #[error("is UTF-16 text, not PEM. Save the file as UTF-8: iconv -f UTF-16 -t UTF-8")]
    Utf16,
    #[error("is a binary DER certificate, not PEM. Convert it: openssl x509 -inform DER -in FILE")]
    DerCertificate,
    #[error("is a binary DER key, not PEM. Convert it: openssl pkey -inform DER -in FILE")]
    DerKey,
    #[error(
        "is a binary file, not PEM. Convert it. For a .pfx or .p12, the chain is `openssl pkcs12 -in \
         FILE -nokeys` and the key is `openssl pkcs12 -in FILE -nocerts -nodes`. For DER, they are \
         `openssl x509 -inform DER -in FILE` and `openssl pkey -inform DER -in FILE`. Turn a Java \
         keystore into a .p12 first: `keytool -importkeystore -srckeystore FILE -destkeystore \
         FILE.p12 -deststoretype PKCS12`"
    )]
    Binary,
    #[error(
        "is a PKCS#12 archive (.p12, .pfx), not PEM. Extract the chain with `openssl pkcs12 -in \
         FILE -nokeys` and the key with `openssl pkcs12 -in FILE -nocerts -nodes`"
    )]
    Pkcs12,
    #[error(
        "is a PKCS#7 bundle (.p7b). Extract its certificates: openssl pkcs7 -print_certs -in FILE \
         (add -inform DER for a binary file)"
    )]
    Pkcs7,
    #[error(
        "holds a certificate signing request (CSR). Have your CA sign it, and pass the \
         certificate that it issues, without the request"
    )]
    SigningRequest,
    #[error("holds an encrypted private key. Decrypt it: openssl pkey -in FILE")]
    EncryptedKey,
    #[error("holds an OpenSSH key. Convert a copy of it: ssh-keygen -p -N '' -m PKCS8 -f FILE")]
    OpenSshKey,
    #[error("holds a public key, which is neither a certificate nor a private key. Remove it")]
    PublicKey,
    #[error("holds a PEM block (number {0}) that is neither a certificate nor a key. Remove it")]
    ForeignBlock(usize),
    #[error(
        "has a truncated PEM block (number {0}): its BEGIN or END line is missing or damaged. \
         Copy the whole file again"
    )]
    Truncated(usize),
    #[error(
        "has a PEM block (number {0}) whose contents are truncated or damaged. Copy the whole \
         file again"
    )]
    Damaged(usize),
    #[error(
        "holds a private key and no certificate. If the two fields are swapped, swap them back"
    )]
    KeyForCertificate,
    #[error(
        "holds a certificate and no private key. If the two fields are swapped, swap them back"
    )]
    CertificateForKey,
    #[error("holds more than one private key. Keep only the certificate's own")]
    SeveralKeys,
    #[error(
        "uses a key type or size that is not supported: {0}. Use RSA-2048, RSA-3072, \
         RSA-4096, P-256 or P-384, for example from `openssl genpkey -algorithm EC -pkeyopt \
         ec_paramgen_curve:P-256`, and have the certificate issued again"
    )]
    UnsupportedKey(String),
    #[error(
        "spells out its curve's parameters in place of naming the curve. Convert the key with \
         `openssl ec -param_enc named_curve -in FILE`, and have the certificate issued again if it \
         was issued for that form"
    )]
    ExplicitCurve,
    #[error(
        "has its public key as a compressed EC point, which TLS clients do not accept. Convert the \
         key with `openssl ec -conv_form uncompressed -in FILE`, and have the certificate issued \
         again from the result"
    )]
    CompressedPoint,
}
