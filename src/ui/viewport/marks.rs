//! What is drawn flat over the picture, whichever panel is shown.

use egui::{Painter, Stroke};

use crate::ui::context::Context;
use crate::ui::scene_view::SceneView;
use crate::ui::theme;

pub(super) fn draw(painter: &Painter, cx: &Context, scene: &SceneView) {
    let Some(session) = cx.editor.session() else {
        let held =
            cx.editor.clip().into_iter().flat_map(|clip| &clip.pins).filter(|pin| pin.holds_at(cx.editor.clock().time));
        for pin in held.filter_map(|pin| scene.project(scene.model[pin.joint].transform_point3(pin.point))) {
            painter.circle(pin, 4.0, theme::ALARM, theme::OUTLINE);
        }
        for pin in cx.editor.pins().filter_map(|pin| scene.project(pin.1)) {
            painter.circle_stroke(pin, 8.0, Stroke::new(2.5, theme::ALARM));
        }
        return draw_trail(painter, cx, scene);
    };
    for pin in session.handling.pins(&session.figures).filter_map(|pin| scene.project(pin)) {
        painter.circle(pin, 6.0, theme::ALARM, theme::OUTLINE);
    }
    if let Some([Some(held), Some(wanted)]) =
        session.handling.grab(&session.figures).map(|ends| ends.map(|end| scene.project(end)))
    {
        painter.line_segment([held, wanted], Stroke::new(2.0, theme::PHYSICS));
        painter.circle(held, 5.0, theme::PHYSICS, theme::OUTLINE);
    }
}

/// The selected joint's path through the clip, with a dot for each frame.
fn draw_trail(painter: &Painter, cx: &Context, scene: &SceneView) {
    /// Frames on either side of this one.
    const REACH: f32 = 90.0;
    let Some((joint, clip)) = cx.editor.selected().zip(cx.editor.clip()).filter(|_| cx.view.shows_trail) else {
        return;
    };
    let (skeleton, now) = (cx.editor.document().skeleton(), cx.editor.clock().time * cx.view.fps);
    let frames = (now - REACH).max(0.0) as usize..=(now + REACH).min(clip.seconds() * cx.view.fps).ceil() as usize;
    let seen =
        |frame| scene.project(skeleton.model_pose(&clip.pose_at(skeleton, frame as f32 / cx.view.fps)).position(joint));
    let points: Vec<_> = frames.filter_map(seen).collect();
    painter.line(points.clone(), Stroke::new(1.5, theme::ACCENT.gamma_multiply(0.7)));
    for point in points {
        painter.circle_filled(point, 2.2, theme::ACCENT);
    }
}
