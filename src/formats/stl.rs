//! STL, binary and ASCII, through `stl_io`. It has triangles alone, and no units or up.

use std::io::Cursor;

use glam::Vec3;

use super::MAX_VERTICES;
use super::file::{Location, decode_text};
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::mesh::{Mesh, Weld};
use crate::skeleton::Skeleton;
use crate::skin::Part;

/// A binary file has a title of any bytes, then the count of its triangles, then those.
const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const TRIANGLE_BYTES: u64 = 50;

fn corners(bytes: &[u8]) -> Result<Vec<Vec3>> {
    let damaged = |error: std::io::Error| Error::new(format!("the STL is damaged or truncated: {error}"));
    let (mut source, mut corners) = (Cursor::new(bytes), Vec::new());
    for triangle in stl_io::create_stl_reader(&mut source).map_err(damaged)? {
        corners.extend(triangle.map_err(damaged)?.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    Ok(corners)
}

pub(super) fn read(mut bytes: Vec<u8>, location: Location) -> Result<Document> {
    // Many binary files start with "solid" too. No text has a count's last byte, which is small, beside another zero.
    let count = bytes.get(TITLE_BYTES..HEADER_BYTES).and_then(|count| count.try_into().ok()).map(u32::from_le_bytes);
    let is_utf16 = encoding_rs::Encoding::for_bom(&bytes).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8);
    let corners = match count.filter(|&count| count >> 24 < u32::from(b'\t') && !is_utf16) {
        Some(count) => {
            let length = HEADER_BYTES as u64 + TRIANGLE_BYTES * u64::from(count);
            ensure!(
                length <= bytes.len() as u64,
                "the file is truncated: it has {} of its {length} bytes",
                bytes.len()
            );
            bytes[..TITLE_BYTES].fill(0);
            corners(&bytes)?
        }
        None => {
            // `stl_io` reads one named solid, in lower case.
            let text = decode_text(&bytes).to_lowercase();
            ensure!(text.trim_start().starts_with("solid"), "this is not an STL");
            ensure!(text.contains("endsolid"), "the file is truncated: it has no \"endsolid\"");
            let facets = text
                .lines()
                .filter(|line| !["solid", "endsolid"].iter().any(|word| line.trim_start().starts_with(word)));
            corners(
                ["solid all"].into_iter().chain(facets).chain(["endsolid"]).collect::<Vec<_>>().join("\n").as_bytes(),
            )?
        }
    };
    drop(bytes);
    ensure!(corners.iter().all(|corner| corner.is_finite()), "a position is not finite");
    let Weld { positions, of_vertex } = Weld::new(&corners);
    ensure!(positions.len() <= MAX_VERTICES, LimitExceeded: "it passes the limit of {MAX_VERTICES} vertices");
    let mut mesh = Mesh::new(positions, of_vertex.as_chunks().0.to_vec());
    mesh.smooth_normals();
    Document::new(Skeleton::default(), vec![Part::new(location.stem(), mesh)])
}
