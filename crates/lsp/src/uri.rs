//! Paths as URIs.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// A `file:` URI for an absolute path, and a relative reference for any other.
pub fn from_path(path: &Path) -> String {
    let text = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            char::from(byte).to_string()
        }
        b':' if path.is_absolute() => ":".into(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = text.bytes().map(encode).collect();
    if path.is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}

/// The path of a `file:` URI. Any other URI is taken as a name, whose ending may tell its language.
pub fn to_path(uri: &str) -> PathBuf {
    let mut rest = uri.strip_prefix("file://").unwrap_or(uri).as_bytes();
    let mut bytes = Vec::new();
    while let [first, others @ ..] = rest {
        let digits =
            others.get(..2).filter(|_| *first == b'%').and_then(|digits| str::from_utf8(digits).ok());
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(*first));
        rest = &others[if escaped.is_some() { 2 } else { 0 }..];
    }
    let has_drive = cfg!(windows) && matches!(bytes[..], [b'/', _, b':', ..]);
    String::from_utf8_lossy(&bytes[usize::from(has_drive)..]).into_owned().into()
}
