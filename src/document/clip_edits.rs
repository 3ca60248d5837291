//! Changes to a clip as a whole. The clip has no layers or pins.

use glam::{Quat, Vec3};

use super::cycle_search::find_cycle;
use crate::bake::ground_speed;
use crate::body::Rig;
use crate::clip::Event;
use crate::clip::{Clip, Interpolation, Track};
use crate::error::{Result, ensure, ensure_within};
use crate::keys::ClipEdit;
use crate::keys::ensure_room_for;
use crate::keys::{LATEST_TIME, Span};
use crate::math::geometry::{heading_of, ramp, wrapped};
use crate::math::rotation_of;
use crate::retarget::SampledClip;
use crate::rigging::Mirroring;
use crate::skeleton::{Pose, Skeleton};

/// Keys a second, where a clip is sampled afresh.
const FPS: f32 = 30.0;
/// Hips that are within this share of the skeleton's size of each other, and within this angle, only sway.
const SWAY_DISTANCE: f32 = 0.12;
const SWAY_RAD: f32 = 0.45;
const ALL: Span = Span { joint: None, from: 0.0, to: LATEST_TIME };

/// A rotation about a pivot, and then a shift, in model space.
#[derive(Clone, Copy, Default)]
struct Placing(Vec3, Quat, Vec3);

#[derive(Clone, Copy)]
pub(crate) struct ClipEditor<'a> {
    skeleton: &'a Skeleton,
    rig: &'a Rig,
}

pub(crate) fn reverse(clip: &mut Clip) -> Result<()> {
    let seconds = clip.seconds();
    clip.stride = None;
    clip.retime_events(|time| Some((seconds - time).max(0.0)));
    clip.retime(&[ALL], -1.0, seconds, false)
}

/// Makes it last `factor` times as long.
pub(crate) fn retime(clip: &mut Clip, factor: f32) -> Result<()> {
    ensure_within("the factor of its length", factor, 0.01, 100.0)?;
    clip.retime_events(|time| Some(time * factor));
    clip.retime(&[ALL], factor, 0.0, false)
}

impl<'a> ClipEditor<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        Self { skeleton: &rig.skeleton, rig }
    }
    fn placed(&self, clip: &Clip, time: f32, Placing(pivot, rotation, shift): Placing) -> Pose {
        let mut pose = clip.pose_at(self.skeleton, time);
        self.skeleton.place_roots(self.rig.plan.own_roots(self.skeleton), &mut pose, (pivot, rotation), shift);
        pose
    }

    /// The floor below the hips, and the angle about Y by which they are turned from the reference pose.
    fn footing(&self, clip: &Clip, time: f32) -> (Vec3, f32) {
        let plan = &*self.rig.plan;
        let hips = self.skeleton.model_transform(&clip.pose_at(self.skeleton, time), Some(plan.hips()));
        let turn = rotation_of(&hips) * rotation_of(&plan.reference_model[plan.hips()]).conjugate() * plan.facing;
        // On its side, its left points up and says nothing.
        let ahead = (turn * Vec3::X).cross(Vec3::Y) + turn * Vec3::Z * (turn * Vec3::X).y.abs();
        (Vec3::from(hips.translation).with_y(0.0), wrapped(heading_of(ahead) - heading_of(plan.facing * Vec3::Z)))
    }

    /// What takes one footing to another, without mere sway.
    fn onto(&self, from: (Vec3, f32), to: (Vec3, f32)) -> Placing {
        let (shift, turn) = (to.0 - from.0, wrapped(to.1 - from.1));
        let travels = shift.length() > SWAY_DISTANCE * self.skeleton.bounds().size();
        Placing(from.0, Quat::from_rotation_y(turn * f32::from(turn.abs() > SWAY_RAD)), shift * f32::from(travels))
    }

    /// Gives `clip` a linear key of `pose` at each of `times`, on all that moves or that `others` key.
    fn rekey(&self, others: &[&Clip], times: &[f32], pose: impl Fn(f32) -> Pose) -> Result<Vec<Track>> {
        ensure_room_for(self.skeleton, times.len() as f32)?;
        ensure!(times.last() <= Some(&LATEST_TIME), LimitExceeded: "a clip can last {LATEST_TIME} s at most");
        let keyed: std::collections::BTreeSet<_> =
            others.iter().flat_map(|clip| &clip.tracks).map(|track| (track.joint, track.property)).collect();
        let poses: Vec<_> = times.iter().copied().map(pose).collect();
        ensure!(poses.iter().all(Pose::is_finite), "the motion leaves the range of finite numbers");
        Ok(Clip::keying_at("", self.skeleton, &poses, |key| times[key], |channel| keyed.contains(&channel)).tracks)
    }

    /// Its own key times if those say it all, and else enough more.
    fn times(clip: &Clip) -> Vec<f32> {
        let is_linear = |track: &Track| track.interpolation == Interpolation::Linear || track.times().len() < 2;
        clip.sample_times(if clip.tracks.iter().all(is_linear) { 0.0 } else { FPS }, |_| true)
    }

    pub fn mirror(&self, clip: &mut Clip) -> Result<()> {
        let mirroring = Mirroring::new(self.skeleton, &self.rig.plan);
        clip.events.iter_mut().for_each(|event| event.joint = mirroring.twins[event.joint.index()]);
        clip.tracks =
            self.rekey(&[clip], &Self::times(clip), |time| mirroring.pose(&clip.pose_at(self.skeleton, time)))?;
        Ok(())
    }

    /// Replaces its footsteps with those that its feet are seen to take.
    pub fn find_footsteps(&self, clip: &mut Clip) -> Result<()> {
        let found = SampledClip::of(self.rig, clip)?.footsteps();
        clip.events.retain(|event| &*event.name != Event::FOOTSTEP);
        clip.add_events(found);
        Ok(())
    }

    /// Starts it over the origin, facing forward. Only the topmost joints change.
    pub fn recentre(&self, clip: &mut Clip) -> Result<()> {
        let (position, heading) = self.footing(clip, 0.0);
        let placing = Placing(position, Quat::from_rotation_y(-heading), -position);
        let is_top = |track: &Track| self.skeleton.roots().contains(&track.joint);
        let placed = self.rekey(&[clip], &Self::times(clip), |time| self.placed(clip, time, placing))?;
        let seconds = clip.seconds();
        clip.tracks.retain(|track| !is_top(track));
        clip.tracks.extend(placed.into_iter().filter(is_top));
        clip.hold_until(self.skeleton, seconds);
        Ok(())
    }

    /// Goes on into `next` from where `clip` is, with the two overlapping for `blend` seconds.
    pub fn join(&self, clip: &mut Clip, next: &Clip, blend: f32) -> Result<()> {
        ensure_within("the blend in seconds", blend, 0.0, LATEST_TIME)?;
        ensure!(blend <= clip.seconds().min(next.seconds()), "the blend is longer than one of the clips");
        let (end, start) = (clip.seconds(), clip.seconds() - blend);
        let placing = self.onto(self.footing(next, 0.0), self.footing(clip, start));
        let later = next.sample_times(FPS, |_| true).into_iter().map(|time| start + time);
        let mut times: Vec<_> = clip.sample_times(FPS, |_| true).into_iter().chain(later).collect();
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < crate::clip::SAME_TIME);
        clip.tracks = self.rekey(&[clip, next], &times, |time| {
            let (mut pose, share) = (
                clip.pose_at(self.skeleton, time),
                if time > end { 1.0 } else { ramp(time, start, end.max(start.next_up())) },
            );
            if share > 0.0 {
                pose.blend(&self.placed(next, time - start, placing), share);
            }
            pose
        })?;
        (clip.stride, clip.loops) = (None, Some(false));
        clip.add_events(next.events.iter().map(|event| Event::new(&event.name, start + event.time, event.joint)));
        Ok(())
    }

    /// Repeats a loop until it lasts `seconds`. Any other clip stays as it is.
    pub fn repeat(&self, clip: &mut Clip, seconds: f32) -> Result<()> {
        let (length, speed) = (clip.seconds(), clip.ground_speed());
        let Some(travel) = clip.loop_travel(self.skeleton).filter(|_| length > 0.0 && length < seconds) else {
            return Ok(());
        };
        let (rounds, own) = ((seconds / length).ceil(), Self::times(clip));
        ensure_room_for(self.skeleton, rounds * own.len() as f32)?;
        let later =
            (0..rounds as usize).flat_map(|round| own[1..].iter().map(move |time| round as f32 * length + time));
        let times: Vec<_> = std::iter::once(0.0).chain(later).collect();
        clip.tracks = self.rekey(&[clip], &times, |time| {
            let round = (time / length).floor();
            self.placed(clip, time - round * length, Placing(Vec3::ZERO, Quat::IDENTITY, travel * round))
        })?;
        let later = |round: usize| {
            clip.events
                .iter()
                .map(move |event| Event::new(&event.name, round as f32 * length + event.time, event.joint))
        };
        clip.events = (0..rounds as usize).flat_map(later).collect();
        clip.set_ground_speed(speed);
        Ok(())
    }

    /// Fades its last `blend` seconds into its first, which leaves it that much shorter. Its travel and its turn are kept.
    pub fn make_loop(&self, clip: &mut Clip, blend: f32) -> Result<()> {
        ensure!(
            blend > 0.0 && blend <= clip.seconds() / 2.0,
            "the blend must be over 0, and half of the clip's length at most"
        );
        let (end, speed) = (clip.seconds() - blend, clip.ground_speed());
        let back = self.onto(self.footing(clip, end), self.footing(clip, 0.0));
        let mut times = clip.sample_times(FPS, |_| true);
        times.retain(|&time| time < end - crate::clip::SAME_TIME);
        times.push(end);
        let tracks = self.rekey(&[clip], &times, |time| {
            let mut pose = self.placed(clip, end + time.min(blend), back);
            pose.blend(&clip.pose_at(self.skeleton, time), ramp(time, 0.0, blend));
            pose
        })?;
        clip.trim(0.0, end)?;
        (clip.tracks, clip.loops) = (tracks, Some(true));
        clip.set_ground_speed(ground_speed(self.rig, clip).or(speed));
        Ok(())
    }

    /// Cuts out the best single cycle, and closes it by fading up to `blend` seconds of what followed into its start.
    pub fn find_loop(&self, clip: &mut Clip, blend: f32) -> Result<()> {
        let [from, to] = find_cycle((self.skeleton, &self.rig.plan), clip, |time| self.footing(clip, time))?;
        let blend = blend.min(clip.seconds() - to).min((to - from) / 2.0);
        clip.trim(from, to + blend)?;
        if blend >= FPS.recip() {
            return self.make_loop(clip, blend);
        }
        clip.close_loop(self.skeleton, 0.0).map(|()| clip.set_ground_speed(ground_speed(self.rig, clip)))
    }
}
