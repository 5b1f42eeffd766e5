//! Reading the text of a user's file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use nimgrid_shared::decode_text;

use crate::kit::bad_input;

const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error("cannot read {0}")]
    Unreadable(String, #[source] io::Error),
    #[error("{0} is over {1} MB; give a smaller file, or split it over several jobs")]
    TooLarge(String, u64),
    #[error("{0} is not text; save it as CSV or plain text")]
    NotText(String),
}

bad_input!(TextError);

/// What messages call a file, or standard input for `-`, and its text. A gzipped one is unpacked.
pub fn read(path: &Path, megabytes: u64) -> Result<(String, String), TextError> {
    let (name, source): (_, io::Result<Box<dyn Read>>) = match path.to_str() {
        Some("-") => ("standard input".to_owned(), Ok(Box::new(io::stdin()))),
        _ => (path.display().to_string(), File::open(path).map(|file| Box::new(file) as _)),
    };
    let content = |source: io::Result<Box<dyn Read + '_>>| {
        let (mut bytes, limit) = (Vec::new(), megabytes * 1_000_000);
        match source.and_then(|source| source.take(limit + 1).read_to_end(&mut bytes)) {
            Err(error) => Err(TextError::Unreadable(name.clone(), error)),
            Ok(length) if length as u64 > limit => {
                Err(TextError::TooLarge(name.clone(), megabytes))
            }
            Ok(_) => Ok(bytes),
        }
    };
    let mut bytes = content(source)?;
    if bytes.starts_with(&GZIP) {
        let unpacked = content(Ok(Box::new(MultiGzDecoder::new(&bytes[..]))))?;
        bytes = unpacked;
    }
    decode(&name, &bytes).map(|text| (name, text))
}

pub fn decode(name: &str, bytes: &[u8]) -> Result<String, TextError> {
    let text = decode_text(bytes);
    if text.contains('\0') {
        return Err(TextError::NotText(name.to_owned()));
    }
    // Joined files keep their byte-order marks, and old ones end with Ctrl-Z.
    let marks = ['\u{feff}', '\u{1a}'];
    Ok(if marks.iter().any(|&mark| text.contains(mark)) { text.replace(marks, "") } else { text })
}
