//! Everything that a user can do. Panels, keys, command-line options and script lines all become these.

use std::path::PathBuf;

use glam::{Quat, Vec3};

use crate::clip::{Clip, Interpolation, Span};
use crate::document::{Dab, Document, Fix, Walk};
use crate::math::{Angles, Axis, Transform};
use crate::ragdoll::Physics;
use crate::rigging::Template;
use crate::skeleton::{JointId, Limits};

/// A clip's place in the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClipId(pub usize);

#[derive(Debug, Clone)]
pub(crate) enum Command {
    Undo,
    Redo,
    Select(Option<JointId>),
    /// Moves the selection down or up the tree, and wraps round.
    SelectNext(isize),

    /// Clamped to the limits. For the base joint they turn the whole figure.
    SetAngles(JointId, Angles),
    /// By degrees.
    Turn(JointId, Axis, f32),
    /// Moves the whole figure from where its clip has it, in model units.
    SetShift(Vec3),
    /// Brings a joint to a place in model space, by any way within the limits.
    Reach(JointId, Vec3),
    /// The same, by moving there from where it is.
    Drag(JointId, Vec3),
    /// Keeps a joint where it is now while the rest is posed, or lets it go.
    Pin(JointId, bool),
    /// What is not named goes to rest.
    SetPose(Vec<(JointId, Setting)>),
    MirrorPose,
    ResetJoint(JointId),
    ResetPose,
    SetLimits(JointId, Limits),
    /// Replaces the limits of one joint, or of all, with inferred ones.
    InferLimits(Option<JointId>),

    ChooseClip(Option<ClipId>),
    Play(bool),
    Loop(bool),
    /// To a time in seconds, which may be past the last key.
    Seek(f32),
    /// Keys the pose in the chosen clip, or in a new one.
    Key,
    /// Adds the pose as a one-key clip of this name.
    KeyInNewClip(String),
    AddClip(Clip),
    Edit(ClipEdit),
    /// Keys the frame after the chosen clip's last, as physics predicts it.
    AddFrame,
    /// Runs physics on from the chosen clip's end, and keys all of it when switched off.
    Record(bool),

    SetPhysics(Physics),
    Ragdoll(bool),
    Simulate(Simulate),
    /// Lets this many steps of physics pass.
    Wait(u32),
    /// Adds the last simulation as a clip, with keys dropped within `error` metres if that is given.
    Bake {
        fps: f32,
        error: Option<f32>,
    },
    /// The same, after the clip that it started from. It blends back into that at the time `resume`.
    Splice {
        fps: f32,
        error: Option<f32>,
        resume: Option<f32>,
    },

    /// Adds a copy of the chosen clip in which the springy chains swing.
    BakeSprings {
        fps: f32,
    },
    Toy(super::Play),
    Direct(super::Direction),
    Rig(Rig),
    Fix(Fix),
    /// With its result, if that has been worked out on another thread.
    Work(Work, Done),
    /// Makes the automatic weights that a change to the skeleton has left owing, as part of that change.
    Reweigh(Done),
}

/// One part of a pose.
#[derive(Debug, Clone)]
pub(crate) enum Setting {
    Angles(Angles),
    Translation(Vec3),
    Scale(Vec3),
    Morphs(Vec<f32>),
}

/// Changes the chosen clip. Times are in seconds.
#[derive(Debug, Clone)]
pub(crate) enum ClipEdit {
    Rename(String),
    Duplicate,
    Delete,
    Trim { from: f32, to: f32 },
    CloseLoop { end: f32 },
    MoveKeys(Vec<Span>, f32),
    CopyKeys(Vec<Span>, f32),
    ScaleKeys { keys: Vec<Span>, about: f32, factor: f32 },
    DeleteKeys(Vec<Span>),
    Ease(Vec<Span>, Interpolation),
}

/// What takes long enough to be done off the window's thread.
#[derive(Debug, Clone)]
pub(crate) enum Work {
    FindSkeleton(Option<Template>),
    TakeSkeleton(PathBuf),
    GrowMesh,
    Weigh,
    Walk(Walk),
    /// Each correction is a joint, and the name of the one that it should follow.
    Retarget {
        from: PathBuf,
        clip: Option<String>,
        corrections: Vec<(JointId, Option<String>)>,
    },
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Done(pub Option<Box<Document>>);

/// A point on one of the ragdolls, in model space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    pub figure: usize,
    pub joint: JointId,
    pub place: Vec3,
}

/// Acts on the running ragdoll, and starts it if it is not running. None of it changes the document.
#[derive(Debug, Clone)]
pub(crate) enum Simulate {
    Pause(bool),
    /// One step, and then pauses.
    Step,
    /// Simulated seconds for each real one.
    Speed(f32),
    Restart,
    /// With a velocity in m/s.
    Shove(Touch, Vec3),
    Grab(Touch),
    DragTo(Vec3),
    Release,
    Pin(Touch),
    /// Ties it to a hook at this place.
    Hang(Touch, Vec3),
    /// A ball of so many kilograms, at so many m/s.
    Throw {
        from: Vec3,
        to: Vec3,
        mass: f32,
        speed: f32,
    },
    /// By its place in the list of pins, or all of them.
    Unpin(Option<usize>),
    /// Drops another copy onto the first.
    AddFigure,
    /// Starts again, with this many copies in all falling side by side.
    Crowd(usize),
    /// Fades every muscle out over a second.
    GoSlack,
}

/// Changes the skeleton or the weights. Places are in model space at rest.
#[derive(Debug, Clone)]
pub(crate) enum Rig {
    Add {
        parent: Option<JointId>,
        place: Vec3,
        is_mirrored: bool,
    },
    /// A new joint `share` of the way along the bone that ends at `joint`.
    Insert {
        joint: JointId,
        share: f32,
        is_mirrored: bool,
    },
    Move {
        joint: JointId,
        place: Vec3,
        is_mirrored: bool,
    },
    Rename(JointId, String),
    Reparent {
        joint: JointId,
        parent: JointId,
    },
    Delete(JointId),
    /// Copies a subtree to the other side.
    Mirror(JointId),
    SetFrame(JointId, Option<Quat>),
    SetRadius(JointId, Option<f32>),
    /// Moves, turns and scales a bare mesh.
    PlaceMesh(Transform),
    Paint(Dab),
}
