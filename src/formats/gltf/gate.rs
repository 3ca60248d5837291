//! The last defence before a save: the new bytes are opened, which checks every index and number that is used, and
//! what they hold is compared with the model.

use std::collections::HashMap;

use glam::Affine3A;

use super::write::Layout;
use crate::clip::Clip;
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::skeleton::JointId;
use crate::skin::Part;

/// As a share of the numbers compared. What is written is exact, but reading normalises rotations and weights.
const TOLERANCE: f32 = 1e-4;

fn is_near(a: &Affine3A, b: &Affine3A) -> bool {
    let scale = |matrix: &Affine3A| matrix.to_cols_array().into_iter().fold(0.0, |most: f32, x| most.max(x.abs()));
    a == b || a.abs_diff_eq(*b, TOLERANCE * scale(a))
}

pub(super) fn check(document: &Document, layout: &Layout, bytes: &[u8]) -> Result<()> {
    let saved = super::read(bytes.to_vec(), crate::formats::file::Location::Check, &mut Vec::new())?;
    let (ours, theirs) = (document.skeleton(), saved.skeleton());
    let by_node: HashMap<_, _> = theirs.nodes().filter_map(|id| Some((theirs[id].origin?, id))).collect();
    let ids: Option<Vec<JointId>> = layout.nodes.iter().map(|node| by_node.get(node).copied()).collect();
    let ids = ids.ok_or_else(|| Error::new("a node is missing"))?;
    for node in ours.nodes() {
        let (was, is) = (&ours[node], &theirs[ids[node.index()]]);
        // Roots may have been given a common one, which does not move them.
        let is_in_place = match was.parent {
            Some(parent) => {
                is.parent == Some(ids[parent.index()]) && is_near(&was.rest.to_affine(), &is.rest.to_affine())
            }
            None => is_near(&ours.rest_model()[node], &theirs.rest_model()[ids[node.index()]]),
        };
        ensure!(is_in_place, "\"{}\" has moved", was.name);
        ensure!(was.is_plain || !is.is_plain, "\"{}\" is no longer a joint", was.name);
    }

    ensure!(
        saved.parts.len() == document.parts.len(),
        "it shows {} meshes of {}",
        saved.parts.len(),
        document.parts.len()
    );
    let address = |part: &Part| Some((theirs[part.node?].origin?, part.origin?));
    let by_address: HashMap<_, _> = saved.all_parts().filter_map(|part| Some((address(part)?, part))).collect();
    for (part, address) in document.all_parts().zip(&layout.parts) {
        let is_whole = by_address.get(address).is_some_and(|read| match (&part.binding, &read.binding) {
            _ if part.mesh.positions != read.mesh.positions || part.mesh.triangles != read.mesh.triangles => false,
            (None, None) => is_near(&part.bind_to_rest(ours), &read.bind_to_rest(theirs)),
            (Some(was), Some(is)) => {
                was.skin.joints.iter().map(|joint| ids[joint.index()]).eq(is.skin.joints.iter().copied())
                    && was.skin.inverse_binds.iter().zip(&is.skin.inverse_binds).all(|(a, b)| is_near(a, b))
                    && was.weights.is_near(&is.weights, TOLERANCE)
            }
            _ => false,
        });
        ensure!(is_whole, "the mesh \"{}\" has changed", part.name);
    }

    ensure!(saved.clips.len() == layout.clips.len(), "it has {} clips of {}", saved.clips.len(), layout.clips.len());
    for (&at, read) in layout.clips.iter().zip(saved.clips()) {
        let clip = &document.clips[at];
        ensure!(is_same_clip(clip, read, &ids), "the clip \"{}\" has changed", clip.name);
    }
    Ok(())
}

fn is_same_clip(clip: &Clip, read: &Clip, ids: &[JointId]) -> bool {
    let ours: HashMap<_, _> = clip.tracks.iter().map(|t| ((ids[t.joint.index()], t.property), t)).collect();
    let theirs: HashMap<_, _> = read.tracks.iter().map(|t| ((t.joint, t.property), t)).collect();
    (clip.layers.len(), clip.pins.len(), clip.events.len()) == (read.layers.len(), read.pins.len(), read.events.len())
        && ours.iter().all(|(channel, track)| {
            theirs.get(channel).is_some_and(|read| track.has_keys_of(read) || track.canonical().has_keys_of(read))
        })
}
