//! Handles on the selected joint. Each arc is the path that its handle really takes between the
//! joint's limits, so what is drawn is what can be reached.

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use glam::{EulerRot, Quat, Vec3};

use crate::editor::{Command, Editor};
use crate::math::{Angles, Axis};
use crate::skeleton::{JointId, Limits};
use crate::ui::scene_view::SceneView;
use crate::ui::theme;

/// In points: the arcs of the three angles, and the arrows that move the base.
const RADII: [f32; 3] = [92.0, 70.0, 34.0];
const ARROW: f32 = 60.0;
/// How near the pointer must be, in points.
const REACH: f32 = 9.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Handle {
    Turn(Axis),
    /// Along X, Y or Z.
    Shift(usize),
}

/// Where a handle was taken hold of. Keeping that through a drag stops the joint from jumping.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grip {
    /// From the pointer to the point of the handle that is held, and on an arc the degrees from the knob to that.
    offset: egui::Vec2,
    degrees: f32,
}

pub(super) struct Gizmo {
    joint: JointId,
    centre: Vec3,
    /// None for the base joint, which turns about the model's own axes.
    frame: Option<Quat>,
    angles: Angles,
    limits: Limits,
    /// Whether it has arrows, as the base and the hips have.
    moves: bool,
    /// Model units in a point.
    scale: f32,
}

impl Gizmo {
    /// That of the selected joint. A ragdoll has none.
    pub fn new(editor: &Editor, scene: &SceneView) -> Option<Self> {
        let joint = editor.selected().filter(|_| editor.session().is_none())?;
        let (skeleton, centre) = (editor.document().skeleton(), scene.model.position(joint));
        let frame = (skeleton.base() != Some(joint)).then(|| skeleton.posed_frame(&scene.model, joint));
        let limits = frame.map_or(Limits::FREE, |_| skeleton.limits(joint));
        Some(Self {
            joint,
            centre,
            frame,
            angles: editor.angles(joint),
            limits,
            moves: frame.is_none() || editor.ragdoll_bodies().is_some_and(|ragdoll| ragdoll.plan.moves_figure(joint)),
            scale: scene.lens.scale_at(centre),
        })
    }

    fn handles(&self) -> Vec<Handle> {
        let turns =
            |&axis: &Axis| self.frame.map_or(axis == Axis::Horizontal, |_| self.limits[axis][0] < self.limits[axis][1]);
        Axis::ALL
            .into_iter()
            .filter(turns)
            .map(Handle::Turn)
            .chain((0..3).filter(|_| self.moves).map(Handle::Shift))
            .collect()
    }

    /// Where the handle of `axis` would be at `degrees`.
    fn place(&self, axis: Axis, degrees: f32) -> Vec3 {
        let mut angles = self.angles;
        angles[axis] = degrees;
        let turn = self.frame.map_or(Quat::from_euler(EulerRot::YXZ, degrees.to_radians(), 0.0, 0.0), |frame| {
            frame * angles.to_rotation()
        });
        self.centre + turn * if axis == Axis::Twist { Vec3::Y } else { Vec3::Z } * RADII[axis as usize] * self.scale
    }

    /// A handle's track and its knob, on the screen.
    fn outline(&self, scene: &SceneView, handle: Handle) -> Option<(Vec<Pos2>, Pos2)> {
        match handle {
            Handle::Turn(axis) => {
                let [low, high] = self.limits[axis];
                let track =
                    (0..=64).map(|step| scene.project(self.place(axis, low + (high - low) * step as f32 / 64.0)));
                Some((track.collect::<Option<_>>()?, scene.project(self.place(axis, self.angles[axis]))?))
            }
            Handle::Shift(axis) => {
                let [from, to] =
                    [0.25, 1.0].map(|share| scene.project(self.centre + Vec3::AXES[axis] * share * ARROW * self.scale));
                Some((vec![from?, to?], to?))
            }
        }
    }

    pub fn pick(&self, scene: &SceneView, pointer: Pos2) -> Option<Handle> {
        let away = |handle| {
            let (track, knob) = self.outline(scene, handle)?;
            let along = track
                .windows(2)
                .flat_map(|pair| (0..8).map(|step| pair[0].lerp(pair[1], step as f32 / 8.0).distance(pointer)));
            // A knob wins over another handle's track.
            Some((along.fold(knob.distance(pointer) - 4.0, |nearest, away| nearest.min(away + 3.0)), handle))
        };
        self.handles()
            .into_iter()
            .filter_map(away)
            .filter(|found| found.0 < REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|found| found.1)
    }

    pub fn grip(&self, scene: &SceneView, handle: Handle, pointer: Pos2) -> Grip {
        let Some((track, knob)) = self.outline(scene, handle) else {
            return Grip { offset: egui::Vec2::ZERO, degrees: 0.0 };
        };
        let nearest =
            (0..track.len()).min_by(|&a, &b| track[a].distance(pointer).total_cmp(&track[b].distance(pointer)));
        match (handle, nearest) {
            (Handle::Turn(axis), Some(at)) if knob.distance(pointer) > REACH => {
                let [low, high] = self.limits[axis];
                Grip {
                    offset: track[at] - pointer,
                    degrees: low + (high - low) * at as f32 / (track.len() - 1) as f32 - self.angles[axis],
                }
            }
            _ => Grip { offset: knob - pointer, degrees: 0.0 },
        }
    }

    /// The command that brings the point that is held nearest to the pointer.
    pub fn drag(&self, scene: &SceneView, (handle, grip): (Handle, Grip), pointer: Pos2) -> Option<Command> {
        let wanted = pointer + grip.offset;
        match handle {
            Handle::Turn(axis) => {
                // Only nearby angles are tried, so an arc that is seen edge on does not flip to its far side.
                let near = (-120..=120).map(|step| self.angles[axis] + step as f32 / 2.0);
                let cost = |degrees: f32| {
                    scene
                        .project(self.place(axis, degrees + grip.degrees))
                        .map_or(f32::MAX, |knob| knob.distance(wanted) + 0.02 * (degrees - self.angles[axis]).abs())
                };
                let mut angles = self.angles;
                angles[axis] = near.min_by(|a, b| cost(*a).total_cmp(&cost(*b)))?;
                Some(Command::SetAngles(
                    self.joint,
                    if self.frame.is_some() { self.limits.clamp(angles) } else { angles },
                ))
            }
            Handle::Shift(axis) => {
                let (knob, way) = (self.outline(scene, handle)?.1, Vec3::AXES[axis] * ARROW * self.scale);
                let along = knob - scene.project(self.centre)?;
                Some(Command::Place(
                    self.joint,
                    self.centre + way * (wanted - knob).dot(along) / along.length_sq().max(400.0),
                ))
            }
        }
    }

    pub fn draw(&self, painter: &Painter, scene: &SceneView, hot: Option<Handle>) {
        let Some(centre) = scene.project(self.centre) else { return };
        for handle in self.handles() {
            let Some((track, knob)) = self.outline(scene, handle) else { continue };
            let colour = match handle {
                Handle::Turn(axis) => theme::AXES[axis as usize],
                Handle::Shift(axis) => theme::AXES[[1, 0, 2][axis]],
            };
            let (is_hot, shade) = (hot == Some(handle), Color32::from_black_alpha(150));
            if let Handle::Turn(axis) = handle {
                if self.limits[axis] != Limits::FREE[axis] {
                    let mut fan = egui::Mesh::default();
                    std::iter::once(centre).chain(track.iter().copied()).for_each(|point| {
                        fan.colored_vertex(point, colour.gamma_multiply(if is_hot { 0.26 } else { 0.13 }))
                    });
                    (1..track.len() as u32).for_each(|at| fan.add_triangle(0, at, at + 1));
                    painter.add(fan);
                    for end in [track[0], track[track.len() - 1]] {
                        painter
                            .line_segment([centre.lerp(end, 0.88), centre.lerp(end, 1.08)], Stroke::new(2.0, colour));
                    }
                }
                painter.line_segment([centre, knob], Stroke::new(1.0, colour.gamma_multiply(0.7)));
            }
            painter.add(Shape::line(track.clone(), Stroke::new(4.5, shade)));
            painter.add(Shape::line(track, Stroke::new(if is_hot { 3.5 } else { 2.2 }, colour)));
            painter.circle(
                knob,
                if is_hot { 7.5 } else { 6.0 },
                if is_hot { Color32::WHITE } else { colour },
                Stroke::new(1.5, shade),
            );
        }
    }
}
