//! How the model is looked at and worked on. None of it is in the file, or in the undo history.

use glam::Vec3;

use crate::bake::RootMotion;
use crate::control::Style;
use crate::editor::{Command, Editor};
use crate::skin::Skinning;
use crate::view::{Camera, Colouring, Options};

pub(super) const SKINNINGS: [(Skinning, &str); 3] =
    [(Skinning::Linear, "Linear"), (Skinning::DualQuaternion, "Dual quaternion"), (Skinning::Rigid, "Rigid")];
pub(super) const COLOURINGS: [(Colouring, &str); 4] = [
    (Colouring::Materials, "Materials"),
    (Colouring::BodyPlan, "Body plan"),
    (Colouring::Joints, "Faces by joint"),
    (Colouring::Weights, "Weights"),
];

/// How new clips are made, whichever panel makes them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ClipOutput {
    pub fps: f32,
    /// Whether a baked simulation's keys are dropped, within this error.
    pub is_reduced: bool,
    pub error_millimetres: f32,
    /// None leaves the travel where the clip's maker put it.
    pub root_motion: Option<RootMotion>,
}

impl ClipOutput {
    /// In metres.
    pub fn max_error(&self) -> Option<f32> {
        self.is_reduced.then_some(self.error_millimetres / 1000.0)
    }

    pub fn bake(&self) -> Command {
        Command::Bake(self.fps, self.max_error())
    }
}

/// How moves are acted, in the gallery and when they are tried.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Manner {
    pub style: Style,
    pub energy: Option<f32>,
    pub tempo: f32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct ViewState {
    pub camera: Camera,
    /// The camera to go back to, while it stands back from a row of figures.
    pub camera_before_row: Option<Camera>,
    pub options: Options,
    /// A request to frame the selection (true) or everything, met once the viewport's shape is known.
    pub framing: Option<bool>,
    /// Whether the camera drifts after a figure that moves off. Panning stops it.
    pub is_following: bool,
    /// The clicked part and vertex.
    pub vertex: Option<(usize, usize)>,
    pub shows_trail: bool,
    pub shows_log: bool,
    pub shows_problems: bool,
    /// A request to type in the joint tree's search.
    pub wants_search: bool,
    pub is_auto_keying: bool,
    /// The frames a second that times are counted in, and whether the pointer snaps to them.
    pub fps: f32,
    pub snaps: bool,
    pub output: ClipOutput,
    pub manner: Manner,
    /// Whether the model has been rigged or completed, and tested, as it must be before it is given moves.
    pub is_prepared: bool,
}

impl ViewState {
    /// The time of the nearest frame, if it snaps.
    pub fn snapped(&self, seconds: f32) -> f32 {
        if self.snaps { (seconds * self.fps).round() / self.fps } else { seconds }
    }
    pub fn new(editor: &Editor) -> Self {
        let camera = match editor.rest_bounds() {
            // A stick figure is drawn from the front.
            bounds if bounds.is_empty() => {
                Camera { target: Vec3::Y * 0.9, distance: 4.0, pitch: 0.1, ..Camera::from_side(0.0) }
            }
            bounds => {
                Camera::facing(bounds, editor.ragdoll_bodies().map_or(Vec3::Z, |ragdoll| ragdoll.plan.facing * Vec3::Z))
            }
        };
        Self {
            camera,
            camera_before_row: None,
            options: Options::default(),
            framing: (!editor.rest_bounds().is_empty()).then_some(false),
            is_following: false,
            vertex: None,
            shows_trail: false,
            shows_log: false,
            shows_problems: false,
            wants_search: false,
            is_auto_keying: false,
            fps: 30.0,
            snaps: true,
            output: ClipOutput { fps: 60.0, is_reduced: false, error_millimetres: 5.0, root_motion: None },
            manner: Manner { style: Style::Plain, energy: None, tempo: 1.0 },
            is_prepared: false,
        }
    }
}
