//! A typed path, with a list of its folder, for systems that have no file dialog.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::{Align, Frame, Layout, ScrollArea, TextEdit, Ui, WidgetInfo, WidgetType, vec2};

use crate::error::plain;
use crate::formats::Format;
use crate::platform::folder_of;
use crate::ui::context::{Context, Dialog, Request};
use crate::ui::purpose::Purpose;
use crate::ui::theme;
use crate::ui::widgets::choices;

/// A folder lists this many entries at most.
const MAX_LISTED: usize = 500;

pub(in crate::ui) struct PathBox {
    purpose: Purpose,
    text: String,
    /// The folder that was last listed, and its entries. A folder's name ends in a separator.
    listing: Option<(PathBuf, Vec<String>)>,
    /// The file that the user has been warned about replacing.
    warned: Option<PathBuf>,
}

impl Dialog for PathBox {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        let Some(chosen) = self.contents(ui) else { return false };
        chosen.into_iter().for_each(|path| cx.send(Request::UsePath(self.purpose.clone(), path)));
        true
    }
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
        if self.text.ends_with(std::path::is_separator) { path } else { folder_of(&path).into() }
    }

    /// Gives the chosen path, or none if cancelled, once the user is done.
    fn contents(&mut self, ui: &mut Ui) -> Option<Option<PathBuf>> {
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
                    "Save"
                } else {
                    "Open"
                },
                "Cancel",
            ],
        )
        .or(is_picked.then_some(0))?
        {
            0 if self.path().is_dir() && !self.purpose.is_folder() => {
                self.text = self.path().join("").to_string_lossy().into()
            }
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
