//! The two wrappings of a glTF: JSON text, and binary GLB.

use std::ops::Range;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::{Value, json};

use crate::error::{Error, Result, bail, ensure};
use crate::formats::file;

const HEADER_BYTES: usize = 12;

/// The JSON, and the binary chunk if there is one. The content decides which wrapping it is.
pub(super) fn unwrap(mut bytes: Vec<u8>) -> Result<(String, Option<Vec<u8>>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (0..bytes.len(), None) };
    let mut text = file::decode_text(&bytes[text]);
    text.truncate(text.trim_end_matches('\0').len());
    // The chunk stays in the file's own memory.
    let kept = |binary: Range<usize>| {
        bytes.truncate(binary.end);
        bytes.drain(..binary.start);
        bytes.shrink_to_fit();
        bytes
    };
    Ok((text, binary.map(kept)))
}

fn chunks(bytes: &[u8]) -> Result<(Range<usize>, Option<Range<usize>>)> {
    let word = |at: usize| bytes.get(at..at + 4).map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as usize);
    let (Some(version), Some(length)) = (word(4), word(8)) else { bail!("the file is truncated inside its header") };
    ensure!(version == 2, "this is glTF {version}; only version 2 is read");
    ensure!(length <= bytes.len(), "the file is truncated: it has {} of its {length} bytes", bytes.len());
    let (mut at, mut text, mut binary) = (HEADER_BYTES, None, None);
    while let Some(size) = word(at).filter(|_| at + 8 <= length) {
        let data = at + 8..at + 8 + size;
        ensure!(data.end <= bytes.len(), "the file is truncated inside a chunk");
        match &bytes[at + 4..at + 8] {
            b"JSON" => text = text.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + size;
    }
    Ok((text.ok_or_else(|| Error::new("the file has no JSON chunk"))?, binary))
}

/// What a side file is for, which decides where it may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Buffer,
    Image,
}

/// The bytes of a data URI or of a file near the model.
pub(super) fn fetch(uri: &str, folder: &Path, reach: Reach) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        let Some((_, data)) = uri.split_once(";base64,") else { bail!("its data URI is not base64") };
        return STANDARD_NO_PAD
            .decode(data.trim_end_matches('='))
            .map_err(|e| Error::new(format!("its data is damaged: {e}")));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let find = if reach == Reach::Buffer { file::find_buffer } else { file::find_image };
    let path = find(folder, &name).or_else(|error| find(folder, uri).or(Err(error)))?;
    let bytes = file::read(&path).and_then(|bytes| file::ensure_real(&bytes).map(|()| bytes));
    bytes.map_err(|error| error.at(format!("\"{name}\"")))
}

/// A glTF with one buffer, not yet wrapped.
pub(in crate::formats) struct Written {
    pub(super) json: Value,
    pub(super) binary: Vec<u8>,
}

impl Written {
    pub fn into_vrm(self) -> Result<Vec<u8>> {
        let is_vrm =
            self.json["extensions"].as_object().is_some_and(|all| all.keys().any(|name| name.starts_with("VRM")));
        ensure!(is_vrm, "only a model that was opened from a VRM has what one needs: save as .glb");
        self.into_glb()
    }

    pub fn into_glb(mut self) -> Result<Vec<u8>> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)];
        let chunks = || chunks.iter().filter(|(_, data)| !data.is_empty());
        let length = HEADER_BYTES + chunks().map(|(_, data)| 8 + data.len()).sum::<usize>();
        let Ok(length) = u32::try_from(length) else { bail!("the model is larger than the 4 GiB that a GLB holds") };
        let mut bytes = [*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (kind, data) in chunks() {
            bytes.extend((data.len() as u32).to_le_bytes().iter().chain(*kind));
            bytes.extend(data);
        }
        Ok(bytes)
    }

    /// With the buffer inside, so that the save is one file and can be atomic.
    pub fn into_text(mut self) -> Vec<u8> {
        if !self.binary.is_empty() {
            let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.binary));
            self.json["buffers"][0]["uri"] = json!(uri);
        }
        format!("{:#}\n", self.json).into_bytes()
    }
}
