//! Reads the files that flags name.

use std::path::Path;

/// The text of the file that `flag` names. It is UTF-8 unless it starts with a byte order mark, as
/// the UTF-16 that Windows PowerShell's `>` writes does.
pub fn read(flag: &str, path: &Path) -> Result<String, String> {
    let shown = path.display();
    let bytes = std::fs::read(path)
        .map_err(|error| format!("{flag}: cannot read {shown}: {error}. Check the path"))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    match text.trim().is_empty() {
        true => Err(format!("{flag}: {shown} is empty. Check the command that wrote it")),
        false => Ok(text.into_owned()),
    }
}
