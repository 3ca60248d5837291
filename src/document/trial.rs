//! Sinew's test of its own work: the figure walks and dies, and a sample of its skin is watched.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Document;
use crate::bake::MoveSet;
use crate::body::{BodyPart, BodyPlan, Kind};
use crate::control::MoveLibrary;
use crate::error::Result;
use crate::math::Bounds;
use crate::mesh::Nearest;
use crate::skeleton::{JointId, Pose};
use crate::skin::Part;

/// So many faces are watched, at so many moments of a cycle.
const FACES: usize = 6000;
const MOMENTS: usize = 6;
// Shares of the figure's size.
/// An edge of the skin may grow by this, and two pieces that touch may part by the second.
const MAX_TEAR: f32 = 0.16;
const MAX_PARTING: f32 = 0.12;
const TOUCHING: f32 = 0.02;
/// A leg steps if its lowest skin goes to and fro by this share of the height of the hips.
const MIN_STEP: f32 = 0.1;
/// A dead body lies at under this share of the mean height that it stood at.
const MAX_DEAD_HEIGHT: f32 = 0.92;
/// Or at under this share of its size, however it stood.
const LYING_HEIGHT: f32 = 0.15;

/// A way in which a figure fails its trial, or a guess that nothing could test.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Fault {
    /// Its mesh stands on so many legs, and the body plan has none.
    NoLegs(usize),
    /// The leg that starts at this joint does not step.
    Drags(String),
    /// The skin is stretched between these two joints.
    Tears(String, String),
    /// This joint's piece comes away from the body.
    ComesApart(String),
    /// It does not lie down when it dies.
    StaysUp,
    /// Its new skeleton has this score, from 0 to 1.
    FitsPoorly(f32),
    /// Little shows which way is up, and this axis of its file comes a close second.
    Up(Vec3),
    /// Little shows which way it faces, and this is the guess.
    Facing(Vec3),
}

/// As `--up` and `--forward` take it.
fn axis_name(direction: Vec3) -> String {
    let axis = direction.abs().max_position();
    format!("{}{}", if direction[axis] < 0.0 { "-" } else { "" }, ["x", "y", "z"][axis])
}

impl Fault {
    /// What is wrong, with no remedy.
    pub fn symptom(&self) -> String {
        match self {
            Self::NoLegs(count) => {
                format!("its mesh stands on {count} legs, but none is found in its rig, so it would slide")
            }
            Self::Drags(joint) => format!("the leg at \"{joint}\" does not step"),
            Self::Tears(a, b) => format!("its skin tears between \"{a}\" and \"{b}\""),
            Self::ComesApart(joint) => format!("the piece on \"{joint}\" comes away from the body"),
            Self::StaysUp => "it does not lie down when it dies".to_owned(),
            Self::FitsPoorly(score) => format!("the skeleton fits poorly, with a score of {:.0}%", 100.0 * score),
            Self::Up(_) => "little shows which way is up".to_owned(),
            Self::Facing(guess) => format!("little shows which way it faces, and {} is a guess", axis_name(*guess)),
        }
    }
}

impl std::fmt::Display for Fault {
    /// With the one option that would mend it.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let remedy = match self {
            Self::NoLegs(_) => "`--limb leg=JOINT` says where a leg starts".to_owned(),
            Self::Drags(joint) => format!("`--limb 'appendage={joint}'` says that it is no leg"),
            Self::Tears(joint, _) | Self::ComesApart(joint) => {
                format!("`--limb 'appendage={joint}'` keeps that part still")
            }
            Self::StaysUp => "`--kind` says what it is".to_owned(),
            Self::FitsPoorly(_) => "`sinew rig --template` fits another".to_owned(),
            Self::Up(other) => format!("`--up {}` stands it the other likely way", axis_name(*other)),
            Self::Facing(guess) => format!("`--forward {}` turns it round", axis_name(-*guess)),
        };
        write!(out, "{}; {remedy}", self.symptom())
    }
}

/// Faces from all over a figure. Corner `3 * n` is the first of face `n`.
struct Sample<'a> {
    document: &'a Document,
    parts: Vec<Part>,
    /// Each corner's part, vertex and joint.
    corners: Vec<(usize, usize, JointId)>,
}

impl<'a> Sample<'a> {
    fn new(document: &'a Document, plan: &BodyPlan) -> Self {
        let (parts, mut corners) = (document.figure_parts(plan), Vec::new());
        let stride = parts.iter().map(|part| part.mesh.triangles.len()).sum::<usize>().div_ceil(FACES).max(1);
        for (at, part) in parts.iter().enumerate() {
            for triangle in part.mesh.triangles.iter().step_by(stride) {
                let corner =
                    |&vertex: &u32| Some((at, vertex as usize, part.owner(&document.skeleton, vertex as usize)?));
                let own: Vec<_> = triangle.iter().filter_map(corner).collect();
                corners
                    .extend(own.iter().filter(|_| own.len() == 3 && own.iter().any(|corner| plan.carries(corner.2))));
            }
        }
        Self { document, parts, corners }
    }

    fn positions(&self, pose: &Pose) -> Vec<Vec3> {
        let model = self.document.skeleton.model_pose(pose);
        let palettes: Vec<_> = self.parts.iter().map(|part| part.palette(&model)).collect();
        let place = |&(at, vertex, _): &(usize, usize, JointId)| {
            self.parts[at].blend(&palettes[at], vertex).transform_point3(self.parts[at].mesh.positions[vertex])
        };
        self.corners.iter().map(place).collect()
    }

    /// For each joint whose skin touches that of the joint which it hangs from, the nearest two corners.
    fn touches(&self, plan: &BodyPlan, rest: &[Vec3], near: f32) -> Vec<[usize; 2]> {
        let mut owned = BTreeMap::<JointId, Vec<usize>>::new();
        self.corners.iter().enumerate().for_each(|(corner, own)| owned.entry(own.2).or_default().push(corner));
        let touch = |(&joint, own): (&JointId, &Vec<usize>)| {
            let others = plan.ancestry(joint).skip(1).find_map(|above| owned.get(&above))?;
            let nearest = Nearest::new(others.iter().map(|&corner| rest[corner]));
            let pairs = own.iter().filter_map(|&corner| Some([corner, others[nearest.to(rest[corner])?]]));
            pairs
                .min_by_key(|&[a, b]| rest[a].distance(rest[b]).to_bits())
                .filter(|&[a, b]| rest[a].distance(rest[b]) < near)
        };
        owned.iter().filter(|own| plan.part(*own.0) != BodyPart::Prop).filter_map(touch).collect()
    }
}

impl Document {
    /// What goes wrong when the figure walks and dies. `mesh_legs` is how many legs its mesh plainly stands on.
    pub(super) fn trial(&self, mesh_legs: usize) -> Result<Vec<Fault>> {
        let baker = self.baker(&MoveSet::default(), &MoveLibrary::default())?;
        let (rig, mut faults) = (baker.rig(), Vec::new());
        let (plan, name) = (&*rig.plan, |joint: JointId| self.skeleton[joint].name.clone());
        let sample = Sample::new(self, plan);
        let rest = sample.positions(&plan.reference);
        let size = rest.iter().copied().collect::<Bounds>().size();
        if mesh_legs > 1 && rig.kind == Kind::Legless && self.physics.corrections.kind.is_none() {
            faults.push(Fault::NoLegs(mesh_legs));
        }
        let Some(gait) =
            baker.names.iter().find(|name| ["walk", "swim"].contains(&name.as_str())).filter(|_| !rest.is_empty())
        else {
            return Ok(faults);
        };
        let poses = baker.bake(gait)?.poses;
        let frames: Vec<_> =
            (0..MOMENTS).map(|moment| sample.positions(&poses[moment * poses.len() / MOMENTS])).collect();
        let worst = |pairs: Vec<[usize; 2]>, most: f32| {
            let growth = |&[a, b]: &[usize; 2]| {
                frames.iter().map(|frame| frame[a].distance(frame[b])).fold(0.0, f32::max) - rest[a].distance(rest[b])
            };
            let worst = pairs
                .into_iter()
                .max_by(|a, b| growth(a).total_cmp(&growth(b)))
                .filter(|pair| growth(pair) > most * size);
            worst.map(|pair| pair.map(|corner| name(sample.corners[corner].2)))
        };
        let edges = (0..rest.len()).map(|corner| [corner, corner - corner % 3 + (corner + 1) % 3]).collect();
        faults.extend(worst(edges, MAX_TEAR).map(|[a, b]| Fault::Tears(a, b)));
        faults.extend(
            worst(sample.touches(plan, &rest, TOUCHING * size), MAX_PARTING).map(|[own, _]| Fault::ComesApart(own)),
        );

        let drags = |leg: &&crate::body::Leg| {
            let own = (0..rest.len()).filter(|&corner| rig.carries(leg.bones[0], sample.corners[corner].2));
            own.min_by(|&a, &b| rest[a].y.total_cmp(&rest[b].y)).is_some_and(|sole| {
                frames.iter().map(|frame| frame[sole]).collect::<Bounds>().extent().length()
                    < MIN_STEP * rig.hip_height * rig.metre
            })
        };
        faults.extend(rig.feet().iter().find(drags).map(|leg| Fault::Drags(name(leg.bones[0]))));

        // A sprawling animal lies about as low as it stands.
        if rig.feet().iter().any(|leg| !leg.is_sprawling) && rig.feet().len() <= 4 {
            let (dying, floor) = (baker.bake("death")?.poses, rig.home.y * rig.metre);
            let height = |pose: &Pose| sample.positions(pose).iter().map(|position| position.y - floor).sum::<f32>();
            let lowest = (MAX_DEAD_HEIGHT * height(&dying[0])).max(LYING_HEIGHT * size * rest.len() as f32);
            faults.extend((height(&dying[dying.len() - 1]) > lowest).then_some(Fault::StaysUp));
        }
        Ok(faults)
    }
}
