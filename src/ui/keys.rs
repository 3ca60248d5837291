//! The keyboard.

use egui::{Event, Key, Modifiers, Ui};

use super::dialogs::Dialog;
use super::files::{Next, Purpose};
use super::{TABS, Tab, Workbench};
use crate::editor::{ClipId, Command, FRAME, Play};
use crate::math::Axis;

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

/// What F1 shows.
pub(super) const HELP: [(&str, &[(&str, &str)]); 4] = [
    (
        "Pose",
        &[
            ("] and [", "Next and previous joint, as PageDown and PageUp"),
            ("Left, Right", "Horizontal angle"),
            ("Up, Down", "Vertical angle"),
            ("Q, E", "Twist"),
            ("Shift", "Fine steps"),
            ("Backspace", "Reset the joint; with Shift, the pose"),
            ("P", "Pin the joint in place, or free it"),
            ("M", "Mirror the pose"),
            ("Ctrl+C, Ctrl+V", "Copy and paste it; with Shift, copy the clip"),
            ("/", "Search the joints"),
        ],
    ),
    (
        "Clips and physics",
        &[
            ("Space", "Play or pause"),
            ("C", "Next clip; with Shift, the previous"),
            (", and .", "A frame back and on; with Shift, a key"),
            ("K", "Key the pose"),
            ("N", "Add a predicted frame; held, record"),
            ("R", "Ragdoll on or off"),
            ("B", "Bake the last fall into a clip"),
            ("Arrows", "In the Walk panel, steer; with Shift, run"),
            ("J, V", "There, jump and crouch"),
        ],
    ),
    (
        "View",
        &[
            ("Drag", "Orbit; with Shift, pan. On a joint, move it"),
            ("Wheel, + and -", "Zoom"),
            ("W, A, S, D", "Orbit"),
            ("F, Home", "Frame the selection, or everything"),
            ("X", "Show or hide the skeleton"),
            ("1 to 6", "The panels"),
        ],
    ),
    (
        "General",
        &[
            ("Ctrl+O, Ctrl+S", "Open, save"),
            ("Ctrl+Shift+S", "Save as"),
            ("Ctrl+Z", "Undo; with Shift, redo"),
            ("Delete", "Delete the chosen keys, or in Rig the joint"),
            ("L", "The log"),
            ("Tab", "Move through the controls"),
            ("Escape", "Leave the controls, or select nothing"),
            ("F1", "This list"),
        ],
    ),
];

/// Whether a turning key is held, which makes one undo step however long it repeats.
pub(super) fn is_turning(ui: &Ui) -> bool {
    ui.input(|input| TURNS.iter().any(|turn| input.key_down(turn.0)))
}

impl Workbench {
    pub(super) fn handle_keys(&mut self, ui: &Ui) {
        let press = |event: &Event| match *event {
            Event::Key { key, pressed: true, repeat, modifiers, .. } => Some((key, modifiers, repeat)),
            _ => None,
        };
        let is_typing = ui.text_edit_focused();
        if self.editor.is_recording() && !ui.input(|input| input.key_down(Key::N)) {
            self.run(Command::Record(false));
        }
        for event in ui.input(|input| input.events.clone()).into_iter().filter(|_| !is_typing) {
            match event {
                Event::Copy => self.copy(ui, ui.input(|input| input.modifiers.shift)),
                Event::Paste(text) => {
                    let outcome = self.editor.paste(&text);
                    self.is_key_owed |= self.report(outcome);
                }
                _ => {}
            }
        }
        let has_control = ui.memory(|memory| memory.focused().is_some()) || egui::Popup::is_any_open(ui);
        for (key, modifiers, is_repeat) in ui.input(|input| input.events.iter().filter_map(press).collect::<Vec<_>>()) {
            // A control that Tab has reached keeps the keys that work it.
            let is_typing = is_typing || self.tree.wants_focus;
            let is_the_controls = matches!(
                key,
                Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown | Key::Space | Key::Escape
            );
            match modifiers.command {
                true if !is_typing || !matches!(key, Key::Z | Key::Y) => self.command_key(ui, key, modifiers),
                false if !(is_typing || modifiers.alt || has_control && is_the_controls) => {
                    self.plain_key(key, modifiers.shift, is_repeat)
                }
                _ => {}
            }
        }
    }

    fn command_key(&mut self, ui: &Ui, key: Key, modifiers: Modifiers) {
        match (key, modifiers.shift) {
            (Key::Z, false) => drop(self.run(Command::Undo)),
            (Key::Z, true) | (Key::Y, _) => drop(self.run(Command::Redo)),
            (Key::O, _) => self.leave(ui, Next::AskToOpen),
            (Key::S, false) => self.save(ui, None),
            (Key::S, true) => self.ask_for_path(ui, Purpose::Save(None)),
            (Key::Q, _) => self.leave(ui, Next::Close),
            _ => {}
        }
    }

    fn plain_key(&mut self, key: Key, is_shifted: bool, is_repeat: bool) {
        const ORBIT: f32 = 0.13;
        let (selected, clock) = (self.editor.selected(), *self.editor.clock());
        if let Some(playground) = self.editor.playground() {
            let is_for_camera =
                [Key::W, Key::A, Key::S, Key::D, Key::Plus, Key::Equals, Key::Minus, Key::Home, Key::F1].contains(&key);
            match key {
                Key::Space if !is_repeat => {
                    self.play(Play::Pause(!playground.is_paused));
                    return;
                }
                Key::Escape => return self.toys.last = None,
                Key::R | Key::C if playground.shows_model() => {}
                _ if !is_for_camera => return,
                _ => {}
            }
        }
        if let Some(&(_, axis, sign)) = TURNS.iter().find(|turn| turn.0 == key && self.tab != Tab::Walk) {
            return match selected {
                Some(joint) => drop(self.run(Command::Turn(joint, axis, sign * STEPS[usize::from(is_shifted)]))),
                None => self.tell("Select a joint first: click one, or press ]"),
            };
        }
        let command = match key {
            Key::CloseBracket | Key::PageDown => Command::SelectNext(1),
            Key::OpenBracket | Key::PageUp => Command::SelectNext(-1),
            Key::Period if self.editor.session().is_some() => Command::Step,
            Key::Period | Key::Comma if is_shifted => return self.jump_to_key(key == Key::Period),
            Key::N if is_repeat && self.editor.is_recording() => return,
            Key::N if is_repeat => Command::Record(true),
            Key::N => Command::AddFrame,
            Key::Period => Command::Seek(((clock.time / FRAME).round() + 1.0) * FRAME),
            Key::Comma => Command::Seek(((clock.time / FRAME).round() - 1.0) * FRAME),
            Key::A | Key::D => {
                return self.view.camera.orbit(glam::Vec2::X * if key == Key::A { ORBIT } else { -ORBIT });
            }
            Key::W | Key::S => {
                return self.view.camera.orbit(glam::Vec2::Y * if key == Key::W { ORBIT } else { -ORBIT });
            }
            Key::Plus | Key::Equals | Key::Minus => {
                return self
                    .view
                    .camera
                    .zoom(if key == Key::Minus { 0.85 } else { 1.18 }, self.editor.rest_bounds().size());
            }
            // The rest are switches, which must not flicker while held.
            _ if is_repeat => return,
            Key::Backspace if is_shifted => Command::ResetPose,
            Key::Backspace => match selected {
                Some(joint) => Command::ResetJoint(joint),
                None => return,
            },
            Key::Delete if self.tab == Tab::Rig => match selected {
                Some(joint) => Command::DeleteJoint(joint),
                None => return,
            },
            Key::Delete if self.tab == Tab::Animate && !self.animate.keys.is_empty() => {
                return self.edit_clip(Command::DeleteKeys(self.animate.keys.clone()));
            }
            Key::P => match selected {
                Some(joint) => Command::Pin(joint, self.editor.pins().all(|pin| pin.0 != joint)),
                None => return self.tell("Select a hand or a foot to pin first"),
            },
            Key::M => Command::MirrorPose,
            Key::L => return self.shows_log ^= true,
            Key::Escape => Command::Select(None),
            Key::R => return self.toggle_ragdoll(),
            Key::Space => return self.toggle_play(),
            Key::K => Command::Key,
            Key::B => self.physics.bake(),
            Key::C => {
                // The rest pose comes round between the last clip and the first.
                let places = self.editor.document().clips().len() + 1;
                let next = (clock.clip.map_or(0, |clip| clip + 1) + if is_shifted { places - 1 } else { 1 }) % places;
                Command::ChooseClip(next.checked_sub(1).map(ClipId))
            }
            Key::F => return self.view.frame(true),
            Key::Home => return self.view.frame(false),
            Key::X => return self.view.options.shows_skeleton ^= true,
            Key::Slash => return self.tree.wants_focus = true,
            _ if let Some(tab) =
                key.name().parse::<usize>().ok().and_then(|number| TABS.get(number.wrapping_sub(1))) =>
            {
                return self.set_tab(tab.0);
            }
            Key::F1 => return self.dialog = Some(Dialog::Keys),
            _ => return,
        };
        self.run(command);
    }

    pub(super) fn toggle_ragdoll(&mut self) {
        let is_on = self.editor.session().is_none();
        if self.run(Command::Ragdoll(is_on)) {
            self.message = None;
            self.view.is_following = true;
            self.tab = if is_on { Tab::Physics } else { self.tab };
        }
    }

    pub(super) fn toggle_play(&mut self) {
        self.view.is_following = true;
        self.run(match self.editor.session() {
            Some(session) => Command::Pause(!session.is_paused),
            None => Command::Play(!self.editor.clock().is_playing),
        });
    }
}
