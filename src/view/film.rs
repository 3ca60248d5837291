//! A clip as a run of draw lists, for export.

use glam::{UVec2, Vec3};

use super::{Camera, DrawList, Options, Scene};
use crate::editor::Editor;
use crate::error::{Result, ensure};
use crate::math::Bounds;
use crate::skeleton::Pose;

const MAX_FRAMES: f32 = 10_000.0;
/// A motion that spreads over more than this many times the figure's size is followed.
const ROOMY: f32 = 1.5;
/// Seconds over which a following camera smooths its way.
const STEADYING: f32 = 0.4;
/// The poses that are measured to frame the motion.
const SAMPLES: usize = 48;

/// How many pictures a clip is made into.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Pace {
    PerSecond(f32),
    /// Spread from the first moment to the last.
    InAll(usize),
}

pub(crate) struct Film {
    pub pixels: UVec2,
    pub times: Vec<f32>,
    camera: Camera,
    /// Where the figure is, at even times; empty if the camera stands still.
    path: Vec<Vec3>,
    options: Options,
    scene: Scene,
}

impl Film {
    /// Of the chosen clip, seen the way that `camera` looks or else from the front.
    pub fn new(editor: &Editor, pace: Pace, pixels: UVec2, camera: Option<Camera>, options: Options) -> Result<Self> {
        let (document, seconds) = (editor.document(), editor.clip().map_or(0.0, |clip| clip.seconds()));
        let times: Vec<_> = match pace {
            _ if seconds == 0.0 => vec![0.0],
            Pace::InAll(count) => (0..count).map(|at| seconds * at as f32 / (count - 1).max(1) as f32).collect(),
            Pace::PerSecond(fps) => {
                ensure!(seconds * fps <= MAX_FRAMES, LimitExceeded: "the film would pass the limit of {MAX_FRAMES} frames");
                // A loop's last frame is its first.
                (0..(seconds * fps).round().max(1.0) as usize).map(|at| at as f32 / fps).collect()
            }
        };
        let boxes: Vec<_> =
            (0..=SAMPLES).map(|at| document.bounds(&editor.pose_at(seconds * at as f32 / SAMPLES as f32))).collect();
        let around = |offset: &dyn Fn(usize) -> Vec3| -> Bounds {
            boxes
                .iter()
                .enumerate()
                .flat_map(|(at, bounds)| [bounds.min - offset(at), bounds.max - offset(at)])
                .collect()
        };
        let steadied = |at: usize| {
            let nearness =
                |other: usize| (-(seconds * at.abs_diff(other) as f32 / SAMPLES as f32 / STEADYING).powi(2)).exp();
            let reach = at.min(SAMPLES - at);
            let sum: glam::Vec4 =
                (at - reach..=at + reach).map(|other| boxes[other].centre().extend(1.0) * nearness(other)).sum();
            (sum.truncate() / sum.w).with_y(0.0)
        };
        let is_followed =
            around(&|_| Vec3::ZERO).extent().with_y(0.0).length() > ROOMY * editor.rest_bounds().extent().length();
        let path: Vec<_> = (0..=SAMPLES).filter(|_| is_followed).map(steadied).collect();
        let forward = editor.ragdoll_bodies().map_or(Vec3::Z, |ragdoll| ragdoll.plan.facing * glam::Vec3::Z);
        let mut camera = camera.unwrap_or(Camera::facing(editor.rest_bounds(), forward));
        camera.frame(around(&|at| path.get(at).copied().unwrap_or_default()), pixels.x as f32 / pixels.y as f32);
        let options = Options { shows_onion_skins: false, shows_drapes: false, ..options };
        Ok(Self { pixels, times, camera, path, options, scene: Scene::default() })
    }

    pub fn frame(&mut self, editor: &Editor, at: usize) -> DrawList {
        let (time, mut camera) = (self.times[at], self.camera);
        if !self.path.is_empty() {
            let along =
                (time / editor.clip().map_or(1.0, |clip| clip.seconds()) * SAMPLES as f32).min(SAMPLES as f32 - 1e-3);
            camera.target += self.path[along as usize].lerp(self.path[along as usize + 1], along.fract());
        }
        let poses: [Pose; 1] = [editor.pose_at(time)];
        self.scene.draw(editor, &poses, &camera, self.pixels.as_vec2(), &self.options)
    }
}
