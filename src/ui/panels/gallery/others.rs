//! The chosen move on other bodies, beside the model. It is for the writer of a move file.

use std::sync::Arc;

use egui::Ui;
use glam::{Affine3A, Vec3};

use super::stock::Catalogue;
use super::tiles::time_in;
use crate::bake::MoveSet;
use crate::body::Rig;
use crate::clip::Clip;
use crate::document::Document;
use crate::editor::Editor;
use crate::error::Result;
use crate::formats::Sample;
use crate::ui::panels::lanes;
use crate::ui::task::Task;
use crate::view::Guest;

/// In lengths of the model.
const LANE_WIDTH: f32 = 1.05;

struct Performer {
    document: Arc<Document>,
    rig: Rig,
    clip: Clip,
}

#[derive(Default)]
pub(super) struct Others {
    pub is_shown: bool,
    bodies: Vec<Arc<Document>>,
    /// What the performers are of: a catalogue, a move, and so many bodies.
    made_for: Option<(Arc<Catalogue>, String, usize)>,
    task: Option<Task<Vec<Performer>>>,
    performers: Vec<Performer>,
}

impl Others {
    pub fn add(&mut self, body: Document) {
        self.bodies.push(Arc::new(body));
        self.is_shown = true;
    }

    pub fn update(&mut self, ui: &Ui, chosen: Option<(&Arc<Catalogue>, &String)>) {
        let Some((catalogue, name)) = chosen.filter(|_| self.is_shown) else {
            (self.made_for, self.task, self.performers) = Default::default();
            return;
        };
        if self.bodies.is_empty() {
            self.bodies = [Sample::Dog, Sample::Mannequin]
                .into_iter()
                .filter(|sample| sample.is_built_in())
                .map(|sample| Arc::new(sample.open()))
                .collect();
        }
        if self
            .made_for
            .as_ref()
            .is_none_or(|made| !Arc::ptr_eq(&made.0, catalogue) || (&made.1, made.2) != (name, self.bodies.len()))
        {
            self.made_for = Some((catalogue.clone(), name.clone(), self.bodies.len()));
            let (bodies, catalogue, moves) =
                (self.bodies.clone(), catalogue.clone(), [std::slice::from_ref(name), &catalogue.set.moves].concat());
            self.task = Some(Task::brief(ui, move |_| {
                let set = MoveSet { moves, only_missing: false, ..catalogue.set.clone() };
                let perform = |document: Arc<Document>| -> Result<Performer> {
                    let baker = document.baker(&set, &catalogue.library)?;
                    Ok(Performer {
                        clip: document.clip_of_keys("", baker.bake(&set.moves[0])?),
                        rig: document.rig()?,
                        document,
                    })
                };
                // A body that cannot do it is left out.
                Ok(bodies.into_iter().flat_map(perform).collect())
            }));
        }
        if let Some(outcome) = self.task.as_ref().and_then(|task| task.poll(ui)) {
            (self.task, self.performers) = (None, outcome.unwrap_or_default());
        }
    }

    fn own_rig(&self) -> Option<&Rig> {
        self.made_for.as_ref().filter(|_| !self.performers.is_empty()).map(|made| &*made.0.asset.rig)
    }

    /// The direction in which the bodies stand side by side, if there are several.
    pub fn row(&self) -> Option<Vec3> {
        self.own_rig().map(|rig| rig.home_placement().rotation * Vec3::X)
    }

    /// Each is scaled to the model's size, and faces its way.
    pub fn guests(&self, editor: &Editor, seconds: f32) -> Vec<Guest<'_>> {
        let Some((own, across)) = self.own_rig().zip(self.row()) else { return Vec::new() };
        let frame = |rig: &Rig| {
            Affine3A::from_scale_rotation_translation(
                Vec3::splat(rig.size() * rig.metre),
                rig.home_placement().rotation,
                rig.home * rig.metre,
            )
        };
        let guests = self.performers.iter().zip(1..).map(|(Performer { document, rig, clip }, at)| {
            let lane = Affine3A::from_translation(lanes::offset(editor, at, (across, LANE_WIDTH)));
            let pose = clip.pose_at(document.skeleton(), time_in(clip, seconds));
            Guest { document, pose, placement: lane * frame(own) * frame(rig).inverse() }
        });
        guests.collect()
    }
}
