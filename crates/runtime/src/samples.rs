//! Small skeletons for the tests of both crates.

use glam::Vec3;

use crate::math::Transform;
use crate::skeleton::{Joint, JointId, Limits, Skeleton};

/// Joints from (name, parent, model-space position).
pub(crate) fn skeleton_of(rows: &[(&str, Option<usize>, [f32; 3])]) -> Skeleton {
    let joint = |&(name, parent, position): &(&str, Option<usize>, [f32; 3])| {
        let above = parent.map_or(Vec3::ZERO, |p| rows[p].2.into());
        Joint::new(name, parent.map(JointId::new), Transform::from_translation(Vec3::from(position) - above))
    };
    Skeleton::new(rows.iter().map(joint).collect()).unwrap()
}

/// Three unit bones along Z, with a ball joint and then a one-way hinge.
pub(crate) fn arm() -> Skeleton {
    let mut arm = skeleton_of(&[
        ("base", None, [0.0; 3]),
        ("shoulder", Some(0), [0.0, 0.0, 1.0]),
        ("elbow", Some(1), [0.0, 0.0, 2.0]),
        ("hand", Some(2), [0.0, 0.0, 3.0]),
    ]);
    arm.set_limits(JointId::new(1), Limits::new([-90.0, 90.0], [-45.0, 45.0], [-90.0, 90.0])).unwrap();
    arm.set_limits(JointId::new(2), Limits::new([0.0, 120.0], [0.0; 2], [0.0; 2])).unwrap();
    arm
}
