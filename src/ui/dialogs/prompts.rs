//! Boxes of a sentence and a few buttons.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Label, RichText, Ui};

use crate::editor::Filing;
use crate::error::Error;
use crate::formats;
use crate::formats::recovery::{Notes, Shelf};
use crate::ui::context::{Context, Dialog, Request};
use crate::ui::model::{Model, file_name};
use crate::ui::purpose::{Next, Purpose};
use crate::ui::widgets::choices;
use crate::ui::{reading, theme};

pub(in crate::ui) struct Failure {
    pub title: String,
    pub error: Error,
}

impl Dialog for Failure {
    fn show(&mut self, ui: &mut Ui, _: &mut Context) -> bool {
        ui.heading(&self.title);
        ui.add(Label::new(RichText::new(self.error.to_string()).color(theme::ALARM)).selectable(true));
        ui.weak("The open model is as it was.");
        choices(ui, &["Close"]).is_some()
    }
}

/// Asks what the clip that was just baked is called.
pub(in crate::ui) struct NameClip {
    name: String,
    is_new: bool,
}

impl NameClip {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), is_new: true }
    }
}

impl Dialog for NameClip {
    fn width(&self) -> f32 {
        320.0
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        ui.heading("Name the new clip");
        let mut field = egui::TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
        field.response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::TextEdit, true, "Clip's name"));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            let all = [0, self.name.chars().count()].map(egui::text::CCursor::new);
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(all[0], all[1])));
            field.state.store(ui, field.response.id);
            field.response.request_focus();
        }
        let is_done = choices(ui, &["Keep"]).is_some();
        if is_done && cx.editor.clip().is_some_and(|clip| clip.name != self.name) && !self.name.trim().is_empty() {
            let Some(rename) = crate::ui::actions::rename_clip(cx, self.name.clone()) else { return false };
            cx.send(Request::JoinNext);
            cx.run(rename);
        }
        is_done
    }
}

/// Asks what to do with unsaved work, before going on.
pub(in crate::ui) struct Unsaved(pub Next);

impl Dialog for Unsaved {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        ui.heading(format!("Save the changes to {}?", cx.model.name()));
        ui.weak(if cx.editor.has_unkeyed_edits() {
            "The pose is not keyed. Saving keeps it as a clip of its own."
        } else {
            "They are lost otherwise."
        });
        let pressed = choices(ui, &["Save first", "Discard", "Cancel"]);
        match pressed {
            Some(0) => cx.send(Request::Save(Some(self.0.clone()))),
            Some(1) => cx.send(Request::GoOn(self.0.clone())),
            _ => {}
        }
        pressed.is_some()
    }
}

/// Asks what to do about a save whose file another program has changed.
pub(in crate::ui) struct FileChanged {
    pub purpose: Purpose,
    pub path: PathBuf,
}

impl Dialog for FileChanged {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        ui.heading(format!("{} has changed since it was opened", file_name(&self.path)));
        ui.weak("Another program or window has saved it. Replacing it loses what was changed there.");
        let pressed = choices(ui, &["Save as…", "Replace it", "Cancel"]);
        match pressed {
            Some(0) => cx.ask_for_path(self.purpose.clone()),
            Some(1) => cx.send(match formats::accept_change(cx.editor.document(), &self.path) {
                Ok(()) => Request::UsePath(self.purpose.clone(), self.path.clone()),
                Err(error) => Request::Complain(error),
            }),
            _ => {}
        }
        pressed.is_some()
    }
}

/// Offers the work that a crash left behind.
pub(in crate::ui) struct Recover {
    pub shelf: Arc<Shelf>,
    pub notes: Notes,
}

impl Dialog for Recover {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        let name = self.notes.path.as_deref().map_or("a model".into(), file_name);
        ui.heading(format!("Recover the unsaved changes to {name}?"));
        ui.weak("Sinew stopped before they were saved. The file itself is as it was.");
        let pressed = choices(ui, &["Recover", "Later", "Discard"]);
        match pressed {
            Some(0) => {
                let (shelf, notes) = (self.shelf.clone(), self.notes.clone());
                let job = reading::model(shelf.model(), move |opened| {
                    let mut model = Model { path: notes.path, ..Model::new(opened, Filing::Open(shelf.model())) };
                    if let Some((path, fingerprint)) = model.path.as_ref().zip(notes.fingerprint) {
                        model.editor.document().provenance.add_own(path, fingerprint);
                    }
                    model.editor.mark_unsaved();
                    notes.pose.iter().try_for_each(|pose| model.editor.paste(pose).map(drop))?;
                    Ok(vec![Request::Replace(Box::new(model), Some(shelf))])
                });
                cx.start_job("Recovering", job);
            }
            Some(2) => self.shelf.discard(),
            _ => {}
        }
        pressed.is_some()
    }
}

/// Asks what a model that is dropped on the gallery is for.
pub(in crate::ui) struct OpenOrBorrow(pub PathBuf);

impl Dialog for OpenOrBorrow {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        ui.heading(format!("What is {} for?", file_name(&self.0)));
        ui.weak(format!(
            "Its clips can join the gallery, fitted to {}. Or it can be opened in its place.",
            cx.model.name()
        ));
        let pressed = choices(ui, &["Its clips", "Open it", "Cancel"]);
        match pressed {
            Some(0) => cx.send(Request::UsePath(Purpose::Library, self.0.clone())),
            Some(1) => cx.send(Request::Leave(Next::Open(self.0.clone()))),
            _ => {}
        }
        pressed.is_some()
    }
}
