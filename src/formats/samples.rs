//! Our own models.

use std::path::Path;

use super::file::Location;
use super::gltf;
use crate::document::{Document, Provenance};
use crate::platform::IS_WEB;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sample {
    Mannequin,
    Dog,
    Bird,
    /// A bare mesh.
    Troll,
}

impl Sample {
    pub const ALL: [Self; 4] = [Self::Mannequin, Self::Dog, Self::Bird, Self::Troll];

    pub fn name(self) -> &'static str {
        ["mannequin", "dog", "bird", "troll"][self as usize]
    }

    /// A page has the mannequin alone, and fetches each of the others when it is chosen.
    pub fn is_built_in(self) -> bool {
        !IS_WEB || self == Self::Mannequin
    }

    /// It must be [built in](Self::is_built_in).
    pub fn open(self) -> Document {
        let bytes: &[u8] = match self {
            Self::Dog if !IS_WEB => include_bytes!("../../models/dog.glb"),
            Self::Bird if !IS_WEB => include_bytes!("../../models/bird.glb"),
            Self::Troll if !IS_WEB => include_bytes!("../../models/troll.glb"),
            _ => include_bytes!("../../models/mannequin.glb"),
        };
        let read = gltf::read(
            bytes.to_vec(),
            Location::Memory(&Path::new(self.name()).with_extension("glb")),
            &mut Vec::new(),
        );
        Document { provenance: Provenance::built_in(), ..read.expect("a test opens the built-in models") }
    }
}
