//! The box in which clips to retarget are chosen, with their reference pose and which joint follows which.

use std::path::PathBuf;

use egui::{ComboBox, Grid, Label, RichText, ScrollArea, Sense, Stroke, Ui, vec2};

use super::preview;
use crate::body::BodyPlan;
use crate::clip::Clip;
use crate::document::{Document, Retarget};
use crate::editor::{Command, Done, RetargetOptions, Work, reference_pose};
use crate::error::plain;
use crate::keys::ClipEdit;
use crate::math::Bounds;
use crate::platform::disk;
use crate::skeleton::JointId;
use crate::ui::context::{Context, Dialog, Request};
use crate::ui::model::file_name;
use crate::ui::purpose::Purpose;
use crate::ui::task::Task;
use crate::ui::widgets::{choices, hint, row, segments, slider};
use crate::ui::{output, reading, theme};

/// In points: the previews, the picture of the reference frame, and the list of matches.
const PREVIEW_HEIGHT: f32 = 170.0;
const THUMBNAIL: f32 = 110.0;
const LIST_HEIGHT: f32 = 130.0;
/// So many seconds of a clip are previewed.
const PREVIEW_SECONDS: f32 = 12.0;

/// Where the source stands in its reference pose.
#[derive(Clone, Copy, PartialEq)]
enum Reference {
    Automatic,
    Frame,
    File,
}

pub(in crate::ui) struct RetargetBox {
    path: PathBuf,
    /// How many files there are, if it is a folder.
    files: Option<usize>,
    /// The file, or a folder's first.
    source: Document,
    /// None takes them all.
    clip: Option<usize>,
    reference: Reference,
    reference_time: f32,
    reference_file: Option<PathBuf>,
    /// Each joint, its automatic match, and the one that the user wants.
    matches: Vec<(JointId, [Option<JointId>; 2])>,
    /// The script line that the preview is for, the work on it, and the source's plan with the clip that would be made.
    previewed: String,
    task: Option<Task<(BodyPlan, Clip)>>,
    preview: Option<(BodyPlan, Clip)>,
}

impl RetargetBox {
    /// Reads a file or a folder, and then opens the box.
    pub fn read(cx: &mut Context, path: PathBuf) {
        let document = cx.editor.document().clone();
        let paths = match reading::motion_paths(&path, &document) {
            Ok(paths) => paths,
            Err(error) => return cx.send(Request::Complain(error)),
        };
        let files = disk::is_folder(&path).then_some(paths.len());
        let job = reading::motions(paths, 1, move |mut found| {
            let (_, source) = found.remove(0);
            Ok(vec![Request::Dialog(Box::new(Self {
                matches: document.match_joints(&source).into_iter().map(|(joint, found)| (joint, [found; 2])).collect(),
                clip: files.is_none().then_some(0),
                files,
                path,
                source,
                reference: Reference::Automatic,
                reference_time: 0.0,
                reference_file: None,
                previewed: String::new(),
                task: None,
                preview: None,
            }))])
        });
        cx.start_job("Reading the motion", job);
    }

    fn clip_row(&mut self, ui: &mut Ui) {
        if let Some(files) = self.files {
            return hint(
                ui,
                &format!(
                    "Every clip of its {}. The first file stands for them all below.",
                    crate::error::counted(files, "file")
                ),
            );
        }
        let clips = &self.source.clips;
        let label = |clip: Option<usize>| {
            clip.map_or(format!("All {} clips", clips.len()), |at| {
                format!("{} ({:.1} s)", plain(&clips[at].name), clips[at].seconds())
            })
        };
        row(ui, "Clip", theme::TEXT, |ui| {
            if clips.len() > 1 {
                let mut is_all = self.clip.is_none();
                ui.checkbox(&mut is_all, "All");
                self.clip = (!is_all).then(|| self.clip.unwrap_or(0));
            }
            ComboBox::from_id_salt("source clip")
                .width(ui.available_width())
                .truncate()
                .selected_text(label(self.clip))
                .show_ui(ui, |ui| {
                    (0..clips.len()).for_each(|at| _ = ui.selectable_value(&mut self.clip, Some(at), label(Some(at))));
                });
        });
    }

    fn start_preview(&self, ui: &Ui, cx: &Context) -> Task<(BodyPlan, Clip)> {
        let (target, mut source, at) = (cx.editor.document().clone(), self.source.clone(), self.clip.unwrap_or(0));
        let corrections =
            self.matches.iter().filter(|(_, [found, wanted])| found != wanted).map(|row| (row.0, row.1[1])).collect();
        let options = self.options();
        Task::brief(ui, move |progress| {
            let reference = reference_pose((&target, &source), at, &options, progress)?;
            if source.clips[at].seconds() > PREVIEW_SECONDS {
                source.clips.edit(at, |clip| clip.trim(0.0, PREVIEW_SECONDS))?;
            }
            let clip = target
                .retarget_all(
                    &source,
                    &Retarget { clips: vec![at], corrections, reference: reference.clone(), ..Retarget::default() },
                    progress,
                )?
                .remove(0);
            Ok((source.plan_in(reference.as_ref())?, clip))
        })
    }

    /// The source beside what the model would do.
    fn preview_row(&mut self, ui: &mut Ui, cx: &Context) {
        let wanted = Command::Work(self.work(), Done(None)).text(cx.editor.document());
        if self.task.is_none() && std::mem::replace(&mut self.previewed, wanted.clone()) != wanted {
            self.task = Some(self.start_preview(ui, cx));
        }
        if let Some(outcome) = self.task.as_ref().and_then(|task| task.poll(ui)) {
            (self.task, self.preview) = (None, outcome.ok());
        }
        let size = vec2((ui.available_width() - ui.spacing().item_spacing.x) / 2.0, PREVIEW_HEIGHT);
        let Some(((plan, clip), ragdoll)) = self.preview.as_ref().zip(cx.editor.ragdoll_bodies()) else {
            return ui.add_space(size.y + ui.spacing().item_spacing.y);
        };
        let time = (ui.input(|input| input.time) % f64::from(clip.seconds().max(f32::EPSILON))) as f32;
        let (theirs, ours) = (self.source.skeleton(), cx.editor.document().skeleton());
        ui.horizontal(|ui| {
            preview::show(
                ui,
                size,
                ("Source", theme::TEXT),
                (theirs, plan),
                &self.source.clips[self.clip.unwrap_or(0)].pose_at(theirs, time),
            );
            preview::show(ui, size, ("This model", theme::ACCENT), (ours, &ragdoll.plan), &clip.pose_at(ours, time));
        });
        ui.request_repaint();
    }

    fn options(&self) -> RetargetOptions {
        RetargetOptions {
            all: self.clip.is_none(),
            reference_time: (self.reference == Reference::Frame).then_some(self.reference_time),
            reference: self.reference_file.clone().filter(|_| self.reference == Reference::File),
        }
    }

    fn reference_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let kinds =
            [(Reference::Automatic, "Find it"), (Reference::Frame, "A frame"), (Reference::File, "Another file…")];
        if row(ui, "Reference", theme::TEXT, |ui| segments(ui, &mut self.reference, &kinds))
            && self.reference == Reference::File
        {
            // It stays automatic unless a file is chosen.
            self.reference = Reference::Automatic;
            cx.ask_for_path(Purpose::ForDialog("Take the source's reference pose from a file"));
        }
        match (self.reference, &self.reference_file) {
            (Reference::Frame, _) => {
                ui.horizontal_top(|ui| {
                    self.draw_frame(ui);
                    ui.vertical(|ui| {
                        hint(ui, "Choose a moment at which the source stands straight, in a T or A pose.");
                        let seconds = self.source.clips[self.clip.unwrap_or(0)].seconds();
                        slider(ui, ("Frame at", theme::TEXT), &mut self.reference_time, 0.0..=seconds, " s");
                    });
                });
            }
            (Reference::File, Some(path)) => hint(ui, &format!("The source stands as in {}.", file_name(path))),
            _ => {}
        }
    }

    /// The source's bones at the reference time, seen along the axis on which they spread least.
    fn draw_frame(&self, ui: &mut Ui) {
        let (rect, skeleton) =
            (ui.allocate_exact_size(vec2(THUMBNAIL, THUMBNAIL), Sense::hover()).0, self.source.skeleton());
        let model =
            skeleton.model_pose(&self.source.clips[self.clip.unwrap_or(0)].pose_at(skeleton, self.reference_time));
        let bounds: Bounds = skeleton.joints().map(|joint| model.position(joint)).collect();
        let across = if bounds.extent().x < bounds.extent().z { 2 } else { 0 };
        let seen = |joint| {
            let offset = (model.position(joint) - bounds.centre()) / bounds.size();
            rect.center() + vec2(offset[across], -offset.y) * 0.88 * THUMBNAIL
        };
        ui.painter().rect_filled(rect, 4, theme::WELL);
        for (joint, parent) in skeleton.joints().filter_map(|joint| Some((joint, skeleton.parent(joint)?))) {
            ui.painter().line_segment([seen(parent), seen(joint)], Stroke::new(1.5, theme::ACCENT));
        }
    }

    fn match_rows(&mut self, ui: &mut Ui, cx: &Context) {
        let (theirs, matched) = (self.source.skeleton(), self.matches.iter().filter(|row| row.1[1].is_some()).count());
        hint(
            ui,
            &format!("{matched} of {} joints follow one of the source's. The others ride along.", self.matches.len()),
        );
        let name = |joint: Option<JointId>| {
            joint.map_or(RichText::new("nothing").weak(), |joint| plain(&theirs[joint].name).into())
        };
        let rows = |ui: &mut Ui| {
            for (joint, [found, wanted]) in &mut self.matches {
                let own = RichText::new(plain(&cx.editor.document().skeleton()[*joint].name));
                ui.add(Label::new(if found == wanted { own } else { own.color(theme::ACCENT) }).truncate());
                ComboBox::from_id_salt(*joint).width(250.0).truncate().selected_text(name(*wanted)).show_ui(ui, |ui| {
                    for other in std::iter::once(None).chain(theirs.joints().map(Some)) {
                        ui.selectable_value(wanted, other, name(other));
                    }
                });
                ui.end_row();
            }
        };
        let list =
            ScrollArea::vertical().min_scrolled_height(LIST_HEIGHT).max_height(LIST_HEIGHT).auto_shrink([false, true]);
        list.show(ui, |ui| {
            Grid::new("matches").min_col_width(200.0).max_col_width(250.0).spacing([8.0, 3.0]).show(ui, rows)
        });
    }

    fn work(&self) -> Work {
        let corrected = self.matches.iter().filter(|(_, [found, wanted])| found != wanted);
        let corrections = corrected
            .map(|&(joint, [_, wanted])| (joint, wanted.map(|other| self.source.skeleton[other].name.clone())));
        Work::Retarget(
            self.path.clone(),
            self.clip.map(|clip| self.source.clip_key(clip)),
            corrections.collect(),
            self.options(),
        )
    }
}

impl Dialog for RetargetBox {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        ui.heading(format!("Retarget from {}", file_name(&self.path)));
        self.clip_row(ui);
        self.preview_row(ui, cx);
        output::root_motion_row(ui, cx);
        self.reference_rows(ui, cx);
        ui.separator();
        self.match_rows(ui, cx);
        let pressed = choices(ui, &["Retarget", "Cancel"]);
        if pressed == Some(0) {
            cx.start_work(self.work());
        }
        pressed.is_some()
    }

    fn take_path(&mut self, path: PathBuf) {
        (self.reference, self.reference_file) = (Reference::File, Some(path));
    }
}
