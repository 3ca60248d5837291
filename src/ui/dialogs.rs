//! Boxes that ask or tell something.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use egui::{Align, Frame, Grid, Key, Layout, Modal, ScrollArea, TextEdit, Ui, WidgetInfo, WidgetType, vec2};

use super::borrow::Borrowing;
use super::files::{Next, Purpose};

use super::{Workbench, keys, theme, widgets};
use crate::error::{Error, plain};
use crate::formats::Format;
use crate::formats::recovery::{Notes, Shelf};

/// A folder lists this many entries at most.
const MAX_LISTED: usize = 500;

pub(super) enum Dialog {
    Keys,
    Failure(String, Error),
    Unsaved(Next),
    Path(PathBox),
    Borrow(Box<Borrowing>),
    Recover(Arc<Shelf>, Notes),
}

/// A typed path, with a list of its folder, for systems that have no file dialog.
pub(super) struct PathBox {
    purpose: Purpose,
    text: String,
    /// The folder that was last listed, and its entries. A folder's name ends in a separator.
    listing: Option<(PathBuf, Vec<String>)>,
    /// The file that the user has been warned about replacing.
    warned: Option<PathBuf>,
}

pub(super) fn frame(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(18).corner_radius(8)
}

/// Buttons at the right, given from right to left. Enter presses the first.
pub(super) fn choices(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(8.0);
    let mut pressed = None;
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
        for (at, label) in labels.iter().enumerate() {
            pressed = ui
                .add_sized([88.0, 26.0], egui::Button::new(*label).selected(at == 0))
                .clicked()
                .then_some(at)
                .or(pressed);
        }
    });
    pressed.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(0))
}

impl Workbench {
    pub(super) fn show_dialog(&mut self, ui: &Ui) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let shown = Modal::new(egui::Id::new(std::mem::discriminant(&dialog)))
            .frame(frame(ui))
            .show(ui, |ui| self.dialog_contents(ui, &mut dialog));
        if !shown.inner && !shown.should_close() {
            self.dialog = Some(dialog);
        }
    }

    /// Returns whether it is done with.
    fn dialog_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> bool {
        ui.set_width(if matches!(dialog, Dialog::Keys) { 850.0 } else { 480.0 });
        match dialog {
            Dialog::Keys => list_keys(ui),
            Dialog::Failure(title, error) => {
                ui.heading(&*title);
                ui.add(egui::Label::new(egui::RichText::new(error.to_string()).color(theme::ALARM)).selectable(true));
                ui.weak("The open model is as it was.");
            }
            Dialog::Unsaved(next) => {
                ui.heading(format!("Save the changes to {}?", self.name()));
                ui.weak(if self.editor.has_unkeyed_edits() {
                    "The pose is not keyed. Saving keeps it as a clip of its own."
                } else {
                    "They are lost otherwise."
                });
                let pressed = choices(ui, &["Save first", "Discard", "Cancel"]);
                match pressed {
                    Some(0) => self.save(ui, Some(next.clone())),
                    Some(1) => self.go_on(ui, next.clone()),
                    _ => {}
                }
                return pressed.is_some();
            }
            Dialog::Borrow(borrowing) => return self.borrowing_box(ui, borrowing),
            Dialog::Recover(shelf, notes) => {
                let name = notes
                    .path
                    .as_deref()
                    .and_then(Path::file_name)
                    .map_or("a model".into(), |name| plain(&name.to_string_lossy()));
                ui.heading(format!("Recover the unsaved changes to {name}?"));
                ui.weak("Sinew stopped before they were saved. The file itself is as it was.");
                let pressed = choices(ui, &["Recover", "Later", "Discard"]);
                match pressed {
                    Some(0) => self.recover(ui, shelf.clone(), notes.clone()),
                    Some(2) => shelf.discard(),
                    _ => {}
                }
                return pressed.is_some();
            }
            Dialog::Path(path_box) => {
                let Some(chosen) = path_box.show(ui) else { return false };
                if let Some(path) = chosen {
                    self.use_path(ui, path_box.purpose.clone(), path);
                }
                return true;
            }
        }
        choices(ui, &["Close"]).is_some()
    }
}

fn list_keys(ui: &mut Ui) {
    ui.heading("Keys");
    ui.columns(2, |columns| {
        for (at, (title, rows)) in keys::HELP.into_iter().enumerate() {
            widgets::heading(&mut columns[at % 2], title);
            Grid::new(title).min_col_width(96.0).min_row_height(16.0).spacing([8.0, 4.0]).show(
                &mut columns[at % 2],
                |ui| {
                    for (keys, action) in rows {
                        ui.colored_label(theme::ACCENT, *keys);
                        ui.label(*action);
                        ui.end_row();
                    }
                },
            );
        }
    });
}

impl PathBox {
    pub fn new(purpose: Purpose, folder: PathBuf, name: Option<String>) -> Self {
        Self {
            purpose,
            text: folder.join(name.unwrap_or_default()).to_string_lossy().into(),
            listing: None,
            warned: None,
        }
    }

    fn path(&self) -> PathBuf {
        let text = self.text.trim().trim_matches('"');
        text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or_else(|| text.into())
    }

    fn folder(&self) -> PathBuf {
        let path = self.path();
        if self.text.ends_with(std::path::is_separator) { path } else { crate::formats::file::folder_of(&path).into() }
    }

    /// Gives the chosen path, or none if cancelled, once the user is done.
    fn show(&mut self, ui: &mut Ui) -> Option<Option<PathBuf>> {
        ui.heading(self.purpose.title());
        let field = ui.add(TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).margin(vec2(6.0, 5.0)));
        field.widget_info(|| WidgetInfo::labeled(WidgetType::TextEdit, true, "Path"));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let folder = self.folder();
        let (_, entries) = self
            .listing
            .take()
            .filter(|(listed, _)| *listed == folder)
            .unwrap_or_else(|| (PathBuf::new(), list(&folder)));
        let mut is_picked = false;
        Frame::NONE.fill(theme::WELL).corner_radius(4).inner_margin(4).show(ui, |ui| {
            ScrollArea::vertical().min_scrolled_height(240.0).max_height(240.0).auto_shrink(false).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                    for name in &entries {
                        let entry = ui.selectable_label(self.path() == folder.join(name), plain(name));
                        if entry.clicked() {
                            let path = if name.starts_with("..") {
                                folder.parent().unwrap_or(&folder).join("")
                            } else {
                                folder.join(name)
                            };
                            (self.text, is_picked) =
                                (path.to_string_lossy().into(), entry.double_clicked() && path.is_file());
                        }
                    }
                });
            });
        });
        self.listing = Some((folder, entries));
        let (path, is_writing) = (self.purpose.complete(self.path()), self.purpose.ending().is_some());
        let is_warned = self.warned.as_ref() == Some(&path);
        if is_warned {
            ui.colored_label(theme::ALARM, "That file exists already.");
        }
        match choices(
            ui,
            &[
                if is_warned {
                    "Replace"
                } else if is_writing {
                    "Write"
                } else {
                    "Open"
                },
                "Cancel",
            ],
        )
        .or(is_picked.then_some(0))?
        {
            0 if self.path().is_dir() => self.text = self.path().join("").to_string_lossy().into(),
            0 if is_writing && path.exists() && !is_warned => self.warned = Some(path),
            0 => return Some(Some(path)),
            _ => return Some(None),
        }
        None
    }
}

/// Folders, and then models.
fn list(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let named = paths
        .filter(|path| path.is_dir() || Format::of(path).is_ok())
        .filter_map(|path| Some((path.is_file(), path.file_name()?.to_str()?.to_owned())));
    let mut entries: Vec<_> =
        named.filter(|(_, name)| !name.starts_with('.')).take(MAX_LISTED).chain([(false, "..".to_owned())]).collect();
    entries.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    entries.into_iter().map(|(is_file, name)| if is_file { name } else { format!("{name}{MAIN_SEPARATOR}") }).collect()
}
