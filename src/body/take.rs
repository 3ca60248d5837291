//! A run of postures, and the passes that settle it on the floor: planting feet, and keeping skin above it.

use glam::{Quat, Vec3};

use super::limb_ik::LimbChain;
use super::posture::Posture;
use super::rig::Rig;
use crate::math::Frames;
use crate::math::geometry::smoothstep;
use crate::settings::BodyPart;

// Heights are shares of the leg's length.
/// A sole is planted below the first height, and free above the second. Below the third it keeps the height that is asked.
const CONTACT_HEIGHTS: [f32; 3] = [0.025, 0.075, 0.35];
/// A planted sole slower than this many leg lengths a second is meant to be still.
const CREEP: f32 = 0.3;
/// Seconds over which a correction fades, once a foot is free.
const EASING: f32 = 0.12;
/// How much firmer a planted foot's correction is.
const FIRMNESS: f32 = 1e4;
/// Skin may be this share of the figure's height under the floor: flesh gives.
const GIVE: f32 = 0.008;
/// In radians: how far a head, and then a chest, bends away from the floor before the whole figure is lifted.
const MAX_RELIEF: [f32; 2] = [0.6, 0.4];

/// What one sole does in each frame, in the take's space.
#[derive(Debug, Clone, Default)]
pub(crate) struct Footfalls {
    /// Of its lowest point, above the floor.
    pub heights: Vec<f32>,
    /// How far that point goes along the floor by the next frame.
    pub slips: Vec<Vec3>,
}

impl Footfalls {
    /// From 1 where it is planted to 0 where it is free.
    pub fn contact(&self, frame: usize, leg: &LimbChain) -> f32 {
        1.0 - smoothstep(
            (self.heights[frame] / leg.length - CONTACT_HEIGHTS[0]) / (CONTACT_HEIGHTS[1] - CONTACT_HEIGHTS[0]),
        )
    }
}

pub(crate) struct Take<'a> {
    pub rig: &'a Rig,
    pub postures: Vec<Posture>,
    pub frames: Frames,
    /// Its height, in the postures' space.
    pub floor: f32,
}

impl Take<'_> {
    pub fn footfalls(&self, leg: &LimbChain) -> Footfalls {
        let (rig, hull) = (self.rig, self.rig.hull(leg.last()));
        let lowest = |posture: &Posture| {
            posture.lowest(rig, hull).unwrap_or((usize::MAX, posture.bottom(rig, leg) - Vec3::Y * leg.bottom().y))
        };
        let lows: Vec<_> = self.postures.iter().map(lowest).collect();
        // The point that it rolls over between two frames is lowest in one or the other.
        let slip = |frame: usize| {
            let [now, next] = [frame, frame + 1].map(|at| &self.postures[at]);
            let moved = |at: usize| {
                hull.get(lows[at].0).map_or(lows[frame + 1].1 - lows[frame].1, |point| {
                    next.point(rig, point.owner, point.position) - now.point(rig, point.owner, point.position)
                })
            };
            moved(frame).midpoint(moved(frame + 1)).with_y(0.0)
        };
        Footfalls {
            heights: lows.iter().map(|low| low.1.y - self.floor).collect(),
            slips: (0..self.frames.count - 1).map(slip).collect(),
        }
    }

    fn lift(&mut self, heights: &[f32]) {
        for (posture, &height) in self.postures.iter_mut().zip(heights).filter(|pair| *pair.1 != 0.0) {
            posture.solve(self.rig, posture.pelvis(self.rig) + Vec3::Y * height);
        }
    }

    /// For each frame, how far a sole must rise to be at the height that is `wanted`.
    fn rises(&self, leg: &LimbChain, wanted: &Footfalls) -> Vec<f32> {
        let rise = |(frame, now): (usize, f32)| {
            let height = wanted.heights[frame].max(0.0)
                * smoothstep(wanted.heights[frame] / (CONTACT_HEIGHTS[0] * leg.length) - 0.5);
            ((height - now) * (1.0 - smoothstep(height / (CONTACT_HEIGHTS[2] * leg.length)))).max(-now)
        };
        self.footfalls(leg).heights.into_iter().enumerate().map(rise).collect()
    }

    /// Raises or lowers the whole figure so that its planted feet are on the floor on the mean, and its knees keep their bend.
    pub fn stand_on(&mut self, legs: &[(&LimbChain, Footfalls)]) {
        let rises: Vec<_> = legs.iter().map(|(leg, wanted)| self.rises(leg, wanted)).collect();
        let of_frame = |frame: usize| {
            let each = || {
                legs.iter().zip(&rises).map(move |((leg, wanted), rises)| (rises[frame], wanted.contact(frame, leg)))
            };
            each().map(|(rise, contact)| rise * contact).sum::<f32>() / each().map(|own| own.1).sum::<f32>().max(1.0)
        };
        self.lift(&self.frames.smoothed(&(0..self.frames.count).map(of_frame).collect::<Vec<_>>(), EASING / 2.0));
    }

    /// Makes each sole do what is wanted of it while it is near the floor, and disturbs the legs as little as that allows.
    pub fn plant(&mut self, legs: &[(&LimbChain, Footfalls)], may_crouch: bool) {
        let (rig, frames) = (self.rig, self.frames);
        let ankles = |(leg, wanted): &(&LimbChain, Footfalls)| {
            let (now, rises) = (self.footfalls(leg), self.rises(leg, wanted));
            let step = |frame: usize| {
                let contact = wanted.contact(frame, leg).min(wanted.contact(frame + 1, leg));
                let slip = wanted.slips[frame]
                    * smoothstep(wanted.slips[frame].length() * frames.fps / (CREEP * leg.length) - 1.0);
                (
                    (slip - now.slips[frame]) * contact,
                    (EASING * frames.fps).powi(2) * (1.0 + FIRMNESS * contact.powi(4)),
                )
            };
            let [x, z] = [0, 2].map(|axis| {
                frames.integrated(
                    &(0..frames.count - 1).map(step).map(|(slip, weight)| (slip[axis], weight)).collect::<Vec<_>>(),
                )
            });
            (0..frames.count)
                .map(|frame| self.postures[frame].bottom(rig, leg) + Vec3::new(x[frame], rises[frame], z[frame]))
                .collect::<Vec<_>>()
        };
        let ankles: Vec<_> = legs.iter().map(ankles).collect();
        let shortfall = |frame: usize| {
            let of_leg = |((leg, wanted), ankles): (&(&LimbChain, Footfalls), &Vec<Vec3>)| {
                let span = self.postures[frame].position(leg.bones[0]) - ankles[frame];
                let room =
                    (leg.reach().powi(2) - span.with_y(0.0).length_squared()).max((leg.reach() / 2.0).powi(2)).sqrt();
                (span.y - room).max(0.0) * wanted.contact(frame, leg)
            };
            legs.iter().zip(&ankles).map(of_leg).fold(0.0, f32::max) * f32::from(may_crouch)
        };
        let drops = frames.envelope(&(0..frames.count).map(shortfall).collect::<Vec<_>>(), EASING / 2.0);
        self.lift(&drops.iter().map(|drop| -drop).collect::<Vec<_>>());
        for (frame, posture) in self.postures.iter_mut().enumerate() {
            for ((leg, _), ankles) in legs.iter().zip(&ankles) {
                posture.move_end(rig, leg, ankles[frame]);
            }
            posture.solve(rig, posture.pelvis(rig));
        }
    }

    /// The lowest point in each frame of the segments that `is_chosen`, with its depth past what flesh gives as its Y.
    fn depths(&self, is_chosen: impl Fn(&super::rig::Segment) -> bool) -> Vec<Vec3> {
        let (rig, limit) = (self.rig, self.floor - GIVE * self.rig.bounds.max.y);
        let chosen: Vec<_> = rig.segments.iter().filter(|segment| is_chosen(segment)).collect();
        let lowest = |posture: &Posture| {
            chosen
                .iter()
                .filter_map(|segment| posture.lowest(rig, &segment.hull))
                .map(|low| low.1)
                .min_by(|a, b| a.y.total_cmp(&b.y))
        };
        self.postures
            .iter()
            .map(|posture| lowest(posture).map_or(Vec3::ZERO, |low| low.with_y((limit - low.y).max(0.0))))
            .collect()
    }

    /// Lifts the head, the trunk and the legs down to the ankles out of the floor.
    pub fn clear_trunk(&mut self) {
        self.clear_parts(&[BodyPart::Head, BodyPart::Trunk, BodyPart::Leg]);
    }

    /// Bends a big head, and then the chest, away from the floor, and lifts the figure by what is left of `parts` in it.
    pub fn clear_parts(&mut self, parts: &[BodyPart]) {
        let (rig, plan) = (self.rig, &*self.rig.plan);
        let chest = plan.spine.get(1).filter(|_| plan.is_upright);
        for (top, most) in [plan.head.as_ref(), chest]
            .into_iter()
            .zip(MAX_RELIEF)
            .filter_map(|(top, most)| Some((*top?, most)))
            .filter(|top| top.0 != plan.order[0])
        {
            let is_above = |joint| plan.ancestry(joint).any(|above| above == top);
            let depths = self
                .depths(|segment| matches!(segment.part, BodyPart::Head | BodyPart::Trunk) && is_above(segment.joint));
            let relief = |(posture, low): (&Posture, &Vec3)| {
                let (outward, lever) = (*low - posture.position(top)).with_y(0.0).normalize_and_length();
                outward.cross(Vec3::Y)
                    * (low.y / lever.max(f32::MIN_POSITIVE)).min(most)
                    * smoothstep(lever / low.y.max(f32::MIN_POSITIVE))
            };
            let reliefs =
                self.frames.smoothed(&self.postures.iter().zip(&depths).map(relief).collect::<Vec<_>>(), EASING);
            for (posture, relief) in self.postures.iter_mut().zip(reliefs).filter(|pair| pair.1 != Vec3::ZERO) {
                posture.rotate_branch(rig, top, Quat::from_scaled_axis(relief));
                posture.solve(rig, posture.pelvis(rig));
            }
        }
        let is_carried = |joint| {
            rig.legs.iter().any(|leg| leg.last() == joint)
                || rig
                    .arms
                    .iter()
                    .any(|arm| arm.bones[0] != joint && (arm.last() == joint || arm.bones.contains(&joint)))
        };
        let bears = |segment: &super::rig::Segment| parts.contains(&segment.part) && !is_carried(segment.joint);
        let depths: Vec<_> = self.depths(bears).iter().map(|low| low.y).collect();
        self.lift(&self.frames.envelope(&depths, EASING / 2.0));
    }

    /// Bends each leg whose sole is in the floor.
    pub fn clear_feet(&mut self) {
        for leg in &self.rig.legs {
            let depths = self.depths(|segment| segment.part != BodyPart::Prop && segment.joint == leg.last());
            for (posture, low) in self.postures.iter_mut().zip(depths).filter(|pair| pair.1.y > 0.0) {
                posture.move_end(self.rig, leg, posture.bottom(self.rig, leg) + Vec3::Y * low.y);
                posture.solve(self.rig, posture.pelvis(self.rig));
            }
        }
    }

    /// Bends long arms, so that the hands stay on the floor and not in it.
    pub fn clear_arms(&mut self) {
        const PASSES: usize = 3;
        for arm in self.rig.arms.iter().cycle().take(PASSES * self.rig.arms.len()) {
            let is_own = |segment: &super::rig::Segment| {
                segment.part != BodyPart::Prop
                    && (segment.joint == arm.last() || arm.bones[arm.bones.len() - 1] == segment.joint)
            };
            let depths: Vec<_> = self.depths(is_own).iter().map(|low| low.y).collect();
            for (posture, depth) in self.postures.iter_mut().zip(depths).filter(|pair| pair.1 > 0.0) {
                let (top, raised) = (posture.position(arm.bones[0]), posture.bottom(self.rig, arm) + Vec3::Y * depth);
                // An arm with no elbow can only swing outward.
                let level = (raised - top).with_y(0.0).normalize_or(Vec3::X)
                    * (arm.length.powi(2) - (raised.y - top.y).powi(2)).max(0.0).sqrt();
                posture.move_end(
                    self.rig,
                    arm,
                    if arm.bones.len() > 1 { raised } else { (top + level).with_y(raised.y) },
                );
                posture.solve(self.rig, posture.pelvis(self.rig));
            }
        }
    }
}
