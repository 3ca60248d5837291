//! The box in which a borrowed clip is chosen, and its joints matched.

use std::path::PathBuf;

use egui::{ComboBox, Grid, RichText, ScrollArea, Ui};

use super::dialogs::{Dialog, choices};
use super::{Workbench, theme, widgets};
use crate::document::Document;
use crate::editor::Work;
use crate::error::{Error, plain};
use crate::formats;
use crate::skeleton::JointId;

pub(super) struct Borrowing {
    path: PathBuf,
    source: Document,
    clip: usize,
    /// Each joint, its automatic match, and the one that the user wants.
    rows: Vec<(JointId, [Option<JointId>; 2])>,
}

impl Workbench {
    pub(super) fn start_borrowing(&mut self, ui: &Ui, path: PathBuf) {
        let document = self.editor.document().clone();
        self.start_job(ui, "Reading the motion", move |progress| {
            let source = formats::open_with(&path, None, progress)?.document;
            if source.clips.is_empty() {
                return Err(Error::new("it has no motion to borrow").in_file(&path));
            }
            let rows = document.match_joints(&source).into_iter().map(|(joint, found)| (joint, [found; 2])).collect();
            let borrowing = Borrowing { path, source, clip: 0, rows };
            Ok(Box::new(move |bench: &mut Self, _: &Ui| bench.dialog = Some(Dialog::Borrow(Box::new(borrowing)))))
        });
    }

    /// Returns whether it is done with.
    pub(super) fn borrowing_box(
        &mut self,
        ui: &mut Ui,
        Borrowing { path, source, clip, rows }: &mut Borrowing,
    ) -> bool {
        ui.heading(format!("Borrow from {}", plain(&path.file_name().unwrap_or_default().to_string_lossy())));
        widgets::row(ui, "Clip", theme::TEXT, |ui| {
            let label = |at: usize| format!("{} ({:.1} s)", plain(&source.clips[at].name), source.clips[at].seconds());
            ComboBox::from_id_salt("borrowed").width(ui.available_width()).truncate().show_index(
                ui,
                clip,
                source.clips.len(),
                label,
            );
        });
        let matched = rows.iter().filter(|row| row.1[1].is_some()).count();
        widgets::hint(ui, &format!("{matched} of {} joints follow one of its own. The others ride along.", rows.len()));
        let name = |joint: Option<JointId>| {
            joint.map_or(RichText::new("nothing").weak(), |joint| plain(&source.skeleton[joint].name).into())
        };
        ScrollArea::vertical().min_scrolled_height(340.0).max_height(340.0).auto_shrink([false, true]).show(ui, |ui| {
            Grid::new("matches").min_col_width(200.0).max_col_width(250.0).spacing([8.0, 3.0]).show(ui, |ui| {
                for (joint, [found, wanted]) in rows.iter_mut() {
                    let own = RichText::new(plain(&self.editor.document().skeleton()[*joint].name));
                    ui.add(egui::Label::new(if found == wanted { own } else { own.color(theme::ACCENT) }).truncate());
                    ComboBox::from_id_salt(*joint).width(250.0).truncate().selected_text(name(*wanted)).show_ui(
                        ui,
                        |ui| {
                            for other in std::iter::once(None).chain(source.skeleton.joints().map(Some)) {
                                ui.selectable_value(wanted, other, name(other));
                            }
                        },
                    );
                    ui.end_row();
                }
            });
        });
        let pressed = choices(ui, &["Borrow", "Cancel"]);
        if pressed == Some(0) {
            let corrected = rows.iter().filter(|(_, [found, wanted])| found != wanted);
            let corrections =
                corrected.map(|&(joint, [_, wanted])| (joint, wanted.map(|other| source.skeleton[other].name.clone())));
            let name = Some(source.clips[*clip].name.clone()).filter(|name| source.find_clip(name) == Ok(*clip));
            let clip = name.or(Some(clip.to_string()));
            self.start_work(ui, Work::Retarget(path.clone(), clip, corrections.collect(), Default::default()));
        }
        pressed.is_some()
    }
}
