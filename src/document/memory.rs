//! How much memory one version of a model holds that another does not share.

use std::collections::HashSet;
use std::sync::Arc;

use super::Document;
use crate::clip::Track;
use crate::mesh::Mesh;
use crate::skeleton::Joint;
use crate::skin::Part;

fn mesh_bytes(mesh: &Mesh) -> usize {
    /// A position, a normal, a tangent and a pair of UVs; a morph target has about half that.
    const VERTEX_BYTES: usize = 48;
    mesh.positions.len() * VERTEX_BYTES * (2 + mesh.morphs.len()) / 2 + size_of_val(&mesh.triangles[..])
}

/// Roughly the bytes that dropping `document` would free, while `other` is kept.
pub(crate) fn unshared_bytes(document: &Document, other: &Document) -> usize {
    let [mine, theirs] = [(document, other), (other, document)].map(|(one, another)| {
        let shared: HashSet<_> = another.clips.iter().map(Arc::as_ptr).collect();
        let own = one.clips.iter().filter(move |clip| !shared.contains(&Arc::as_ptr(clip)));
        let keys = own.flat_map(|clip| clip.all_tracks()).flat_map(|track| [&track.times, &track.values]);
        let keys = keys.map(|keys| (Arc::as_ptr(keys).addr(), size_of_val(&keys[..])));
        let meshes = one.all_parts().map(|part| (Arc::as_ptr(&part.mesh).addr(), mesh_bytes(&part.mesh)));
        let weights = one.all_parts().flat_map(|part| &part.binding).map(|binding| &binding.weights);
        let weights = weights.map(|weights| (Arc::as_ptr(weights).addr(), weights.bytes()));
        // A skeleton's derived tables are about twice its joints.
        let skeleton = (Arc::as_ptr(&one.skeleton).addr(), 3 * one.skeleton.len() * size_of::<Joint>());
        keys.chain(meshes).chain(weights).chain([skeleton]).collect::<HashSet<_>>()
    });
    let tables = document.all_parts().count() * size_of::<Part>() + document.clips.len() * size_of::<Track>();
    tables + mine.difference(&theirs).map(|block| block.1).sum::<usize>()
}
