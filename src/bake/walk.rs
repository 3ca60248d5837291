//! Making a biped walk, and baking that.

use glam::Vec3;

use super::keys::{close_round, ensure_room_for, keys_of_round, poses_of_steps};
use crate::error::{Result, bail, ensure, ensure_within};
use crate::gait::{Gait, State, Walkers};
use crate::progress::Progress;
use crate::ragdoll::Ragdoll;
use crate::skeleton::Pose;

/// Seconds that it stands before the clip starts, and that it walks before a loop does.
const SETTLING: [f32; 2] = [0.5, 6.0];

/// A walk or a run to bake.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Walk {
    /// Straight ahead, in m/s. It runs if that is fast.
    pub speed: f32,
    /// The clip's length, from a standing start. None gives one seamless round of two steps, on level ground.
    pub seconds: Option<f32>,
    /// Whether it stays on the spot, as on a treadmill.
    pub is_in_place: bool,
    /// Keys a second.
    pub fps: f32,
    /// Its manner.
    pub gait: Gait,
}

impl Default for Walk {
    fn default() -> Self {
        Self { speed: 1.2, seconds: None, is_in_place: false, fps: 30.0, gait: Gait::default() }
    }
}

pub(crate) fn bake_walk(mut walkers: Walkers, walk: &Walk, progress: &Progress) -> Result<(Vec<Pose>, f32)> {
    let skeleton = walkers.ragdoll.asset.skeleton.clone();
    ensure_within("the speed in m/s", walk.speed, 0.0, 100.0)?;
    ensure_within("the frame rate", walk.fps, 1.0, 1000.0)?;
    let seconds = walk.seconds.unwrap_or(SETTLING[1] + 10.0);
    ensure_within("the length in seconds", seconds, 0.01, 600.0)?;
    ensure!(walk.speed > 0.0 || walk.seconds.is_some(), "a loop needs a speed above 0");
    ensure_room_for(&skeleton, seconds * walk.fps.max(60.0))?;
    walkers.set_gait(walk.gait)?;
    let top_speed = walkers.party.build.top_speed();
    ensure!(walk.speed <= top_speed, "its legs go no faster than {top_speed:.1} m/s");
    (0..(SETTLING[0] / Ragdoll::STEP) as usize).for_each(|_| walkers.step());
    walkers.steer(0, walkers.party.build.biped.facing * Vec3::Z * walk.speed);

    let (mut steps, mut starts) = (vec![(walkers.pose(0), walkers.place(0))], Vec::new());
    let count = (seconds / Ragdoll::STEP - 1e-3).ceil() as usize;
    while steps.len() <= count && starts.len() < 2 {
        progress.report("Walking", steps.len() as f32 / count as f32)?;
        walkers.step();
        ensure!(
            walkers.state(0) != State::Limp,
            "it fell over after {:.1} s; try a lower speed",
            steps.len() as f32 * Ragdoll::STEP
        );
        let is_steady = walk.seconds.is_none() && steps.len() as f32 * Ragdoll::STEP > SETTLING[1];
        starts.extend((is_steady && walkers.party.is_round_starting(&walkers.ragdoll)).then_some(steps.len()));
        steps.push((walkers.pose(0), walkers.place(0)));
    }
    let (origin, first) = (steps[0].1, starts.first().copied().unwrap_or(0));
    let start = steps[first].1;
    let back = |(pose, place): (_, Vec3)| {
        let by = origin - if walk.is_in_place { place } else { start };
        if by == Vec3::ZERO { pose } else { walkers.ragdoll.asset.anatomy.shifted(&skeleton, pose, by) }
    };
    let mut poses: Vec<_> = steps.drain(first..).map(back).collect();
    match starts.len() {
        _ if walk.seconds.is_some() => Ok((poses_of_steps(&poses, walk.fps)?, walk.fps)),
        2 => {
            close_round(&mut poses, skeleton.joints());
            if walk.is_in_place {
                poses[starts[1] - starts[0]] = poses[0].clone();
            }
            keys_of_round(&poses, (poses.len() - 1) as f32 * Ragdoll::STEP, walk.fps)
        }
        _ => bail!("it takes no steps at that speed"),
    }
}
