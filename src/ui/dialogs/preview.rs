//! A figure's bones in a small picture, for the box that retargets.

use egui::{Align2, Color32, FontId, Sense, Stroke, Ui, Vec2, vec2};
use glam::{Quat, Vec3};

use crate::body::{BodyPart, BodyPlan};
use crate::math::Bounds;
use crate::skeleton::{Pose, Skeleton};
use crate::ui::theme;

/// It is seen from this many radians to its left, and fills the second share of the picture.
const YAW: f32 = 0.9;
const FILL: f32 = 0.78;

/// With its hips in the middle, and its left side in the `colour`.
pub(super) fn show(
    ui: &mut Ui,
    size: Vec2,
    (title, colour): (&str, Color32),
    (skeleton, plan): (&Skeleton, &BodyPlan),
    pose: &Pose,
) {
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    let joints = || plan.order.iter().copied().filter(|&joint| plan.part(joint) != BodyPart::Helper);
    let standing: Bounds = joints().map(|joint| plan.reference_model.position(joint)).collect();
    let (model, view) = (skeleton.model_pose(pose), (plan.facing * Quat::from_rotation_y(YAW)).conjugate());
    let middle: Vec3 = model.position(plan.hips()).with_y(standing.centre().y);
    let seen = |joint| {
        let offset = view * (model.position(joint) - middle) / standing.size();
        response.rect.center() + vec2(offset.x, -offset.y) * FILL * size.y
    };
    painter.rect_filled(response.rect, 4, theme::WELL);
    let floor = response.rect.center().y + standing.extent().y / 2.0 / standing.size() * FILL * size.y;
    painter.hline(response.rect.x_range(), floor, Stroke::new(1.0, theme::LINE));
    for (joint, parent) in joints().filter_map(|joint| Some((joint, plan.parents[joint.index()]?))) {
        let is_far = (plan.reference_model.position(joint) - plan.reference_model.position(plan.twin(joint)))
            .dot(plan.facing * Vec3::X)
            < 0.0;
        painter.line_segment(
            [seen(parent), seen(joint)],
            Stroke::new(2.0, colour.gamma_multiply(if is_far { 0.45 } else { 1.0 })),
        );
    }
    painter.text(response.rect.min + vec2(6.0, 4.0), Align2::LEFT_TOP, title, FontId::proportional(12.0), theme::FAINT);
}
