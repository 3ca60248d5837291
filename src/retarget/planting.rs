//! A run of postures, and the passes that plant its feet as another figure's are planted.

use glam::Vec3;

use crate::body::{Clearance, LimbChain, Posture, Rig};
use crate::clip::{Clip, Event};
use crate::error::{Result, ensure};
use crate::keys::ensure_room_for;
use crate::math::Frames;
use crate::math::geometry::smoothstep;
use crate::skeleton::Pose;

// Heights are shares of the leg's length.
/// A sole is planted below the first height, and free above the second.
const PLANTED_HEIGHT: f32 = 0.025;
const FREE_HEIGHT: f32 = 0.075;
/// Below this it keeps the height that is asked of it.
const LOW_HEIGHT: f32 = 0.35;
/// A planted sole slower than this many leg lengths a second is meant to be still.
const CREEP: f32 = 0.3;
/// A foot that never comes this low takes no steps.
const STEPPING_HEIGHT: f32 = 0.2;
/// Frames a second at which a clip is sampled.
const FPS: f32 = 30.0;
/// Seconds over which a correction fades, once a foot is free.
const EASING: f32 = 0.12;
/// How much firmer a planted foot's correction is.
const FIRMNESS: f32 = 1e4;

/// What one sole does in each frame, in the postures' space.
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
        1.0 - smoothstep((self.heights[frame] / leg.length - PLANTED_HEIGHT) / (FREE_HEIGHT - PLANTED_HEIGHT))
    }
}

pub(crate) struct SampledClip<'a> {
    pub rig: &'a Rig,
    pub postures: Vec<Posture>,
    pub frames: Frames,
    /// Its height, in the postures' space.
    pub floor: f32,
}

impl<'a> SampledClip<'a> {
    /// Evenly, from the start of `clip` to its end.
    pub fn of(rig: &'a Rig, clip: &Clip) -> Result<Self> {
        let (skeleton, seconds) = (&*rig.skeleton, clip.seconds());
        ensure!(seconds > 0.0, "the clip is a single pose");
        ensure_room_for(skeleton, seconds * FPS)?;
        let spans = (seconds * FPS).ceil();
        let read = |frame: usize| {
            let mut posture = Posture::of(rig, &clip.pose_at(skeleton, seconds * frame as f32 / spans));
            posture.solve(rig, posture.pelvis(rig));
            posture
        };
        let is_loop = clip.loop_travel(skeleton).is_some();
        let frames = Frames { count: spans as usize + 1, fps: spans / seconds, is_loop };
        Ok(Self { rig, postures: (0..frames.count).map(read).collect(), frames, floor: rig.home.y })
    }

    pub fn poses(&self) -> Vec<Pose> {
        let write = |posture: &Posture| {
            let mut pose = Pose::default();
            posture.write(self.rig, Default::default(), &mut pose);
            pose
        };
        self.postures.iter().map(write).collect()
    }

    /// Each moment at which a foot that has been lifted comes down.
    pub fn footsteps(&self) -> Vec<Event> {
        let mut events = Vec::new();
        for leg in self.rig.feet() {
            let mut heights = self.footfalls(leg).heights;
            heights.truncate(self.frames.count - usize::from(self.frames.is_loop));
            let lowest = heights.iter().copied().fold(f32::MAX, f32::min);
            let is_lifted = |height: &f32| {
                let share = (height - lowest) / leg.length;
                (!(PLANTED_HEIGHT..FREE_HEIGHT).contains(&share)).then_some(share >= FREE_HEIGHT)
            };
            let mut was_lifted = self.frames.is_loop && heights.iter().rev().find_map(is_lifted) == Some(true);
            for (frame, height) in heights.iter().enumerate().filter(|_| lowest < STEPPING_HEIGHT * leg.length) {
                let is_lifted = is_lifted(height).unwrap_or(was_lifted);
                if std::mem::replace(&mut was_lifted, is_lifted) && !is_lifted {
                    events.push(Event::new(Event::FOOTSTEP, frame as f32 / self.frames.fps, leg.last()));
                }
            }
        }
        events
    }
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
                * smoothstep(wanted.heights[frame] / (PLANTED_HEIGHT * leg.length) - 0.5);
            ((height - now) * (1.0 - smoothstep(height / (LOW_HEIGHT * leg.length)))).max(-now)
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
                    (leg.reach.powi(2) - span.with_y(0.0).length_squared()).max((leg.reach / 2.0).powi(2)).sqrt();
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

    /// Lifts each frame's trunk and head out of the floor.
    pub fn clear_trunk(&mut self) {
        let clearance = Clearance { rig: self.rig, ground: |_| self.floor };
        self.postures.iter_mut().for_each(|posture| clearance.clear_trunk(posture));
    }

    /// The same for all of the figure.
    pub fn clear(&mut self) {
        let clearance = Clearance { rig: self.rig, ground: |_| self.floor };
        self.postures.iter_mut().for_each(|posture| clearance.clear(posture));
    }
}
