//! The two wrappings of a glTF: JSON text, and binary GLB.

use crate::formats::file::{Location, Reach};
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::{Value, json};

use crate::error::{Error, Result, bail, ensure};
use crate::formats::file;

const HEADER_BYTES: usize = 12;

/// A kind and its bytes.
pub(super) type Chunk = ([u8; 4], Vec<u8>);

/// The JSON, the binary chunk if there is one, and any other chunks. The content decides which wrapping it is.
pub(super) fn unwrap(mut bytes: Vec<u8>) -> Result<(String, Option<Vec<u8>>, Vec<Chunk>)> {
    let mut found = if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { vec![(*b"JSON", 0..bytes.len())] };
    let mut take = |kind: &[u8; 4]| found.iter().position(|chunk| chunk.0 == *kind).map(|at| found.remove(at).1);
    let (text, binary) = (take(b"JSON").ok_or_else(|| Error::new("the file has no JSON chunk"))?, take(b"BIN\0"));
    let others = found.into_iter().map(|(kind, range)| (kind, bytes[range].to_vec())).collect();
    let mut text = file::decode_text(&bytes[text]);
    text.truncate(text.trim_end_matches('\0').len());
    // The chunk stays in the file's own memory.
    let kept = |binary: Range<usize>| {
        bytes.truncate(binary.end);
        bytes.drain(..binary.start);
        bytes.shrink_to_fit();
        bytes
    };
    Ok((text, binary.map(kept), others))
}

fn chunks(bytes: &[u8]) -> Result<Vec<([u8; 4], Range<usize>)>> {
    let word = |at: usize| bytes.get(at..at + 4).map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]));
    let (Some(version), Some(length)) = (word(4), word(8)) else { bail!("the file is truncated inside its header") };
    ensure!(version == 2, "this is glTF {version}; only version 2 is read");
    ensure!(length as usize <= bytes.len(), "the file is truncated: it has {} of its {length} bytes", bytes.len());
    let (mut at, mut found) = (HEADER_BYTES, Vec::new());
    while let Some((size, kind)) = word(at).zip(word(at + 4)).filter(|_| at + 8 <= length as usize) {
        let data = at + 8..at + 8 + size as usize;
        ensure!(data.end <= bytes.len(), "the file is truncated inside a chunk");
        at = data.end;
        // Zeros are padding.
        found.extend((kind != 0).then_some((kind.to_le_bytes(), data)));
    }
    Ok(found)
}

/// The bytes of a data URI or of a file near the model.
pub(super) fn fetch(uri: &str, location: Location, reach: Reach) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        let Some((_, data)) = uri.split_once(";base64,") else { bail!("its data URI is not base64") };
        return STANDARD_NO_PAD
            .decode(data.trim_end_matches('='))
            .map_err(|e| Error::new(format!("its data is damaged: {e}")));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let path = location.find(&name, reach).or_else(|error| location.find(uri, reach).or(Err(error)))?;
    let bytes = location.read_side_file(&path).and_then(|bytes| file::ensure_real(&bytes).map(|()| bytes));
    bytes.map_err(|error| error.at(format!("\"{name}\"")))
}

/// A glTF with one buffer, not yet wrapped.
#[derive(Clone)]
pub(super) struct Written {
    pub json: Value,
    pub binary: Vec<u8>,
    pub chunks: Vec<Chunk>,
}

impl Written {
    pub fn into_vrm(self, is_animation: bool) -> Result<Vec<u8>> {
        let is_own = |name: &String| if is_animation { name == "VRMC_vrm_animation" } else { name.starts_with("VRM") };
        let is_vrm = self.json["extensions"].as_object().is_some_and(|all| all.keys().any(is_own));
        ensure!(is_vrm, "only a model that was opened from a VRM has what one needs: save as .glb");
        self.into_glb()
    }

    pub fn into_glb(self) -> Result<Vec<u8>> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let binary = Some((*b"BIN\0", self.binary)).filter(|binary| !binary.1.is_empty());
        let mut chunks: Vec<_> = [(*b"JSON", text)].into_iter().chain(binary).chain(self.chunks).collect();
        chunks.iter_mut().for_each(|(_, data)| data.resize(data.len().next_multiple_of(4), 0));
        let length = HEADER_BYTES + chunks.iter().map(|(_, data)| 8 + data.len()).sum::<usize>();
        let Ok(length) = u32::try_from(length) else { bail!("the model is larger than the 4 GiB that a GLB holds") };
        let mut bytes = [*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].concat();
        bytes.reserve_exact(length as usize - HEADER_BYTES);
        for (kind, data) in &chunks {
            bytes.extend((data.len() as u32).to_le_bytes().iter().chain(kind));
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
