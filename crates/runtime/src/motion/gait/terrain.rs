//! Looking at the ground.

use glam::{Quat, Vec3};

use crate::body::{Kind, Leg, Rig};
use crate::ragdoll::Surroundings;

/// In leg lengths: the highest step that a figure takes, and how far above its hips it looks for ground.
pub(super) const HIGHEST_STEP: f32 = 0.55;
const HEADROOM: f32 = 0.3;
/// Ground is looked for this many times as far down as up.
const DEPTH: f32 = 20.0;
/// An ankle tilts to the side by this many radians at most.
const MAX_TILT: f32 = 0.15;
/// Ground whose normal rises less than this is a wall.
const MIN_NORMAL_Y: f32 = 0.7;
// In lengths of the sole.
/// It keeps this far from a riser.
const MARGIN: f32 = 0.12;
/// Ground that is this far above or below it is another stair.
const UNEVEN: f32 = 0.05;
/// So many other places are tried, before the wanted one and behind it.
const TRIES: usize = 12;
/// What each fault of a foothold is worth, as a distance from the wanted place.
const BLOCKED: f32 = 3.0;
const OVERHANGING: f32 = 1.0;
const UNFIT: f32 = 9.0;

#[derive(Debug, Clone, Copy)]
pub struct Terrain<'a> {
    pub surroundings: Surroundings<'a>,
    /// How far above a position the look starts. Anything lower than that is ground, or a wall.
    pub headroom: f32,
    pub highest_step: f32,
}

/// Where a foot lies flat: the ground below its ankle.
#[derive(Debug, Clone, Copy)]
pub struct Foothold {
    pub position: Vec3,
    pub normal: Vec3,
    pub heading: f32,
}

impl Foothold {
    pub fn orientation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.normal) * Quat::from_rotation_y(self.heading)
    }
}

impl<'a> Terrain<'a> {
    pub fn new(surroundings: Surroundings<'a>, rig: &Rig) -> Self {
        let headroom = rig.hip_height + HEADROOM * rig.leg_length;
        Self { surroundings, headroom, highest_step: HIGHEST_STEP * rig.leg_length }
    }

    /// The height of the ground under any point, for a figure that is on ground at about `level`. A swimmer has none.
    pub fn heights(self, rig: &Rig, level: f32) -> impl Fn(Vec3) -> f32 + Copy {
        let has_ground = rig.kind != Kind::Swimmer;
        move |point| match point.y - level {
            _ if !has_ground => f32::MIN,
            height if height > 2.0 * self.highest_step => level,
            _ => self.under(point.with_y(level)).0.y,
        }
    }

    /// The ground above or below `position`, and its normal, if there is any.
    pub fn find(&self, position: Vec3) -> Option<(Vec3, Vec3)> {
        let hit = self.surroundings.cast_ray(position + Vec3::Y * self.headroom, Vec3::NEG_Y * DEPTH * self.headroom);
        hit.map(|hit| (hit.position, hit.normal))
    }

    /// The same, or with none level ground at `position`.
    pub fn under(&self, position: Vec3) -> (Vec3, Vec3) {
        self.find(position).unwrap_or((position, Vec3::Y))
    }

    /// The place nearest `wanted`, before or behind it, where the whole sole finds ground within a step of that height.
    pub fn foothold(&self, leg: &Leg, wanted: Vec3, heading: f32) -> Foothold {
        let (forward, print) = (Quat::from_rotation_y(heading) * Vec3::Z, leg.sole.print);
        let length = print.extent().z + MARGIN * leg.height;
        let judge = |offset: f32| {
            let (position, normal) = self.under(wanted + forward * offset);
            let rise = |along: f32| (self.under(position + forward * along).0 - position).dot(normal) / length;
            let count =
                |ends: [f32; 2], sign: f32| ends.into_iter().filter(|&end| sign * rise(end) > UNEVEN).count() as f32;
            let is_unfit = (position.y - wanted.y).abs() > self.highest_step || normal.y < MIN_NORMAL_Y;
            let fault = BLOCKED * count([print.min.z - MARGIN * length, print.max.z + MARGIN * length], 1.0)
                + OVERHANGING * count([print.min.z / 2.0, print.max.z / 2.0], -1.0)
                + UNFIT * f32::from(is_unfit);
            // Across a slope the foot stands on its edge.
            let (normal, across) = (if normal.y < MIN_NORMAL_Y { Vec3::Y } else { normal }, Vec3::Y.cross(forward));
            let excess = normal.dot(across) - normal.dot(across).clamp(-MAX_TILT, MAX_TILT);
            let position = if is_unfit { wanted } else { position + Vec3::Y * excess.abs() * print.extent().x / 2.0 };
            (
                fault + offset.abs() / length,
                Foothold { position, normal: (normal - across * excess).normalize(), heading },
            )
        };
        let first = judge(0.0);
        let others = (1..=TRIES * usize::from(first.0 > 0.0))
            .flat_map(|at| [-1.0, 1.0].map(|sign| sign * at as f32 * length / TRIES as f32));
        others.map(judge).fold(first, |best, other| if other.0 < best.0 { other } else { best }).1
    }
}
