//! A copy of a model that an engine can use as it is: on the origin, facing +Z, in metres, and with nothing to spare.

mod frames;
mod meshes;
mod options;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use frames::Frames;
pub use options::{Engine, Export};

use super::Document;
use crate::bake::{self, RootMotion};
use crate::body::{BodyPart, BodyPlan, Dimensions, Rig};
use crate::clip::{Channel, Clip, Event, Interpolation, Property, Track};
use crate::error::{Result, counted, ensure, ensure_within, rounded};
use crate::keys::{ClipReduce, ClipSplines};
use crate::rigging::Figure;
use crate::settings::Physics;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

/// Thinning may move the skin by this share of the figure's size: 3 mm on a person.
const USUAL_ERROR: f32 = 0.003 / 1.8;
/// The numbers of a still track differ by no more than this. A translation's are taken as a share of the skeleton's size.
const STILL: f32 = 1e-5;
/// A joint that carries no skin may yet be given a sword by the game, this share of the figure's size long.
const MIN_REACH: f32 = 0.1;
/// A joint that strays by this share of the figure's size is worth a note.
const NOTED_STRAY: f32 = 0.01;
/// The model's own origin is under the figure if it is within this share of the figure's size of its middle.
const ORIGIN_TOLERANCE: f32 = 0.15;

/// From a model's space, scaled to metres, to one in which its figure stands on the origin and faces +Z. `floor` is the user's,
/// in model units. A model whose own origin is under the figure keeps that as the point that it turns about.
pub(crate) fn standing(rig: &Rig, Dimensions { figure, metre, .. }: Dimensions, floor: Option<f32>) -> Affine3A {
    let own = Vec3::Y * figure.centre().y;
    let is_under = own.distance(figure.centre()) < ORIGIN_TOLERANCE * figure.size();
    let middle = if rig.plan.is_upright { rig.home * metre } else { figure.centre() };
    let origin = if is_under { own } else { middle }.with_y(floor.unwrap_or(figure.min.y)) / metre;
    Affine3A::from_rotation_y(-rig.heading()) * Affine3A::from_translation(-origin)
}

/// Whether each of a track's keys is `value`, and it stays so between them.
fn holds(skeleton: &Skeleton, track: &Track, value: &[f32]) -> bool {
    let near = match track.property {
        Property::Translation => {
            STILL * skeleton.bounds().size()
                / skeleton.rest_model().or_identity(skeleton[track.joint].parent).matrix3.x_axis.length()
        }
        _ => STILL,
    };
    let is_held = |(at, row): (usize, &[f32])| {
        let is_near = |factor: f32| row.iter().zip(value).all(|(a, b)| (a - factor * b).abs() <= near);
        match at % track.rows() == track.rows() / 2 {
            true => is_near(1.0) || track.property == Property::Rotation && is_near(-1.0),
            false => is_near(0.0),
        }
    };
    track.values.chunks(track.width()).enumerate().all(is_held)
}

/// What any of `clips` takes from its rest. Such a channel keeps its track in every clip, because some engines leave an unkeyed
/// joint as the last clip left it.
fn moving_channels(skeleton: &Skeleton, clips: &[Arc<Clip>]) -> BTreeSet<Channel> {
    let moves = |track: &&Track| !holds(skeleton, track, track.property.read(skeleton, skeleton.rest(), track.joint));
    clips.iter().flat_map(|clip| &clip.tracks).filter(moves).map(|track| (track.joint, track.property)).collect()
}

/// Numbers `name` until it is not `taken`. Engines find nodes and clips by their names.
fn unique(name: &str, blank: &str, taken: &mut HashSet<String>) -> String {
    let stem = if name.is_empty() { blank.to_owned() } else { name.replace(char::is_control, "_") };
    // A search from 2 would take quadratic time on a file of namesakes.
    let mut numbered = std::iter::once(stem.clone())
        .chain([format!("{stem}_2")])
        .chain((taken.len()..).map(|number| format!("{stem}_{number}")));
    numbered.find(|name| taken.insert(name.clone())).unwrap_or(stem)
}

impl Document {
    /// The model with the chosen clips, names and root motion.
    fn as_chosen(&self, options: &Export, notes: &mut Vec<String>) -> Result<Self> {
        let mut model = self.clone();
        model.physics.body.size = options.size.or(self.physics.body.size);
        let chosen = options.clips.iter().map(|name| self.find_clip(name)).collect::<Result<BTreeSet<_>>>()?;
        let playable = |(_, clip): (usize, &Clip)| {
            let mut flat = Clip { loops: Some(self.loops(clip)), ..clip.flattened(&self.skeleton) };
            flat.linearise_splines(|_| true);
            Arc::new(flat)
        };
        model.clips =
            self.clips().enumerate().filter(|own| chosen.is_empty() || chosen.contains(&own.0)).map(playable).collect();
        let foreign = model.clips().filter(|clip| !clip.foreign.is_empty()).count();
        notes.extend(
            (foreign > 0)
                .then(|| format!("keys of materials, lights or cameras are left out of {}", counted(foreign, "clip"))),
        );
        let preset =
            options.engine.and_then(Engine::naming).filter(|_| model.body_plan().is_ok_and(|plan| plan.is_person()));
        options.names.or(preset).map_or(Ok(()), |naming| model.name_joints(naming))?;
        let Some(wanted) = options.root_motion.or((options.engine == Some(Engine::Unreal)).then_some(RootMotion::Root))
        else {
            return Ok(model);
        };
        if wanted == RootMotion::Root {
            model.ensure_root_bone()?;
        }
        let rig = model.rig()?;
        let root = bake::root_bone(&model.skeleton, &rig.plan);
        for at in 0..model.clips.len() {
            // A lunge or a fall is part of the pose, and its clip joins the others on the spot.
            let (clip, skeleton) = (&model.clips[at], &model.skeleton);
            let moves_root =
                clip.tracks.iter().any(|track| Some(track.joint) == root && !holds(skeleton, track, track.value(0)));
            if moves_root || clip.stride.is_some() || bake::ground_speed(&rig, clip).is_some() {
                model.set_root_motion(at, wanted)?;
            }
        }
        Ok(model)
    }

    /// Which nodes become the new skeleton's joints: those that carry or mean something, and all above them but for still, plain ones.
    fn needed_nodes(
        &self,
        plan: &BodyPlan,
        parts: &[Part],
        moving: &BTreeSet<Channel>,
        keeps_joints: bool,
    ) -> Vec<bool> {
        let (skeleton, mut is_needed) = (&self.skeleton, vec![false; self.skeleton.len()]);
        let is_socket =
            |&joint: &JointId| (keeps_joints || plan.part(joint) == BodyPart::Prop) && !plan.bystanders[joint.index()];
        let body = plan.spine.iter().chain(&plan.neck).chain(&plan.head).chain(self.humanoid.0.values()).copied();
        let limbs = plan.limbs().flat_map(|limb| limb.joints());
        let marked = self.clips().flat_map(|clip| &clip.events).map(|event| event.joint);
        body.chain(limbs)
            .chain(marked)
            .chain(skeleton.joints().filter(is_socket))
            .for_each(|node| is_needed[node.index()] = true);
        let mut is_above = is_needed.clone();
        for part in parts {
            match &part.binding {
                Some(own) => {
                    let used = own.skin.joints.iter().zip(own.weights.used_slots(own.skin.joints.len()));
                    used.filter(|slot| slot.1).for_each(|slot| is_needed[slot.0.index()] = true);
                }
                None => part.node.iter().for_each(|node| is_above[node.index()] = true),
            }
        }
        for node in skeleton.nodes().rev() {
            let (at, own) = (node.index(), &skeleton[node]);
            let moves = moving.range((node, Property::Translation)..(node, Property::Morphs)).next().is_some();
            is_needed[at] |= is_above[at] && (moves || !own.is_plain || own.rest.scale.cmpeq(Vec3::ZERO).any());
            own.parent.iter().for_each(|parent| is_above[parent.index()] |= is_above[at] || is_needed[at]);
        }
        is_needed
    }

    /// The user's settings of the body, for the new skeleton in the new space.
    fn placed_physics(&self, frames: &Frames, placing: Affine3A, metres: f32) -> Physics {
        let Physics { body, corrections, temperament, .. } = self.physics.clone();
        let mut physics = Physics { body, corrections, temperament, ..Physics::default() };
        physics.renumber(|joint| frames.id(joint));
        for capsule in physics.body.edits.values_mut().filter_map(|edit| edit.capsule.as_mut()) {
            (capsule.from, capsule.to) = (placing.transform_point3(capsule.from), placing.transform_point3(capsule.to));
            capsule.radius *= placing.matrix3.x_axis.length();
        }
        let own = &mut physics.corrections;
        let turned = |way: Vec3| placing.transform_vector3(way).normalize();
        (own.forward, own.up, own.character) = (own.forward.map(turned), own.up.map(turned), None);
        physics.body.size = Some(metres);
        physics
    }

    /// The copy, and what the user should know of it. It has its meshes, whatever `options` says.
    pub(crate) fn ready(&self, options: &Export) -> Result<(Self, Vec<String>)> {
        ensure!(
            self.skeleton.base().is_some(),
            "the model has no skeleton; `sinew animate` rigs it and gives it clips"
        );
        ensure_within("the number of influences", options.influences as f32, 1.0, 16.0)?;
        options.size.map_or(Ok(()), |size| ensure_within("the size in metres", size, 0.01, 1000.0))?;
        options.error.map_or(Ok(()), |error| ensure_within("the allowed error in metres", error, 0.0, 1000.0))?;
        let mut notes = Vec::new();
        let model = self.as_chosen(options, &mut notes)?;
        let (rig, old) = (model.rig()?, &*model.skeleton);
        let mut shown = model.figure_parts(&rig.plan);
        let dimensions = Figure { skeleton: old, parts: &shown, plan: &rig.plan }.dimensions(model.physics.body.size);
        let (scale, size) = (dimensions.metre.recip(), dimensions.figure.size() / dimensions.metre);
        if scale != 1.0 && model.physics.body.size.is_none() {
            let units = rounded(dimensions.figure.size());
            notes.push(format!(
                "the model is {units} units long, and is made {} m; --size says otherwise",
                rounded(size)
            ));
        }
        let placing = standing(&rig, dimensions, model.physics.world.floor) * Affine3A::from_scale(Vec3::splat(scale));

        let moving = moving_channels(old, &model.clips);
        let is_kept = model.needed_nodes(&rig.plan, &shown, &moving, options.keeps_joints);
        let mut frames = Frames::new(old, &is_kept, placing, bake::root_bone(old, &rig.plan));
        let mut taken = HashSet::new();
        frames.joints.iter_mut().for_each(|joint| joint.name = unique(&joint.name, "bone", &mut taken));
        shown.iter_mut().for_each(|part| part.name = unique(model.label_of(part), "mesh", &mut taken));
        let parts = meshes::convert(&shown, old, placing, &mut frames, options.influences);
        let skeleton = frames.skeleton()?;

        let (reaches, mut names) = (meshes::reaches(&skeleton, &parts), HashSet::new());
        let holders: Vec<_> = shown
            .iter()
            .zip(&parts)
            .filter(|own| !own.1.mesh.morphs.is_empty())
            .filter_map(|(was, is)| was.node.zip(is.node))
            .collect();
        let convert = |was: &Clip| {
            let mut clip = Clip::new(unique(&was.name, "clip", &mut names));
            for track in was.tracks.iter().filter(|track| moving.contains(&(track.joint, track.property))) {
                let mut track = track.clone();
                if holds(old, &track, track.value(0)) {
                    track = Track::unchecked(
                        (track.joint, track.property),
                        Interpolation::Linear,
                        vec![0.0],
                        track.value(0).to_vec(),
                    );
                }
                match track.property {
                    Property::Morphs => clip.tracks.extend(
                        holders
                            .iter()
                            .filter(|own| own.0 == track.joint)
                            .map(|own| Track { joint: own.1, ..track.clone() }),
                    ),
                    _ => clip.tracks.extend(frames.track(&track)),
                }
            }
            clip.hold_until(&skeleton, was.seconds());
            clip.reduce(&skeleton, options.error.unwrap_or(USUAL_ERROR * size), |joint| {
                reaches[joint.index()].max(MIN_REACH * size)
            });
            let event = |event: &Event| Some(Event::new(&event.name, event.time, frames.id(event.joint)?));
            clip.events = was.events.iter().filter_map(event).collect();
            // An artist's gait has no saved ground speed, and an engine needs one.
            let speed =
                was.ground_speed().or_else(|| bake::ground_speed(&rig, was).filter(|_| was.loops == Some(true)));
            clip.set_ground_speed(speed.map(|speed| speed * scale));
            Arc::new(Clip { loops: was.loops, has_springs: was.has_springs, ..clip })
        };
        let mut ready = Self {
            clips: model.clips().map(convert).collect(),
            physics: model.placed_physics(&frames, placing, dimensions.whole.size() * scale),
            humanoid: model.humanoid.clone(),
            provenance: self.provenance.clone(),
            ..Self::default()
        };
        ready.humanoid.renumber(|joint| frames.id(joint));
        (ready.skeleton, ready.parts) = (skeleton, parts);
        let stray = ready.stray_from(&model, &frames, placing);
        notes.extend((stray > NOTED_STRAY * size).then(|| {
            format!(
                "its bones are scaled unevenly, and without that a joint is up to {} m from where it was",
                rounded(stray)
            )
        }));
        Ok((ready, notes))
    }

    /// The farthest that a joint is from where `model` has it, in the middle of any clip.
    fn stray_from(&self, model: &Self, frames: &Frames, placing: Affine3A) -> f32 {
        let stray = |(is, was): (&Clip, &Clip)| {
            let [is, was] = [(self, is), (model, was)]
                .map(|(own, clip)| own.skeleton.model_pose(&clip.pose_at(&own.skeleton, clip.seconds() / 2.0)));
            let apart = |node: JointId| {
                Some(placing.transform_point3(was.position(node)).distance(is.position(frames.id(node)?)))
            };
            model.skeleton.nodes().filter_map(apart).fold(0.0, f32::max)
        };
        self.clips().zip(model.clips()).map(stray).fold(0.0, f32::max)
    }

    /// The skeleton and these clips alone.
    pub(crate) fn without_meshes(&self, clips: &[Arc<Clip>]) -> Self {
        let bones = |clip: &Arc<Clip>| {
            let mut own = Clip {
                tracks: clip.tracks.iter().filter(|track| track.property != Property::Morphs).cloned().collect(),
                ..(**clip).clone()
            };
            own.hold_until(&self.skeleton, clip.seconds());
            Arc::new(own)
        };
        // The nodes that hold morph weights come last, so no joint is renumbered.
        let joints = self.skeleton.to_joints().into_iter().take_while(|joint| !joint.is_plain).collect();
        let skeleton = Skeleton::new(joints).map_or_else(|_| self.skeleton.clone(), Arc::new);
        Self { skeleton, parts: Vec::new(), clips: clips.iter().map(bones).collect(), ..self.clone() }
    }
}
