//! An orbit camera, at any scale.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{EulerRot, Mat4, Quat, Vec2, Vec3};

use crate::math::Bounds;
use crate::math::geometry::Ray;

/// From the bottom of the picture to the top, in radians. A long lens flatters a figure.
const FIELD_OF_VIEW: f32 = 0.56;
/// What is framed fills this share of the picture.
const FILL: f32 = 0.84;
/// An orthographic picture is taken from this many times as far away, where perspective is under a pixel. It shows the
/// second number of its usual distances before and behind its target.
const ORTHOGRAPHIC: [f32; 2] = [400.0, 30.0];
/// In camera distances from the target: a followed point roams freely within the first, and cannot outrun the second.
const FOLLOW_SLACK: f32 = 0.035;
const FOLLOW_LEASH: f32 = 0.045;
/// How fast the camera drifts after it, in 1/s.
const FOLLOW_RATE: f32 = 7.0;
/// In radians: a row of figures is seen no further from square on than this, and from at least so high.
const MAX_ROW_YAW: f32 = 0.4;
const MIN_ROW_PITCH: f32 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Camera {
    pub target: Vec3,
    pub distance: f32,
    /// In radians: round from +Z, and up from level.
    pub yaw: f32,
    pub pitch: f32,
    pub is_orthographic: bool,
}

impl Camera {
    /// A three-quarter view of a model that faces `forward`. A long one is seen more from the side,
    /// and a flat one more from above.
    pub fn facing(bounds: Bounds, forward: Vec3) -> Self {
        let extent = bounds.extent();
        let is_long = extent.dot(forward.abs()) > 1.2 * extent.dot(Vec3::Y.cross(forward).abs());
        let pitch = if extent.y < 0.3 * bounds.size() { 0.5 } else { 0.2 };
        Self {
            target: bounds.centre(),
            distance: 2.5 * bounds.size(),
            yaw: forward.x.atan2(forward.z) + if is_long { 0.95 } else { 0.42 },
            pitch,
            is_orthographic: false,
        }
    }

    /// From so many degrees round from +Z. It has yet to be framed.
    pub fn from_side(degrees: f32) -> Self {
        Self { target: Vec3::ZERO, distance: 1.0, yaw: degrees.to_radians(), pitch: 0.15, is_orthographic: false }
    }

    pub fn orientation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }

    /// Fits `bounds` into a picture of this width over height.
    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        let (slope, from_model) = ((FIELD_OF_VIEW / 2.0).tan() * FILL, self.orientation().inverse());
        let needed = |corner: Vec3| {
            let seen = from_model * (corner - bounds.centre());
            0.6 * seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope
        };
        self.target = bounds.centre();
        self.distance = if bounds.extent() == Vec3::ZERO {
            3.0
        } else {
            bounds.corners().map(needed).into_iter().fold(0.0, f32::max)
        };
    }

    /// By radians.
    pub fn orbit(&mut self, by: Vec2) {
        (self.yaw, self.pitch) = (self.yaw - by.x, (self.pitch + by.y).clamp(-FRAC_PI_2, FRAC_PI_2));
    }

    /// Looks at its target from a direction. From above or below, the figure's `forward` is down the picture.
    pub fn look_from(&mut self, direction: Vec3, forward: Vec3) {
        let level = direction.with_y(0.0).normalize_or(forward);
        (self.yaw, self.pitch) = (level.x.atan2(level.z), direction.y.clamp(-1.0, 1.0).asin());
    }

    /// By a share of the picture's height.
    pub fn pan(&mut self, by: Vec2) {
        self.target +=
            self.orientation() * Vec3::new(-by.x, by.y, 0.0) * 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan();
    }

    /// Stays within sight of a model `size` long.
    pub fn zoom(&mut self, factor: f32, size: f32) {
        self.distance = (self.distance / factor).clamp(0.02 * size, 200.0 * size);
    }

    /// Turns no more than it must for figures set out along `row` not to hide each other.
    pub fn face_row(&mut self, row: Vec3) {
        let off_square = (self.yaw - row.x.atan2(row.z)).rem_euclid(PI) - FRAC_PI_2;
        self.yaw += off_square.clamp(-MAX_ROW_YAW, MAX_ROW_YAW) - off_square;
        self.pitch = self.pitch.max(MIN_ROW_PITCH);
    }

    /// Drifts after a point that went `from` one place `to` another in `seconds`, when it is far from the picture's
    /// middle, and keeps pace with a fast one. Returns whether it moved.
    pub fn follow(&mut self, [from, to]: [Vec3; 2], seconds: f32) -> bool {
        let beyond = |reach: f32| (to.distance(self.target) - reach * self.distance).max(0.0);
        let excess = beyond(FOLLOW_SLACK);
        let (drift, pull) =
            (excess * (1.0 - (-FOLLOW_RATE * seconds).exp()), beyond(FOLLOW_LEASH).min(from.distance(to)));
        self.target = self.target.move_towards(to, drift.max(pull));
        excess > 0.003 * self.distance
    }

    /// For a picture of `size` points.
    pub fn lens(&self, size: Vec2) -> Lens {
        let (orientation, size) = (self.orientation(), size.max(Vec2::ONE));
        let [setback, depth] = ORTHOGRAPHIC;
        let [setback, near, far] =
            if self.is_orthographic { [setback, setback - depth, setback + depth] } else { [1.0, 0.02, 300.0] };
        let (eye, slope) =
            (self.target + orientation * Vec3::Z * self.distance * setback, (FIELD_OF_VIEW / 2.0).tan() / setback);
        let projection =
            Mat4::perspective_rh_gl(2.0 * slope.atan(), size.x / size.y, near * self.distance, far * self.distance);
        Lens {
            eye,
            slope,
            distance: self.distance,
            orientation,
            size,
            to_clip: projection * Mat4::from_rotation_translation(orientation, eye).inverse(),
        }
    }
}

/// Between model space and a picture, whose points count from its top left.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lens {
    pub eye: Vec3,
    /// The camera's, whether or not the eye is set back for an orthographic picture.
    pub distance: f32,
    slope: f32,
    pub orientation: Quat,
    pub size: Vec2,
    pub to_clip: Mat4,
}

impl Lens {
    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    /// Half the picture's width and height, one unit from the eye.
    pub fn spread(&self) -> Vec2 {
        self.size / self.size.y * self.slope
    }

    /// None behind the eye.
    pub fn project(&self, place: Vec3) -> Option<Vec2> {
        let seen = self.orientation.inverse() * (place - self.eye);
        (seen.z < 0.0).then(|| (Vec2::new(seen.x, -seen.y) / -seen.z / self.spread() + 1.0) * self.size / 2.0)
    }

    pub fn ray(&self, point: Vec2) -> Ray {
        let across = (2.0 * point / self.size - 1.0) * self.spread();
        let direction = (self.orientation * Vec3::new(across.x, -across.y, -1.0)).normalize();
        // From far away a ray would lose the precision to hit small triangles.
        let setback = (FIELD_OF_VIEW / 2.0).tan() / self.slope;
        Ray { origin: self.eye + direction * (setback - ORTHOGRAPHIC[1]).max(0.0) * self.distance, direction }
    }

    /// The model units that one point of the picture covers at `place`.
    pub fn scale_at(&self, place: Vec3) -> f32 {
        (place - self.eye).dot(self.forward()).abs() * 2.0 * self.spread().y / self.size.y
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_pace_with_a_gallop_but_glides_to_a_figure_that_stands_far_off() {
        let (mut camera, seconds) = (Camera { distance: 2.0, ..Camera::from_side(0.0) }, 1.0 / 60.0);
        let at = |frame: u8| Vec3::X * 10.0 * seconds * f32::from(frame);
        for frame in 0..120 {
            camera.follow([at(frame), at(frame + 1)], seconds);
            assert!(camera.target.distance(at(frame + 1)) < 0.1);
        }
        assert!(camera.follow([Vec3::ZERO; 2], seconds));
        assert!((17.0..19.0).contains(&camera.target.x), "{}", camera.target);
    }

    #[test]
    fn a_framed_model_is_in_the_picture_at_any_scale() {
        for scale in [1e-3, 1.0, 1e4] {
            let bounds: Bounds =
                [Vec3::new(5.0, 0.0, -1.0) * scale, Vec3::new(8.0, 1.0, 0.0) * scale].into_iter().collect();
            let mut camera = Camera::facing(bounds, Vec3::Z);
            camera.frame(bounds, 0.5);
            let lens = camera.lens(Vec2::new(400.0, 800.0));
            let seen = bounds.corners().map(|corner| lens.project(corner).unwrap());
            assert!(seen.iter().all(|point| point.clamp(Vec2::ZERO, lens.size) == *point), "{seen:?}");
            assert!(seen.iter().any(|point| point.x > 330.0));
            let ray = lens.ray(seen[0]);
            assert!(ray.at(ray.origin.distance(bounds.min)).distance(bounds.min) < 1e-4 * scale);
        }
    }
}
