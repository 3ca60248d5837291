//! Looking at the ground. Lengths are metres.

use glam::{Quat, Vec3};

use super::build::Leg;
use crate::ragdoll::Surroundings;

/// In radians.
const MAX_TILT: f32 = 0.15;

#[derive(Debug, Clone)]
pub(crate) struct Terrain<'a> {
    pub surroundings: Surroundings<'a>,
    /// How far above a place the look starts. Anything lower than that is ground, or a wall.
    pub headroom: f32,
}

/// Where a foot lies flat: the ground below its ankle.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Foothold {
    pub place: Vec3,
    pub normal: Vec3,
    pub heading: f32,
}

impl Foothold {
    pub fn orientation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.normal) * Quat::from_rotation_y(self.heading)
    }
}

impl Terrain<'_> {
    /// The ground above or below `place`, and its normal.
    pub fn under(&self, place: Vec3) -> (Vec3, Vec3) {
        let hit = self.surroundings.cast_ray(place + Vec3::Y * self.headroom, Vec3::NEG_Y * 20.0 * self.headroom);
        hit.map_or((place, Vec3::Y), |hit| (hit.position, hit.normal))
    }

    /// The place nearest `wanted`, before or behind it, where the whole sole finds ground that is
    /// within `rise` of the other foot's `level`.
    pub fn foothold(&self, leg: &Leg, wanted: Vec3, heading: f32, (level, rise): (f32, f32)) -> Foothold {
        let (forward, length) = (Quat::from_rotation_y(heading) * Vec3::Z, leg.sole[0] + leg.sole[1] + 0.2 * rise);
        let judge = |offset: f32| {
            let (place, normal) = self.under(wanted.with_y(level) + forward * offset);
            let off = |along: f32| (self.under(place + forward * along).0 - place).dot(normal) / length;
            // Toes against a riser are much worse than toes over an edge.
            let blocked =
                [-leg.sole[0] - 0.12 * length, leg.sole[1] + 0.12 * length].map(|end| f32::from(off(end) > 0.05));
            let hanging = [-0.5 * leg.sole[0], 0.6 * leg.sole[1]].map(|end| f32::from(off(end) < -0.05));
            let is_unfit = (place.y - level).abs() > rise || normal.y < 0.7;
            let fault = 3.0 * (blocked[0] + blocked[1]) + hanging[0] + hanging[1] + 9.0 * f32::from(is_unfit);
            // An ankle tilts little to the side, so across a slope the foot stands on its edge.
            let (normal, across) = (if normal.y < 0.7 { Vec3::Y } else { normal }, Vec3::Y.cross(forward));
            let excess = normal.dot(across) - normal.dot(across).clamp(-MAX_TILT, MAX_TILT);
            let (place, normal) =
                (place + Vec3::Y * excess.abs() * leg.half_width, (normal - across * excess).normalize());
            (fault + offset.abs() / length, Foothold { place, normal, heading })
        };
        let first = judge(0.0);
        let others =
            (1..=12).flat_map(|at| [-1.0, 1.0].map(|way| way * at as f32 * length / 12.0)).filter(|_| first.0 > 0.0);
        others.map(judge).fold(first, |best, other| if other.0 < best.0 { other } else { best }).1
    }
}
