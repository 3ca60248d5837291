//! Boxes of a sentence and a few buttons.

use std::sync::Arc;

use egui::{Label, RichText, Ui};

use crate::error::Error;
use crate::formats;
use crate::formats::recovery::{Notes, Shelf};
use crate::ui::context::{Context, Dialog, Request};
use crate::ui::model::{Model, file_name};
use crate::ui::purpose::Next;
use crate::ui::theme;
use crate::ui::widgets::choices;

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
                cx.start_job("Recovering", move |_| {
                    let mut model =
                        Model { path: notes.path, ..Model::new(formats::open(shelf.model())?, Some(shelf.model())) };
                    model.editor.mark_unsaved();
                    notes.pose.iter().try_for_each(|pose| model.editor.paste(pose).map(drop))?;
                    Ok(vec![Request::Replace(Box::new(model), Some(shelf))])
                });
            }
            Some(2) => self.shelf.discard(),
            _ => {}
        }
        pressed.is_some()
    }
}
