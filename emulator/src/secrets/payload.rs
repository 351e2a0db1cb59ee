//! A version's bytes, as they travel.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use crc::{CRC_32_ISCSI, Crc};
use serde_json::{Value, json};

use crate::error::{ApiError, Result, require_explained};
use crate::wire::{Read, integer};

const CRC_32C: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
const MAX_BYTES: usize = 64 << 10;

/// It has neither `Debug` nor `Serialize`, and no error quotes it.
pub(super) struct Payload(Vec<u8>);

impl Payload {
    /// Reads a `SecretPayload`. Guess: the wording of each refusal, and that of an empty payload.
    pub(super) fn decode(message: &Value) -> Result<Self> {
        const DATA: &str = "payload.data";
        // Protobuf's JSON takes both alphabets of base64, with or without padding.
        let text = message.text("data").trim_end_matches('=').replace('-', "+").replace('_', "/");
        let bytes = (STANDARD_NO_PAD.decode(text))
            .map_err(|_| ApiError::explained(DATA, "Secret Payload is not valid base64."))?;
        require_explained(!bytes.is_empty(), DATA, "Secret Payload cannot be empty.")?;
        require_explained(bytes.len() <= MAX_BYTES, DATA, "Secret Payload exceeds 64 KiB.")?;

        let stated = message.field("dataCrc32c");
        let is_intact =
            stated.is_null() || integer(stated) == Some(CRC_32C.checksum(&bytes).into());
        require_explained(is_intact, "payload.dataCrc32c", "Checksum mismatch.")?;
        Ok(Self(bytes))
    }

    pub(super) fn encode(&self, with_wrong_checksum: bool) -> Value {
        let checksum = CRC_32C.checksum(&self.0) ^ u32::from(with_wrong_checksum);
        json!({"data": STANDARD.encode(&self.0), "dataCrc32c": checksum.to_string()})
    }
}
