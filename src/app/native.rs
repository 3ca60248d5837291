//! The viewer in a window of its own.

use std::path::PathBuf;

use super::painting;
use crate::error::{Error, Result};
use crate::formats::Opened;
use crate::formats::preferences::Preferences;
use crate::ui::{Chooser, FileQuestion, MODEL_ENDINGS, Workbench};

struct Window {
    workbench: Workbench,
    title: String,
    /// The file of preferences, and what it holds.
    kept: Option<(PathBuf, Preferences)>,
}

/// Shows `opened` until the window is closed.
pub(crate) fn run(opened: Opened, path: Option<PathBuf>, skeleton: Option<PathBuf>) -> Result<()> {
    let file = dirs::data_local_dir().map(|folder| folder.join("sinew").join("viewer.json"));
    let kept = file.map(|file| (file.clone(), Preferences::read(&file)));
    let mut preferences = kept.as_ref().map(|kept| kept.1.clone()).unwrap_or_default();
    path.iter().for_each(|path| preferences.note(path));
    let viewport = egui::ViewportBuilder::default()
        .with_title("Sinew")
        .with_app_id("sinew")
        .with_inner_size(preferences.window)
        .with_maximized(preferences.is_maximized)
        .with_min_inner_size([900.0, 560.0])
        .with_drag_and_drop(true);
    let create = |creation: &eframe::CreationContext| {
        let mut workbench = Workbench::new(opened, path);
        workbench.preferences = preferences;
        workbench.host = painting::start(creation, Chooser::System(system_dialog))?;
        skeleton.into_iter().for_each(|path| workbench.note_skeleton(path));
        if let Some(folder) = dirs::data_local_dir() {
            workbench.keep_work_in(folder.join("sinew").join("recovery"));
        }
        Ok(Box::new(Window { workbench, title: String::new(), kept }) as Box<dyn eframe::App>)
    };
    let options =
        eframe::NativeOptions { viewport, event_loop_builder: Some(Box::new(own_quit_key)), ..Default::default() };
    eframe::run_native("Sinew", options, Box::new(create)).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) | eframe::Error::Winit(_) => {
            Error::new("there is no display to open the viewer on")
        }
        other => Error::new(format!("the viewer cannot start: {other}")),
    })
}

/// On macOS the default menu takes Cmd+Q and ends the program at once. Without it the key reaches egui, which asks the
/// window to close as its button does, so that unsaved work is offered a save.
fn own_quit_key(_builder: &mut eframe::EventLoopBuilder<eframe::UserEvent>) {
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(_builder, false);
}

fn system_dialog(folder: &std::path::Path, question: FileQuestion) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new().set_directory(folder);
    match question {
        FileQuestion::Open => dialog.add_filter("Models", &MODEL_ENDINGS).add_filter("All files", &["*"]).pick_file(),
        FileQuestion::OpenFolder => dialog.pick_folder(),
        FileQuestion::Save(name) => dialog.set_file_name(name).save_file(),
    }
}

impl Window {
    /// They are a convenience, so a failure to write them is not worth a message.
    fn keep_preferences(&mut self) {
        if let Some((path, kept)) = self.kept.as_mut().filter(|kept| kept.1 != self.workbench.preferences) {
            *kept = self.workbench.preferences.clone();
            let _ = kept.write(path);
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.workbench.show(ui);
        let preferences = &mut self.workbench.preferences;
        preferences.is_maximized = ui.input(|input| input.viewport().maximized == Some(true));
        if !preferences.is_maximized {
            preferences.window = (ui.ctx().content_rect().size() * ui.ctx().zoom_factor()).round().into();
        }
        if self.kept.as_ref().is_some_and(|kept| kept.1.recent != preferences.recent) {
            self.keep_preferences();
        }
        if self.title != self.workbench.title() {
            self.title = self.workbench.title();
            ui.send_viewport_cmd(egui::ViewportCommand::Title(self.title.clone()));
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.workbench.keep_work_now();
        self.keep_preferences();
        painting::stop();
    }
}
