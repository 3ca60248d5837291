//! The limits on the size of a clip that is made from poses.

use crate::error::{Result, ensure, ensure_within};
use crate::skeleton::Skeleton;

/// The most poses in one baked clip, times the skeleton's length: about 1 GB.
const MAX_BAKED_TRANSFORMS: f64 = 2e7;

/// Refuses a clip of so many poses before any is made.
pub(crate) fn ensure_room_for(skeleton: &Skeleton, poses: f32) -> Result<()> {
    let fits = f64::from(poses) * skeleton.len() as f64 <= MAX_BAKED_TRANSFORMS;
    ensure!(fits, LimitExceeded: "the clip would pass the limit of {MAX_BAKED_TRANSFORMS} joint keys; shorten it");
    Ok(())
}

/// Refuses a number of keys a second that no clip has use for.
pub(crate) fn ensure_frame_rate(fps: f32) -> Result<()> {
    ensure_within("the frame rate", fps, 1.0, 1000.0)
}
