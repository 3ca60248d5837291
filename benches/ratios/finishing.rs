//! How editing a clip grows with its length.

use sinew::clip::Clip;
use sinew::glam::Quat;
use sinew::{Document, Result, probe};

use crate::bodies::character;
use crate::measure::{race, row, time, verdict};

const FRAMES: [usize; 2] = [100, 10_000];
/// The most that the longer clip may cost beside the shorter.
const MAX_GROWTH: f64 = 2.0;

/// 100 joints, each with a key on every frame.
fn dense(frames: usize) -> Result<Document> {
    let mut model = character(100, 1)?;
    let pose = |frame: usize| {
        let mut pose = model.skeleton().rest().clone();
        model
            .skeleton()
            .joints()
            .for_each(|joint| pose[joint].rotation = Quat::from_rotation_x(0.1 * (frame as f32 / 7.0).sin()));
        pose
    };
    let clip = Clip::from_poses("dense", model.skeleton(), &(0..frames).map(pose).collect::<Vec<_>>(), 30.0, []);
    model.add_clip(clip).map(|_| model)
}

fn report(work: &str, [short, long]: [f64; 2]) {
    let ratio = format!("{:.2}×, {}", long / short, verdict(long <= MAX_GROWTH * short));
    row(
        &format!("{work}, {} frames", FRAMES[1]),
        &time(long),
        &format!("{} frames, {}", FRAMES[0], time(short)),
        &ratio,
        "",
    );
}

pub fn layers() -> Result<()> {
    let (short, long) = (dense(FRAMES[0])?, dense(FRAMES[1])?);
    let head = short.skeleton().find("head")?;
    report(
        "A drag on a layer, keyed",
        race(probe::layer_drag(short.clone(), head)?, probe::layer_drag(long.clone(), head)?),
    );
    #[cfg(feature = "viewer")]
    for (work, shows_curves) in [("A frame of the dope sheet", false), ("A frame of the graph", true)] {
        report(
            work,
            race(probe::drawer_frame(short.clone(), shows_curves), probe::drawer_frame(long.clone(), shows_curves)),
        );
    }
    Ok(())
}
