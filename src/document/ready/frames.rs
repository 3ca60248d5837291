//! A skeleton with its scales and its still, empty nodes applied, and keys that move it as the old one moved.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::clip::{Property, Track};
use crate::error::Result;
use crate::math::{Transform, safe_inverse};
use crate::skeleton::{Joint, JointId, Skeleton};

/// Takes one node's old local transforms to its new ones.
#[derive(Debug, Clone, Copy)]
struct Conversion {
    /// From its old parent's space to its new parent's.
    above: Affine3A,
    /// A rotation is multiplied by these, on the left and on the right.
    turns: [Quat; 2],
    /// The old scale that becomes 1.
    scale: Vec3,
}

impl Conversion {
    /// Converts one row of a key. A spline's tangent takes no offset.
    fn convert(&self, property: Property, row: &mut [f32], is_tangent: bool) {
        match property {
            Property::Translation if is_tangent => {
                self.above.transform_vector3(Vec3::from_slice(row)).write_to_slice(row)
            }
            Property::Translation => self.above.transform_point3(Vec3::from_slice(row)).write_to_slice(row),
            Property::Rotation => (self.turns[0] * Quat::from_slice(row) * self.turns[1]).write_to_slice(row),
            Property::Scale => (Vec3::from_slice(row) / self.scale).write_to_slice(row),
            Property::Morphs => {}
        }
    }
}

/// The rotation of a matrix that may scale and mirror. It conjugates a turn as the matrix does.
fn proper_rotation(matrix: Mat3A) -> Quat {
    let matrix = matrix * matrix.determinant().signum();
    let x = matrix.x_axis.normalize_or(glam::Vec3A::X);
    let z = x.cross(matrix.y_axis).normalize_or(x.any_orthonormal_vector());
    Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z)).normalize()
}

/// Each list but `joints` is by the old skeleton's nodes.
pub(super) struct Frames {
    pub joints: Vec<Joint>,
    /// The new joint that each is, if it is kept.
    pub ids: Vec<Option<JointId>>,
    /// The nearest kept node that each is, or hangs from.
    pub carriers: Vec<Option<JointId>>,
    /// Each one's old frame at rest, in the new model space. A scale of zero counts as 1.
    pub old: Vec<Affine3A>,
    /// The same with no scale.
    pub new: Vec<Affine3A>,
    conversions: Vec<Conversion>,
}

impl Frames {
    /// `placing` takes the old model space to the new one. A node that is not kept must be still, or carry no kept one.
    /// `root` gets the axes of the model.
    pub fn new(skeleton: &Skeleton, is_kept: &[bool], placing: Affine3A, root: Option<JointId>) -> Self {
        let (joints, ids, carriers, old, new, conversions) = Default::default();
        let mut frames = Self { joints, ids, carriers, old, new, conversions };
        for node in skeleton.nodes() {
            let Joint { parent, rest, .. } = skeleton[node];
            // A prop that is hidden by a scale of zero must be able to grow again.
            let scale = Vec3::select(rest.scale.cmpeq(Vec3::ZERO), Vec3::ONE, rest.scale);
            let old_above = parent.map_or(placing, |parent| frames.old[parent.index()]);
            let old = old_above * Transform { scale, ..rest }.to_affine();
            let rotation = if Some(node) == root { Quat::IDENTITY } else { proper_rotation(old.matrix3) };
            let new = Affine3A::from_rotation_translation(rotation, old.translation.into());
            let carrier = parent.and_then(|parent| frames.carriers[parent.index()]);
            let to_parent = carrier.map_or(Affine3A::IDENTITY, |carrier| safe_inverse(&frames.new[carrier.index()]));
            let above = to_parent * old_above;
            let local = Transform { scale: rest.scale / scale, ..Transform::from_affine(to_parent * new) };
            let left = proper_rotation(above.matrix3);
            frames.conversions.push(Conversion {
                above,
                turns: [left, (left * rest.rotation).inverse() * local.rotation],
                scale,
            });
            frames.ids.push(is_kept[node.index()].then(|| JointId::new(frames.joints.len())));
            frames.carriers.push(if is_kept[node.index()] { Some(node) } else { carrier });
            frames.old.push(old);
            frames.new.push(new);
            if is_kept[node.index()] {
                let own = &skeleton[node];
                let mut joint = Joint::new(&own.name, carrier.and_then(|carrier| frames.ids[carrier.index()]), local);
                if !own.is_inferred {
                    (joint.limits, joint.frame) =
                        (own.limits, own.frame.map(|frame| proper_rotation(placing.matrix3) * frame));
                }
                frames.joints.push(joint);
            }
        }
        frames
    }

    pub fn id(&self, node: JointId) -> Option<JointId> {
        self.ids[node.index()]
    }

    pub fn skeleton(&self) -> Result<Arc<Skeleton>> {
        Skeleton::new(self.joints.clone()).map(Arc::new)
    }

    /// None if its joint is left out.
    pub fn track(&self, old: &Track) -> Option<Track> {
        let (mut track, conversion) =
            (Track { joint: self.id(old.joint)?, ..old.clone() }, self.conversions[old.joint.index()]);
        for (at, row) in Arc::make_mut(&mut track.values).chunks_mut(old.width()).enumerate() {
            conversion.convert(old.property, row, at % old.rows() != old.rows() / 2);
        }
        Some(track)
    }
}
