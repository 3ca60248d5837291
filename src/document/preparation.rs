//! Making any model fit to animate. Where there is more than one way to read it, each is a candidate, and is given a
//! [trial](super::trial) until one passes.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::Document;
use super::trial::Fault;
use crate::bake::treadmill_velocity;
use crate::body::{BodyPlan, Kind};
use crate::error::Result;
use crate::math::{Transform, rotation_of};
use crate::progress::Progress;
use crate::rigging::{self, Found, Stance, Template, stances, stand_joint, words};
use crate::skin::Surface;

/// A second way up is a candidate, and a doubt, if it has this share of the best one's score.
const CLOSE_SECOND: f32 = 0.92;
/// With this share it is a candidate only if no template fits the best.
const RIVAL: f32 = 0.5;
/// A mesh plainly stands on its legs from this footing.
const PLAIN_FOOTING: f32 = 0.55;
/// A rig's own way up is overruled if its mesh has less than this share of the best footing that way.
const POOR_FOOTING_SHARE: f32 = 0.4;
/// A new skeleton that scores less fails its trial.
const MIN_FIT: f32 = 0.78;
/// A clip with one of these words in its name goes forward, unless it has one of the second.
const GAIT_WORDS: [&str; 6] = ["walk", "walking", "run", "running", "gallop", "trot"];
const ASTERN_WORDS: [&str; 9] = ["back", "backward", "backwards", "bwd", "reverse", "left", "right", "strafe", "turn"];

/// What [`Document::prepare`] did, and what is still wrong.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Prepared {
    /// What was added or changed, a sentence each.
    pub notes: Vec<String>,
    /// Empty if the figure passed its trial.
    pub faults: Vec<Fault>,
    /// The axis of its file that was taken for up.
    pub(crate) up: Vec3,
}

/// How many legs a mesh plainly stands on, with this way up.
fn plain_legs(stances: &[Stance], up: Vec3) -> usize {
    stances.iter().find(|own| own.up.dot(up) > 0.9 && own.footing > PLAIN_FOOTING).map_or(0, |own| own.legs)
}

impl Document {
    fn surface(&self) -> Surface {
        Surface::new(&self.skeleton, &self.visible_parts())
    }

    /// The ways up that are worth trying for a new skeleton, the likeliest first. The user's word, or a placement, settles it.
    fn likely_ups(&self, stances: &[Stance]) -> Vec<Vec3> {
        let is_placed = self.placement().is_some() || self.skeleton.base().is_some();
        match self.physics.corrections.up.filter(|_| self.skeleton.base().is_none()) {
            Some(up) => vec![up.normalize()],
            None if is_placed || stances.is_empty() => vec![Vec3::Y],
            None => stances
                .iter()
                .take(2)
                .filter(|own| {
                    own.up == stances[0].up
                        || (own.footing > PLAIN_FOOTING && own.score >= CLOSE_SECOND * stances[0].score)
                })
                .map(|own| own.up)
                .collect(),
        }
    }

    /// Stands the mesh up, frees it, and gives it a skeleton. `surface` is its own. Also returns what was done and guessed.
    fn rig_as(
        &mut self,
        mut surface: Surface,
        up: Vec3,
        template: Option<Template>,
        progress: &Progress,
    ) -> Result<(Found, Vec<String>)> {
        let (turn, mut notes) = (Quat::from_rotation_arc(up, Vec3::Y), Vec::new());
        let is_bare = self.skeleton.base().is_none();
        let forward = self.physics.corrections.forward.map(|forward| turn * forward);
        if up != Vec3::Y {
            self.place_mesh(Transform { rotation: turn, ..Transform::IDENTITY })?;
            surface.points.iter_mut().for_each(|point| *point = turn * *point);
            notes.push("it lay down in its file, and has been stood up".to_owned());
        }
        if is_bare && self.free_from_ground(&surface) {
            surface = self.surface();
        }
        let found = rigging::find_skeleton(surface, template, forward, progress)?;
        let mut weighting =
            self.take_skeleton(&Self { skeleton: Arc::new(found.skeleton.clone()), ..Self::default() }, progress)?;
        (self.physics.corrections.up, self.physics.corrections.forward) = (None, forward);
        let freed: Vec<_> = if is_bare && found.template != Template::Curves {
            self.free_limbs()?.into_iter().collect()
        } else {
            Vec::new()
        };
        if !freed.is_empty() {
            weighting = self.auto_weight(progress)?;
            notes.push(format!("its {} were fused to what they touch, and have been cut free", freed.join(" and ")));
        }
        if stand_joint(&self.skeleton).is_some() {
            notes.push("its plinth, ground or strays stay where they are; `--delete-scenery` deletes them".to_owned());
        }
        Ok((found, [notes, weighting].concat()))
    }

    /// Gives the mesh a new skeleton, and skins it to that: `template` fitted to it, or with none the one that suits it. A bare mesh
    /// is stood up first, and cut free of what is fused to it. Returns what had to be guessed, and a warning if the fit is poor.
    pub fn find_skeleton(&mut self, template: Option<Template>, progress: &Progress) -> Result<Vec<String>> {
        let (mut rigged, surface) = (self.clone(), self.surface());
        let up = self.likely_ups(&stances(&surface))[0];
        let (found, notes) = rigged.rig_as(surface, up, template, progress)?;
        *self = rigged;
        Ok(found.warning().into_iter().chain(notes).collect())
    }

    /// Rigs a bare mesh, or completes half a rig, and tests the result. An artist's joints, weights and clips stay.
    pub fn prepare(&mut self, progress: &Progress) -> Result<Prepared> {
        if self.parts.is_empty() {
            return Ok(Prepared::default());
        }
        let stances = stances(&self.surface());
        let (prepared, report) = match self.skeleton.base() {
            None => self.best_new_rig(&stances, progress)?,
            Some(_) => self.clone().completed(&stances, progress)?,
        };
        *self = prepared;
        Ok(report)
    }

    fn best_new_rig(&self, stances: &[Stance], progress: &Progress) -> Result<(Self, Prepared)> {
        let ups = self.likely_ups(stances);
        let candidate = |up: Vec3, template: Option<Template>| -> Result<_> {
            let mut rigged = self.clone();
            let (found, notes) = rigged.rig_as(self.surface(), up, template, progress)?;
            // What a skeleton of any shape is taken for must not lay the mesh down again.
            if rigged.body_plan()?.up != Vec3::Y {
                rigged.physics.corrections.up = Some(Vec3::Y);
            }
            let mut faults = rigged.trial(plain_legs(stances, up))?;
            faults.extend((found.score < MIN_FIT).then_some(Fault::FitsPoorly(found.score)));
            let notes =
                ["the mesh had no skeleton, so it has been rigged".to_owned()].into_iter().chain(notes).collect();
            Ok((rigged, Prepared { notes, faults, up }, found))
        };
        let mut best = candidate(ups[0], None)?;
        // A person who lies face down with both arms out stands on something too, but only the right way up does a template fit.
        let rivals = stances
            .iter()
            .skip(1)
            .take(1)
            .filter(|own| own.footing > PLAIN_FOOTING && own.score > RIVAL * stances[0].score);
        for rival in rivals
            .filter(|_| stances[0].legs < 4 && self.placement().is_none() && self.physics.corrections.up.is_none())
        {
            if best.2.template == Template::Curves {
                best = candidate(rival.up, None)
                    .ok()
                    .filter(|next| next.2.template != Template::Curves && next.1.faults.is_empty())
                    .unwrap_or(best);
            }
        }
        let other = match (best.2.template, plain_legs(stances, ups[0])) {
            (Template::Curves, 2) => Some(Template::Biped),
            (Template::Curves, 4) => Some(Template::Quadruped),
            (Template::Curves, _) => None,
            _ => Some(Template::Curves),
        };
        for (up, template) in
            ups.get(1).map(|&up| (up, None)).into_iter().chain(other.map(|template| (ups[0], Some(template))))
        {
            if !best.1.faults.is_empty() {
                // A template that cannot be fitted at all is no candidate.
                let next = candidate(up, template).ok().filter(|next| next.1.faults.len() < best.1.faults.len());
                progress.report("Trying another skeleton", 1.0)?;
                best = next.unwrap_or(best);
            }
        }
        let (rigged, mut report, found) = best;
        let up = report.up;
        report.faults.extend(ups.iter().find(|&&other| other != up).map(|&other| Fault::Up(other)));
        let plan = rigged.body_plan()?;
        if !(found.is_facing_sure && plan.is_facing_sure) {
            report.faults.push(Fault::Facing(Quat::from_rotation_arc(Vec3::Y, up) * plan.forward));
        }
        Ok((rigged, report))
    }

    /// Which way up the plan has the figure, as it is at rest.
    fn up_at_rest(&self, plan: &BodyPlan) -> Vec3 {
        rotation_of(&self.skeleton.rest_model()[plan.hips()])
            * rotation_of(&plan.reference_model[plan.hips()]).conjugate()
            * Vec3::Y
    }

    /// Corrects the plan's way up if the mesh plainly stands another way, and the plan then has its legs.
    fn stand_as_the_mesh_does(&mut self, stances: &[Stance]) -> Result<()> {
        let (plan, Some(best)) = (self.body_plan()?, stances.first().filter(|best| best.footing > PLAIN_FOOTING))
        else {
            return Ok(());
        };
        let own =
            stances.iter().max_by(|a, b| a.up.dot(self.up_at_rest(&plan)).total_cmp(&b.up.dot(self.up_at_rest(&plan))));
        let is_usual = plan.up == Vec3::Y && plan.legs.len() > 1;
        if self.physics.corrections.up.is_some()
            || is_usual
            || own.is_none_or(|own| own.footing > POOR_FOOTING_SHARE * best.footing)
        {
            return Ok(());
        }
        for up in stances.iter().map(|own| own.up) {
            self.physics.corrections.up = Some(up);
            let other = self.body_plan()?;
            if self.up_at_rest(&other).dot(best.up) > std::f32::consts::FRAC_1_SQRT_2
                && other.legs.len() == best.legs
                && (best.up == Vec3::Y || best.legs > 2)
            {
                return Ok(());
            }
        }
        self.physics.corrections.up = None;
        Ok(())
    }

    /// Where the model's own gaits all go backward, it is the plan that is wrong. Where they go forward, it is no longer a guess.
    fn face_as_the_clips_do(&mut self, plan: BodyPlan) {
        let is_gait = |name: &str| {
            let has = |known: &[&str]| words(name).iter().any(|word| known.contains(&word.as_str()));
            has(&GAIT_WORDS) && !has(&ASTERN_WORDS)
        };
        // A clip that Sinew made says whether it loops, and is no evidence.
        let gaits: Vec<_> = self.clips().filter(|clip| is_gait(&clip.name) && clip.loops.is_none()).collect();
        if gaits.is_empty() || self.physics.corrections.forward.is_some() || plan.up != Vec3::Y {
            return;
        }
        let rig = self.rig_of(plan);
        let ways = gaits.iter().filter_map(|clip| treadmill_velocity(&rig, clip, clip.seconds() / 2.0).try_normalize());
        let leads: Vec<_> = ways.map(|way| way.dot(rig.plan.forward)).collect();
        let sign = [1.0, -1.0].into_iter().find(|sign| !leads.is_empty() && leads.iter().all(|lead| lead * sign > 0.9));
        self.physics.corrections.forward =
            sign.filter(|&sign| sign < 0.0 || !rig.plan.is_facing_sure).map(|sign| rig.plan.forward * sign + 0.0);
    }

    fn completed(mut self, stances: &[Stance], progress: &Progress) -> Result<(Self, Prepared)> {
        let mut notes = self.weight_idle_skeleton(progress)?;
        self.stand_as_the_mesh_does(stances)?;
        let mut plan = self.body_plan()?;
        let mesh_legs = if plan.characters.is_empty() { plain_legs(stances, self.up_at_rest(&plan)) } else { 0 };
        let lacks_limbs = mesh_legs > plan.legs.len() + plan.arms.len() + 1
            || (mesh_legs > 1 && plan.legs.len() < 2)
            || (plan.is_person() && plan.arms.len() + plan.wings.len() < 2);
        let has_no_use = matches!(self.physics.corrections.kind, Some(Kind::Legless | Kind::Swimmer));
        if lacks_limbs && !has_no_use && plan.up == Vec3::Y && !self.has_automatic_weights {
            notes.extend(self.add_missing_limbs(&plan, self.surface(), progress)?);
            plan = self.body_plan()?;
        }
        notes.extend(self.bind_loose_meshes(&plan));
        self.face_as_the_clips_do(plan);
        let (mut faults, plan) = (self.trial(mesh_legs)?, self.body_plan()?);
        faults.extend((!plan.is_facing_sure).then_some(Fault::Facing(plan.forward)));
        Ok((self, Prepared { notes, faults, up: plan.up }))
    }
}
