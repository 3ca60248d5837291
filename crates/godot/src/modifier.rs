//! What reads a skeleton's pose after its animation, and writes Sinew's in its place.

use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use sinew_runtime::math::Transform;

use crate::convert::{quat, quaternion, vec3, vector3};

/// One of the runtime's joints.
pub struct Bone {
    pub number: i32,
    /// As the game's animation has it, and as it is to be shown.
    pub animated: Transform,
    pub shown: Transform,
}

#[derive(GodotClass)]
#[class(base = SkeletonModifier3D, init, internal)]
pub struct SinewModifier {
    base: Base<SkeletonModifier3D>,
    pub bones: Vec<Bone>,
    pub reads: bool,
    pub writes: bool,
}

#[godot_api]
impl ISkeletonModifier3D for SinewModifier {
    fn process_modification_with_delta(&mut self, _seconds: f64) {
        let Some(mut skeleton) = self.base().get_skeleton() else { return };
        for Bone { number, animated, shown } in &mut self.bones {
            if self.reads {
                animated.translation = vec3(skeleton.get_bone_pose_position(*number));
                animated.rotation = quat(skeleton.get_bone_pose_rotation(*number));
            }
            if self.writes {
                skeleton.set_bone_pose_position(*number, vector3(shown.translation));
                skeleton.set_bone_pose_rotation(*number, quaternion(shown.rotation));
            }
        }
    }
}
