//! Faces sorted onto the joints that carry them.

use std::collections::{BTreeMap, HashMap};

use glam::Affine3A;

use super::Part;
use crate::skeleton::{JointId, Skeleton};

/// A vertex's way from the base. In a tree its last joint stands for the whole of it, which
/// keeps the map linear in size however deep the tree is.
#[derive(Debug, Clone, Copy)]
struct Path {
    end: Option<JointId>,
    slot: usize,
}

/// One part's faces, each stored on the joint that owns all three of its corners.
///
/// The others are junction faces. A map from vertex to path gives each of their corners its
/// own joint's transform, so that rigid skinning leaves the mesh in one piece. This is derived
/// from the weights, and no result depends on the map's order.
#[derive(Debug, Clone)]
pub struct FaceTree {
    /// Triangle indices by joint, and the joint's skin slot.
    on_joint: BTreeMap<(Option<JointId>, usize), Vec<u32>>,
    junctions: Vec<u32>,
    paths: HashMap<u32, Path>,
}

impl FaceTree {
    /// Sorts the faces of `part`.
    pub fn new(skeleton: &Skeleton, part: &Part) -> Self {
        let mut tree = Self { on_joint: BTreeMap::new(), junctions: Vec::new(), paths: HashMap::new() };
        for (face, corners) in part.mesh.triangles.iter().enumerate() {
            let slots = corners.map(|vertex| part.slots(vertex as usize).next().map_or(0, |heaviest| heaviest.0));
            if slots[0] == slots[1] && slots[1] == slots[2] {
                tree.on_joint.entry((part.slot_joint(skeleton, slots[0]), slots[0])).or_default().push(face as u32);
            } else {
                tree.junctions.push(face as u32);
                let path = |slot| Path { end: part.slot_joint(skeleton, slot), slot };
                tree.paths.extend(corners.iter().copied().zip(slots.map(path)));
            }
        }
        tree
    }

    /// Each joint's own faces, parents first. Faces that no joint carries come under none.
    pub fn faces_by_joint(&self) -> impl Iterator<Item = (Option<JointId>, &[u32])> {
        self.on_joint.iter().map(|(&(joint, _), faces)| (joint, faces.as_slice()))
    }

    /// The faces whose corners belong to different joints.
    pub fn junction_faces(&self) -> &[u32] {
        &self.junctions
    }

    /// The joints from the base to the owner of `vertex`, if it is a corner of a junction face.
    pub fn junction_path(&self, skeleton: &Skeleton, vertex: u32) -> Option<Vec<JointId>> {
        let mut path: Vec<_> = skeleton.ancestry(self.paths.get(&vertex)?.end?).collect();
        path.reverse();
        Some(path)
    }

    /// Calls `carry` for each corner of each face, with the one transform that moves it.
    pub(super) fn for_each_corner(&self, part: &Part, palette: &[Affine3A], mut carry: impl FnMut(usize, &Affine3A)) {
        let corners = |face: &u32| part.mesh.triangles[*face as usize];
        for (&(_, slot), faces) in &self.on_joint {
            faces.iter().flat_map(corners).for_each(|vertex| carry(vertex as usize, &palette[slot]));
        }
        for vertex in self.junctions.iter().flat_map(corners) {
            carry(vertex as usize, &palette[self.paths[&vertex].slot]);
        }
    }
}
