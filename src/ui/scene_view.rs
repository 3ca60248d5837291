//! The viewport in one frame: from model space to the window, and what is under the pointer.

use egui::{Modifiers, Pos2, Rect, vec2};
use glam::{Vec2, Vec3};

use crate::document::Document;
use crate::editor::{Editor, Touch};
use crate::math::geometry::Ray;
use crate::skeleton::{JointId, ModelPose, Pose};
use crate::view::{Hit, Lens, Options, pick_joint, pick_surface};

/// A camera whose direction has more of Y than this looks down on the floor, or up at it.
const STEEP: f32 = 0.7;

pub(super) struct SceneView<'a> {
    pub editor: &'a Editor,
    pub document: &'a Document,
    pub rect: Rect,
    pub lens: Lens,
    pub options: Options,
    pub poses: Vec<Pose>,
    /// Of the first figure.
    pub model: ModelPose,
    pub hover: Option<Pos2>,
    /// Everywhere that the pointer has been since the last frame.
    pub pointer_path: Vec<Pos2>,
    pub modifiers: Modifiers,
}

impl SceneView<'_> {
    /// None behind the camera.
    pub fn project(&self, position: Vec3) -> Option<Pos2> {
        self.lens.project(position).map(|point| self.rect.min + vec2(point.x, point.y))
    }

    /// From the window's points to the picture's.
    fn within(&self, point: Pos2) -> Vec2 {
        Vec2::new(point.x - self.rect.left(), point.y - self.rect.top())
    }

    pub fn ray(&self, pointer: Pos2) -> Ray {
        self.lens.ray(self.within(pointer))
    }

    /// Under the pointer, in the plane `through` a position that faces the camera.
    pub fn in_plane(&self, pointer: Pos2, through: Vec3) -> Option<Vec3> {
        self.ray(pointer).hit_plane(through, self.lens.forward())
    }

    /// The same with the plane stood upright, unless it would then be seen edge on.
    pub fn in_upright_plane(&self, pointer: Pos2, through: Vec3) -> Option<Vec3> {
        let forward = self.lens.forward();
        self.ray(pointer).hit_plane(through, if forward.y.abs() < STEEP { forward.with_y(0.0) } else { forward })
    }

    pub fn surface_at(&self, pointer: Pos2) -> Option<Hit> {
        pick_surface(self.document, &self.poses, self.options.skinning, &self.ray(pointer))
    }

    /// As [`pick_joint`], if the skeleton is shown.
    pub fn joint_at(&self, pointer: Pos2) -> Option<(JointId, Option<f32>)> {
        let is_shown = self.options.shows_skeleton || self.document.parts().is_empty();
        pick_joint(self.document.skeleton(), &self.model, &self.lens, self.within(pointer), |joint| {
            self.options.shows_joint(self.editor, joint)
        })
        .filter(|_| is_shown)
    }

    /// The joint itself, and not a bone.
    pub fn knob_at(&self, pointer: Pos2) -> Option<JointId> {
        self.joint_at(pointer).filter(|found| found.1.is_none()).map(|found| found.0)
    }

    pub fn owner(&self, hit: &Hit) -> Option<JointId> {
        self.document.parts()[hit.part].owner(self.document.skeleton(), hit.vertex)
    }

    /// The point of a figure under the pointer: on its skin, or with none on its bones.
    pub fn touch_at(&self, pointer: Pos2) -> Option<Touch> {
        let on_skin = self
            .surface_at(pointer)
            .and_then(|hit| Some(Touch { figure: hit.figure, joint: self.owner(&hit)?, place: hit.place }));
        on_skin.or_else(|| {
            let (end, share) = self.joint_at(pointer)?;
            let joint = share.and(self.document.skeleton().parent(end)).unwrap_or(end);
            let position = self.model.position(joint).lerp(self.model.position(end), share.unwrap_or(0.0));
            Some(Touch { figure: 0, joint, place: position })
        })
    }

    /// On the first figure.
    pub fn vertex_position(&self, (part, vertex): (usize, usize)) -> Option<Vec3> {
        let part = self.document.parts().get(part)?;
        let position = *part.mesh.positions.get(vertex)?;
        Some(part.blend(&part.palette(&self.model), vertex).transform_point3(position))
    }

    /// A level circle, as a line on the screen.
    pub fn ring(&self, centre: Vec3, radius: f32) -> Vec<Pos2> {
        const SIDES: usize = 32;
        let corner =
            |at: usize| glam::Quat::from_rotation_y(at as f32 * std::f32::consts::TAU / SIDES as f32) * Vec3::X;
        (0..=SIDES).filter_map(|at| self.project(centre + corner(at) * radius)).collect()
    }
}

/// A line with a head at `to`, dark-edged so that it shows on anything.
pub(super) fn draw_arrow(painter: &egui::Painter, [from, to]: [Pos2; 2], colour: egui::Color32) {
    /// In points.
    const HEAD: f32 = 15.0;
    let along = (to - from).normalized() * HEAD.min(0.6 * from.distance(to));
    let (neck, edge) = (to - along, egui::Color32::from_black_alpha(170));
    painter.line_segment([from, neck], egui::Stroke::new(6.0, edge));
    let head = vec![to, neck + 0.5 * along.rot90(), neck - 0.5 * along.rot90()];
    painter.add(egui::Shape::convex_polygon(head, colour, egui::Stroke::new(1.2, edge)));
    painter.line_segment([from, neck.lerp(to, 0.2)], egui::Stroke::new(3.5, colour));
}
