//! The viewer, worked by its labels, keys and pointer with no screen.

mod acting;
mod body;
mod clips;
mod editing;
mod finishing;
mod guide;

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use super::Workbench;
use crate::document::Document;
use crate::editor::Editor;
use crate::formats::{self, Opened};
use crate::skeleton::JointId;

type Screen = Harness<'static, Workbench>;

/// As it first appears.
fn front_door(document: Document) -> Screen {
    let bench = Workbench::new(Opened { document, warnings: Vec::new() }, None);
    let builder = Harness::builder().with_size([1280.0, 800.0]).with_step_dt(1.0 / 60.0);
    let mut screen = builder.build_ui_state(|ui, bench: &mut Workbench| bench.show(ui), bench);
    screen.ctx.set_fonts(super::built_in_fonts());
    screen.run_steps(2);
    screen
}

fn screen_of(document: Document) -> Screen {
    let mut screen = front_door(document);
    click(&mut screen, super::guide::EDITOR);
    screen
}

fn screen() -> Screen {
    screen_of(formats::mannequin())
}

/// Runs a few frames, and then until no job is left.
fn settle(screen: &mut Screen) {
    screen.run_steps(3);
    while screen.state().has_job() {
        std::thread::sleep(std::time::Duration::from_millis(10));
        screen.step();
    }
    screen.run_steps(2);
}

/// A panel's tab is reached through its step.
fn click(screen: &mut Screen, label: &str) {
    if let Some(panel) =
        super::panels::PANELS.iter().find(|panel| panel.1 == label && screen.query_by_label(label).is_none())
    {
        click(screen, panel.0);
    }
    screen.get_by_label(label).click();
    settle(screen);
}

fn press(screen: &mut Screen, modifiers: Modifiers, keys: &[Key]) {
    for &key in keys {
        screen.key_press_modifiers(modifiers, key);
        settle(screen);
    }
}

/// Replaces the text of a field, and presses Enter.
fn enter(screen: &mut Screen, label: &str, text: &str) {
    screen.get_by_label(label).focus();
    settle(screen);
    press(screen, Modifiers::COMMAND, &[Key::A]);
    screen.event(egui::Event::Text(text.into()));
    settle(screen);
    press(screen, Modifiers::NONE, &[Key::Enter]);
}

fn editor(screen: &Screen) -> &Editor {
    screen.state().context().editor
}

fn angles(screen: &Screen) -> [f32; 3] {
    let angles = editor(screen).angles(editor(screen).selected().unwrap());
    [angles.horizontal, angles.vertical, angles.twist].map(f32::round)
}

fn drag(screen: &mut Screen, from: egui::Pos2, by: egui::Vec2) {
    screen.hover_at(from);
    screen.step();
    screen.drag_at(from);
    for share in [0.0, 0.5, 1.0] {
        screen.hover_at(from + by * share);
        screen.run_steps(2);
    }
    screen.drop_at(from + by);
    settle(screen);
}

fn click_all(screen: &mut Screen, labels: &[&str]) {
    labels.iter().for_each(|label| click(screen, label));
}

fn joint(screen: &Screen, name: &str) -> JointId {
    editor(screen).document().skeleton().find(name).unwrap()
}

/// Where a position in model space is in the window.
fn seen(screen: &Screen, position: Vec3) -> egui::Pos2 {
    let rect = screen.get_by_label("Viewport").rect();
    let point =
        screen.state().context().view.camera.lens(glam::vec2(rect.width(), rect.height())).project(position).unwrap();
    rect.min + egui::vec2(point.x, point.y)
}

/// The middle of a joint's bone at rest.
fn bone_middle(screen: &Screen, name: &str) -> Vec3 {
    let (skeleton, joint) = (editor(screen).document().skeleton(), joint(screen, name));
    skeleton
        .rest_model()
        .position(joint)
        .midpoint(skeleton.rest_model().position(skeleton.next_in_limb(joint).unwrap()))
}

fn click_at(screen: &mut Screen, point: egui::Pos2) {
    screen.hover_at(point);
    screen.step();
    screen.drag_at(point);
    screen.step();
    screen.drop_at(point);
    settle(screen);
}

fn clip_names(screen: &Screen) -> Vec<&str> {
    editor(screen).document().clips().map(|clip| &*clip.name).collect()
}

/// Runs frames until a label with this text shows, which a panel's own thread brings about.
fn wait_for(screen: &mut Screen, text: &str) {
    let shows = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        screen.step();
        screen.query_by_label_contains(text).is_some()
    });
    assert!(shows, "\"{text}\" never shows");
}
