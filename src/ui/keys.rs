//! The keyboard.

use egui::{Event, Key, Modifiers, Ui};
use glam::Vec2;

use super::actions;
use super::context::{Context, Request};
use super::dialogs::KeyList;
use super::panel::Panel;
use super::purpose::{Next, Purpose};
use crate::editor::{ClipId, Command};
use crate::math::Axis;

/// For each press: radians of orbit, and the factor of zoom.
const ORBIT: f32 = 0.13;
const ZOOM: f32 = 1.18;
/// Degrees for each press, and with Shift.
const STEPS: [f32; 2] = [5.0, 1.0];
const TURNS: [(Key, Axis, f32); 6] = [
    (Key::ArrowLeft, Axis::Horizontal, -1.0),
    (Key::ArrowRight, Axis::Horizontal, 1.0),
    (Key::ArrowDown, Axis::Vertical, -1.0),
    (Key::ArrowUp, Axis::Vertical, 1.0),
    (Key::Q, Axis::Twist, -1.0),
    (Key::E, Axis::Twist, 1.0),
];

/// For the first three of [`actions::VIEWS`], and for the steps.
const VIEW_KEYS: [Key; 3] = [Key::Num1, Key::Num3, Key::Num7];
const STEP_KEYS: [Key; 4] = [Key::F2, Key::F3, Key::F4, Key::F5];

/// Whether a turning key is held, which makes one undo step however long it repeats.
pub(super) fn is_turning(ui: &Ui) -> bool {
    ui.input(|input| TURNS.iter().any(|turn| input.key_down(turn.0)))
}

pub(super) fn handle(ui: &Ui, cx: &mut Context, panel: &mut dyn Panel, event: Event) {
    let is_typing = ui.text_edit_focused() || cx.view.wants_search;
    match event {
        Event::Copy if !is_typing => actions::copy(ui, cx, ui.input(|input| input.modifiers.shift)),
        Event::Paste(text) if !is_typing => cx.send(Request::Paste(text)),
        Event::Key { key, pressed: true, repeat, modifiers, .. } => {
            // A control that Tab has reached keeps the keys that work it.
            let has_control = ui.memory(|memory| memory.focused().is_some()) || egui::Popup::is_any_open(ui);
            let is_the_controls = is_arrow(key) || matches!(key, Key::Space | Key::Escape);
            match modifiers.command {
                true if !is_typing || !matches!(key, Key::Z | Key::Y) => command_key(cx, key, modifiers),
                false if !(is_typing || modifiers.alt || has_control && is_the_controls) => {
                    plain_key(cx, panel, key, modifiers.shift, repeat)
                }
                _ => {}
            }
        }
        _ => {}
    }
}

fn is_arrow(key: Key) -> bool {
    matches!(key, Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown)
}

fn command_key(cx: &mut Context, key: Key, modifiers: Modifiers) {
    match (key, modifiers.shift) {
        (Key::Z, false) => cx.run(Command::Undo),
        (Key::Z, true) | (Key::Y, _) => cx.run(Command::Redo),
        (Key::O, _) => cx.send(Request::Leave(Next::AskToOpen)),
        (Key::S, false) => cx.send(Request::Save(None)),
        (Key::S, true) => cx.ask_for_path(Purpose::Save(None)),
        (Key::Q, _) => cx.send(Request::Leave(Next::Close)),
        _ if let Some(view) = VIEW_KEYS.iter().position(|&own| own == key) => {
            actions::look_from(cx, -actions::VIEWS[view].2)
        }
        _ => {}
    }
}

fn plain_key(cx: &mut Context, panel: &mut dyn Panel, key: Key, is_shifted: bool, is_repeat: bool) {
    let is_for_model = cx.editor.playground().is_none_or(|toys| toys.shows_model() && matches!(key, Key::R | Key::C));
    if panel.steers_by(key) || (!is_repeat && panel.key(cx, key)) || view_key(cx, key) || !is_for_model {
        return;
    }
    let (selected, frame) = (cx.editor.selected(), (cx.editor.clock().time * cx.view.fps).round());
    match key {
        _ if let Some(&(_, axis, sign)) = TURNS.iter().find(|turn| turn.0 == key) => match selected {
            Some(_) => {
                let turn = |joint| Command::Turn(joint, axis, sign * STEPS[usize::from(is_shifted)]);
                cx.editor.selection().into_iter().for_each(|joint| cx.run(turn(joint)));
            }
            None => cx.tell("Select a joint first: click one, or press ]"),
        },
        Key::CloseBracket | Key::PageDown => cx.run(Command::SelectNext(1)),
        Key::OpenBracket | Key::PageUp => cx.run(Command::SelectNext(-1)),
        Key::Period if cx.editor.session().is_some() => cx.run(Command::Step),
        Key::Period | Key::Comma if is_shifted => actions::jump_to_key(cx, key == Key::Period),
        Key::Period => cx.run(Command::Seek((frame + 1.0) / cx.view.fps)),
        Key::Comma => cx.run(Command::Seek((frame - 1.0) / cx.view.fps)),
        Key::N if !is_repeat => cx.run(Command::AddFrame),
        Key::N if !cx.editor.is_recording() => cx.run(Command::Record(true)),
        _ if !is_repeat => switch_key(cx, key, is_shifted),
        _ => {}
    }
}

/// Those that also work in a playground. Returns whether `key` is one.
fn view_key(cx: &mut Context, key: Key) -> bool {
    let size = cx.editor.rest_bounds().size();
    match key {
        Key::A => cx.adjust(|view| view.camera.orbit(Vec2::X * ORBIT)),
        Key::D => cx.adjust(|view| view.camera.orbit(Vec2::NEG_X * ORBIT)),
        Key::W => cx.adjust(|view| view.camera.orbit(Vec2::Y * ORBIT)),
        Key::S => cx.adjust(|view| view.camera.orbit(Vec2::NEG_Y * ORBIT)),
        Key::Plus | Key::Equals => cx.adjust(move |view| view.camera.zoom(ZOOM, size)),
        Key::Minus => cx.adjust(move |view| view.camera.zoom(ZOOM.recip(), size)),
        Key::Home => cx.frame(false),
        Key::F1 | Key::Questionmark => cx.open(KeyList),
        _ if let Some(view) = VIEW_KEYS.iter().position(|&own| own == key) => {
            actions::look_from(cx, actions::VIEWS[view].2)
        }
        Key::Num5 => cx.adjust(|view| view.camera.is_orthographic ^= true),
        Key::Num9 => cx.adjust(|view| {
            (view.camera.yaw, view.camera.pitch) = (view.camera.yaw + std::f32::consts::PI, -view.camera.pitch)
        }),
        Key::Num0 => actions::reset_view(cx),
        _ => return false,
    }
    true
}

/// Those that must not flicker while held.
fn switch_key(cx: &mut Context, key: Key, is_shifted: bool) {
    match (key, cx.editor.selected()) {
        (Key::Backspace, _) if is_shifted => cx.run(Command::ResetPose),
        (Key::Backspace, Some(_)) => {
            cx.editor.selection().into_iter().for_each(|joint| cx.run(Command::ResetJoint(joint)))
        }
        (Key::P, Some(joint)) => cx.run(Command::Pin(joint, cx.editor.pins().all(|pin| pin.0 != joint))),
        (Key::P, None) => cx.tell("Select a hand or a foot to pin first"),
        (Key::M, _) => cx.run(Command::MirrorPose),
        (Key::Escape, _) => cx.run(Command::Select(None)),
        (Key::R, _) => actions::toggle_ragdoll(cx),
        (Key::Space, _) => actions::toggle_play(cx),
        (Key::K, _) => cx.run(Command::Key),
        (Key::B, _) => cx.run(cx.view.output.bake()),
        (Key::C, _) => {
            // The rest pose comes round between the last clip and the first.
            let (count, now) =
                (cx.editor.document().clips().len() + 1, cx.editor.clock().clip.map_or(0, |clip| clip + 1));
            let next = (now + if is_shifted { count - 1 } else { 1 }) % count;
            cx.run(Command::ChooseClip(next.checked_sub(1).map(ClipId)));
        }
        (Key::F6, _) => cx.show_panel("Export"),
        (Key::F, _) => cx.frame(true),
        (Key::L, _) => cx.adjust(|view| view.shows_log ^= true),
        (Key::X, _) => cx.adjust(|view| view.options.shows_skeleton ^= true),
        (Key::Slash, _) if is_shifted => cx.open(KeyList),
        (Key::Slash, _) => {
            if cx.is_guided {
                cx.show_panel("Pose");
            }
            cx.adjust(|view| view.wants_search = true);
        }
        (Key::H, _) => cx.adjust(|view| view.options.shows_helpers ^= true),
        _ if let Some(step) = STEP_KEYS.iter().position(|&own| own == key) => cx.send(Request::ShowStep(step)),
        _ => {}
    }
}
