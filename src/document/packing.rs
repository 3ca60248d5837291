//! A model as serde sends it to a worker, for `#[serde(with = …)]`. It has all but its source, whose type only `formats` knows.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Document, Provenance};
use crate::clip::Clip;
use crate::platform::sharing::Shared;
use crate::settings::{Humanoid, Physics};
use crate::skeleton::Skeleton;
use crate::skin::{Part, Skin};

#[derive(Serialize, Deserialize)]
struct Fields(
    Shared<Skeleton>,
    [Vec<Part>; 2],
    Vec<Shared<Skin>>,
    Vec<Shared<Clip>>,
    Humanoid,
    Physics,
    bool,
    Provenance,
);

pub(crate) fn serialize<S: Serializer>(document: &Document, to: S) -> Result<S::Ok, S::Error> {
    let Document {
        skeleton,
        parts,
        unshown,
        spare_skins,
        humanoid,
        clips,
        physics,
        has_automatic_weights,
        source: _,
        provenance,
    } = document.clone();
    let (skins, clips) = (spare_skins.into_iter().map(Shared).collect(), clips.iter().cloned().map(Shared).collect());
    Fields(Shared(skeleton), [parts, unshown], skins, clips, humanoid, physics, has_automatic_weights, provenance)
        .serialize(to)
}

pub(crate) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Document, D::Error> {
    let Fields(Shared(skeleton), [parts, unshown], skins, clips, humanoid, physics, has_automatic_weights, provenance) =
        Fields::deserialize(from)?;
    let (spare_skins, clips) =
        (skins.into_iter().map(|skin| skin.0).collect(), clips.into_iter().map(|clip| clip.0).collect());
    Ok(Document {
        skeleton,
        parts,
        unshown,
        spare_skins,
        humanoid,
        clips,
        physics,
        has_automatic_weights,
        source: None,
        provenance,
    })
}
