//! One move, played on the model and on other bodies beside it, and made again whenever a move file changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use egui::Ui;
use glam::{Affine3A, Quat, Vec3};

use super::lanes;
use crate::bake::MoveSet;
use crate::body::Rig;
use crate::clip::Clip;
use crate::document::Document;
use crate::editor::Editor;
use crate::error::{Error, Result};
use crate::formats;
use crate::progress::Progress;
use crate::skeleton::Pose;
use crate::ui::context::{Context, Request};
use crate::ui::task::Task;
use crate::view::Guest;

/// How often the user's move files are looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);
/// A move that is no loop holds its last pose for this time, before it plays again.
const PAUSE_S: f32 = 0.5;
/// In lengths of the model.
const LANE_WIDTH: f32 = 1.05;

/// All that a preview depends on.
#[derive(Clone, PartialEq)]
struct Inputs {
    revision: u64,
    set: MoveSet,
    chosen: Option<String>,
    others: usize,
    /// Each move file, and when it last changed.
    files: Vec<(PathBuf, Option<SystemTime>)>,
}

/// A body that does the chosen move.
struct Performer {
    document: Arc<Document>,
    rig: Rig,
    clip: Clip,
}

struct Made {
    sets: Vec<String>,
    listed: Vec<(String, String)>,
    /// The editor's model first.
    performers: Result<Vec<Performer>>,
}

#[derive(Default)]
pub(super) struct Preview {
    pub chosen: Option<String>,
    pub shows_others: bool,
    pub sets: Vec<String>,
    /// The moves of the set that the model can do, each with what it is.
    pub listed: Vec<(String, String)>,
    /// Why the files as they are now do not play. The last preview that worked goes on meanwhile.
    pub error: Option<Error>,
    others: Vec<Arc<Document>>,
    inputs: Option<Inputs>,
    looked: Option<Instant>,
    task: Option<Task<Made>>,
    performers: Vec<Performer>,
    /// Of the model that the first performer is.
    revision: u64,
    seconds: f32,
}

fn make(bodies: Vec<Arc<Document>>, inputs: &Inputs, progress: &Progress) -> Result<Made> {
    let (library, set) = formats::open_library(&inputs.set)?;
    let names = bodies[0].rig().map_or(Ok(Vec::new()), |rig| library.set(&set.set, Some(&rig)))?;
    let about = |name: &String| Ok((name.clone(), library.about(name)?.to_owned()));
    let perform = |document: Arc<Document>, name: &String| -> Result<Performer> {
        let rig = document.rig()?;
        // With its stance, so that a blow starts as it will in the whole set.
        let guard = names
            .iter()
            .filter(|own| *own == "combat-idle" && library.set("all", Some(&rig)).is_ok_and(|all| all.contains(own)));
        let moves = [name].into_iter().chain(guard).cloned().collect();
        let clip =
            document.move_set(&MoveSet { moves, only_missing: false, ..set.clone() }, &library, progress)?.remove(0);
        Ok(Performer { rig, document, clip })
    };
    let performers = inputs.chosen.as_ref().map_or(Ok(Vec::new()), |name| {
        let first = perform(bodies[0].clone(), name)?;
        Ok([first].into_iter().chain(bodies[1..].iter().filter_map(|body| perform(body.clone(), name).ok())).collect())
    });
    let listed = names.iter().map(about).collect::<Result<_>>()?;
    Ok(Made { sets: library.sets().map(str::to_owned).collect(), listed, performers })
}

impl Preview {
    pub fn open_body(&mut self, cx: &mut Context, path: &Path) {
        match formats::open(path).and_then(|opened| opened.document.rig().map(|_| opened.document)) {
            Ok(document) => {
                self.others.push(Arc::new(document));
                self.shows_others = true;
            }
            Err(error) => cx.send(Request::Complain(error)),
        }
    }

    pub fn update(&mut self, ui: &Ui, cx: &Context, set: &MoveSet) {
        if self.shows_others && self.others.is_empty() {
            self.others = [formats::dog(), formats::mannequin()].map(Arc::new).into();
        }
        let mut files = self.inputs.as_ref().map_or_else(Vec::new, |inputs| inputs.files.clone());
        if self.looked.is_none_or(|looked| looked.elapsed() > WATCH_INTERVAL) {
            let changed = |path: PathBuf| (path.clone(), path.metadata().and_then(|file| file.modified()).ok());
            let paths = formats::files_of(set).into_iter().flatten();
            (files, self.looked) = (paths.map(changed).collect(), Some(Instant::now()));
        }
        let others = if self.shows_others { self.others.len() } else { 0 };
        let inputs =
            Inputs { revision: cx.editor.revision(), set: set.clone(), chosen: self.chosen.clone(), others, files };
        if self.task.is_none() && self.inputs.as_ref() != Some(&inputs) {
            let model = Arc::new(cx.editor.document().clone());
            let bodies = [model].into_iter().chain(self.others[..others].iter().cloned()).collect();
            self.inputs = Some(inputs.clone());
            self.task = Some(Task::start(ui, move |progress| make(bodies, &inputs, progress)));
        }
        if let Some(outcome) = self.task.as_ref().and_then(|task| task.poll(ui)) {
            let performers = outcome.and_then(|made| {
                (self.sets, self.listed) = (made.sets, made.listed);
                made.performers
            });
            let revision = self.inputs.as_ref().map_or(0, |inputs| inputs.revision);
            self.error =
                performers.map(|made| (self.performers, self.revision, self.seconds) = (made, revision, 0.0)).err();
            self.task = None;
            ui.request_repaint();
        }
        if self.chosen.is_some() {
            self.seconds += ui.input(|input| input.stable_dt);
            ui.request_repaint();
        } else if !set.libraries.is_empty() {
            ui.request_repaint_after(WATCH_INTERVAL);
        }
    }

    fn shown(&self, editor: &Editor) -> &[Performer] {
        if self.chosen.is_some() && self.revision == editor.revision() { &self.performers } else { &[] }
    }

    fn pose_of(&self, Performer { document, clip, .. }: &Performer) -> Pose {
        let longest = self.performers.iter().map(|own| own.clip.seconds()).fold(0.0, f32::max);
        let round = if clip.loops == Some(true) { clip.seconds() } else { longest + PAUSE_S };
        clip.pose_at(document.skeleton(), self.seconds % round)
    }

    pub fn pose(&self, editor: &Editor) -> Option<Pose> {
        self.shown(editor).first().map(|own| self.pose_of(own))
    }

    /// The direction in which the bodies stand side by side, if there are several.
    pub fn row(&self, editor: &Editor) -> Option<Vec3> {
        let [first, _, ..] = self.shown(editor) else { return None };
        Some(Quat::from_rotation_y(first.rig.heading()) * Vec3::X)
    }

    /// Each is scaled to the model's size, and faces its way.
    pub fn guests(&self, editor: &Editor) -> Vec<Guest<'_>> {
        let (shown, across) = (self.shown(editor), self.row(editor).unwrap_or_default());
        let frame = |rig: &Rig| {
            let rotation = Quat::from_rotation_y(rig.heading());
            Affine3A::from_scale_rotation_translation(
                Vec3::splat(rig.size() * rig.metre),
                rotation,
                rig.home * rig.metre,
            )
        };
        let guests = shown.iter().enumerate().skip(1).map(|(at, own)| {
            let lane = Affine3A::from_translation(lanes::offset(editor, at, (across, LANE_WIDTH)));
            let placement = lane * frame(&shown[0].rig) * frame(&own.rig).inverse();
            Guest { document: &own.document, pose: self.pose_of(own), placement }
        });
        guests.collect()
    }
}
