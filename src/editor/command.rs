//! Everything that a user can do. Panels, keys and command-line options all become these.

use glam::{Quat, Vec3};

use crate::document::{Dab, Document};
use crate::math::{Angles, Axis, Transform};
use crate::ragdoll::Physics;
use crate::skeleton::{JointId, Limits};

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
    ResetJoint(JointId),
    ResetPose,
    SetLimits(JointId, Limits),
    /// Replaces the limits of one joint, or of all, with inferred ones.
    InferLimits(Option<JointId>),

    ChooseClip(Option<usize>),
    Play(bool),
    Loop(bool),
    /// To a time in seconds, which may be past the last key.
    Seek(f32),
    /// Keys the pose in the chosen clip, or in a new one.
    Key,
    /// Adds the pose as a one-key clip of this name.
    KeyInNewClip(String),
    RenameClip(usize, String),
    DeleteClip(usize),

    SetPhysics(Physics),
    Ragdoll(bool),
    Simulate(Simulate),
    /// Adds the last simulation as a clip, with keys dropped within `error` metres if that is given.
    Bake {
        fps: f32,
        error: Option<f32>,
    },

    Rig(Rig),
    /// Takes the result of a long job on the document.
    Adopt(Box<Document>),
}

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
    /// By its place in the list of pins, or all of them.
    Unpin(Option<usize>),
    /// Drops another copy onto the first.
    AddFigure,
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
