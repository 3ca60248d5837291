//! From the editor's state to a draw list. Nothing here is done for each vertex in each frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::colours::{joint_colour, part_colour, plan_colours};
use super::{Camera, DrawList, FaceGroups, Item, Tint, markers, shapes, webs};
use crate::body::{BodyPart, BodyPlan};
use crate::document::Document;
use crate::editor::Editor;
use crate::keys::Keying;
use crate::math::Bounds;
use crate::mesh::{Material, Mesh};
use crate::settings::{Block, Stage};
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::skin::{FaceTree, Part, Skinning};

/// The stoutest bone is drawn this share of the model's size thick, and this many points at most.
const BONE_THICKNESS: f32 = 0.0095;
const MAX_BONE_POINTS: f32 = 9.0;
/// One of several figures is drawn coarsely if it is under this many points long.
const SMALL_POINTS: f32 = 140.0;
// Linear RGB.
const JUNCTION: Vec3 = Vec3::new(0.015, 0.015, 0.02);
/// The onion skins of earlier keys, and of later ones.
const GHOSTS: [Vec3; 2] = [Vec3::new(0.9, 0.22, 0.15), Vec3::new(0.15, 0.5, 1.0)];
const OBSTACLE: Vec4 = Vec4::new(0.17, 0.2, 0.25, 1.0);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colouring {
    Materials,
    /// Each face by its joint, with junction faces dark.
    Joints,
    /// Each face by what the body plan takes its joint for.
    BodyPlan,
    /// The selected joint's weights, from blue to red.
    Weights,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Options {
    pub skinning: Skinning,
    pub colouring: Colouring,
    pub shows_skeleton: bool,
    /// Joints that move no skin: IK targets, poles and leaf bones.
    pub shows_helpers: bool,
    pub shows_wireframe: bool,
    pub shows_bodies: bool,
    pub shows_onion_skins: bool,
    /// Ropes and capes hang as they do now, which is of no use in a picture of another moment.
    pub shows_drapes: bool,
    /// Whether it is one of many small pictures.
    pub is_thumbnail: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            skinning: Skinning::Linear,
            colouring: Colouring::Materials,
            shows_skeleton: true,
            shows_helpers: true,
            shows_wireframe: false,
            shows_bodies: false,
            shows_onion_skins: false,
            shows_drapes: true,
            is_thumbnail: false,
        }
    }
}

impl Options {
    pub fn shows_joint(&self, editor: &Editor, joint: JointId) -> bool {
        let is_helper = |plan: &BodyPlan| {
            plan.part(joint) == BodyPart::Helper && editor.document().skeleton().base() != Some(joint)
        };
        self.shows_helpers || editor.ragdoll_bodies().is_none_or(|ragdoll| !is_helper(&ragdoll.plan))
    }
}

/// What is worked out once for a part, and kept while its mesh and weights stay the same.
struct Known {
    part: Part,
    /// Around the vertices that each slot moves, in bind space.
    slots: Vec<Bounds>,
    faces: Option<Arc<FaceGroups>>,
    /// With the plan that they are coloured by.
    plan_faces: Option<(Arc<BodyPlan>, Arc<FaceGroups>)>,
    coarse: Option<Arc<Mesh>>,
}

/// Makes draw lists.
pub(crate) struct Scene {
    known: Vec<Known>,
    guests: Vec<Scene>,
    /// A cube and a ball.
    obstacles: [Arc<Mesh>; 2],
}

impl Default for Scene {
    fn default() -> Self {
        let material = Arc::new(Material { color: OBSTACLE, roughness: 0.85, ..Material::default() });
        let obstacles =
            [shapes::cube(), shapes::ball(24, 48)].map(|mesh| Arc::new(Mesh { material: material.clone(), ..mesh }));
        Self { known: Vec::new(), guests: Vec::new(), obstacles }
    }
}

impl Known {
    fn new(part: &Part) -> Self {
        let mut slots = vec![Bounds::EMPTY; part.binding.as_ref().map_or(1, |binding| binding.skin.joints.len())];
        for (vertex, &position) in part.mesh.positions.iter().enumerate() {
            part.slots(vertex).take(1).for_each(|(slot, _)| slots[slot].include(position));
        }
        Self { part: part.clone(), slots, faces: None, plan_faces: None, coarse: None }
    }

    fn is_of(&self, part: &Part) -> bool {
        let shape = |part: &Part| {
            (
                Arc::as_ptr(&part.mesh),
                part.node,
                part.binding.as_ref().map(|b| (Arc::as_ptr(&b.weights), Arc::as_ptr(&b.skin))),
            )
        };
        shape(&self.part) == shape(part)
    }

    fn bounds(&self, palette: &[Affine3A]) -> Bounds {
        let used = self.slots.iter().zip(palette).filter(|(bounds, _)| !bounds.is_empty());
        used.flat_map(|(bounds, matrix)| bounds.corners().map(|corner| matrix.transform_point3(corner))).collect()
    }

    fn item(&self, skeleton: &Skeleton, pose: &Pose, model: &ModelPose, tint: Tint) -> Item {
        let (part, palette) = (&self.part, self.part.palette(model));
        let (weights, morphs) =
            (part.binding.as_ref().map(|binding| binding.weights.clone()), part.active_morphs(skeleton, pose));
        Item {
            mesh: part.mesh.clone(),
            weights,
            bounds: self.bounds(&palette),
            palette,
            morphs,
            tint,
            has_wireframe: false,
        }
    }

    fn faces(&mut self, skeleton: &Skeleton) -> Arc<FaceGroups> {
        let group = || {
            let tree = FaceTree::new(skeleton, &self.part);
            let on_joints =
                tree.faces_by_joint().map(|(joint, faces)| (joint.map_or(Vec3::splat(0.4), joint_colour), faces));
            FaceGroups::new(&self.part.mesh, on_joints.chain([(JUNCTION, tree.junction_faces())]))
        };
        self.faces.get_or_insert_with(group).clone()
    }

    fn plan_faces(&mut self, skeleton: &Skeleton, plan: &Arc<BodyPlan>) -> Arc<FaceGroups> {
        self.plan_faces.take_if(|(known, _)| !Arc::ptr_eq(known, plan));
        let group = || {
            let (mut by_joint, colours) = (BTreeMap::<_, Vec<u32>>::new(), plan_colours(skeleton, plan));
            for (face, corners) in self.part.mesh.triangles.iter().enumerate() {
                let [a, b, c] = corners.map(|vertex| self.part.owner(skeleton, vertex as usize));
                by_joint.entry(if b == c { b } else { a }).or_default().push(face as u32);
            }
            let colour =
                |joint: &Option<JointId>| joint.map_or(part_colour(BodyPart::Helper), |joint| colours[joint.index()]);
            (
                plan.clone(),
                FaceGroups::new(&self.part.mesh, by_joint.iter().map(|(joint, faces)| (colour(joint), &faces[..]))),
            )
        };
        self.plan_faces.get_or_insert_with(group).1.clone()
    }
}

/// Another model than the editor's, in a pose.
pub(crate) struct Guest<'a> {
    pub document: &'a Document,
    pub pose: Pose,
    /// From its model space to the editor's.
    pub placement: Affine3A,
}

impl Scene {
    pub fn add_guests(&mut self, guests: &[Guest], list: &mut DrawList) {
        self.guests.resize_with(guests.len(), Self::default);
        for (scene, Guest { document, pose, placement }) in self.guests.iter_mut().zip(guests) {
            scene.update(document);
            let model = document.skeleton.model_pose(pose);
            for known in scene.known.iter().filter(|known| !document.is_hidden(&known.part)) {
                let mut item = known.item(&document.skeleton, pose, &model, Tint::Material);
                item.palette.iter_mut().for_each(|matrix| *matrix = *placement * *matrix);
                item.bounds = known.bounds(&item.palette);
                list.items.push(item);
            }
        }
        list.bounds = list.items.iter().flat_map(|item| [item.bounds.min, item.bounds.max]).collect();
    }

    fn update(&mut self, document: &Document) {
        self.known.truncate(document.parts.len());
        for (at, part) in document.parts.iter().enumerate() {
            match self.known.get_mut(at) {
                Some(known) if known.is_of(part) => {}
                Some(known) => *known = Known::new(part),
                None => self.known.push(Known::new(part)),
            }
        }
    }

    /// A box around the model in `pose`, a little loose.
    pub fn bounds(&mut self, document: &Document, pose: &Pose) -> Bounds {
        self.update(document);
        if self.known.is_empty() {
            return document.bounds(pose);
        }
        let model = document.skeleton.model_pose(pose);
        self.known
            .iter()
            .map(|known| known.bounds(&known.part.palette(&model)))
            .flat_map(|bounds| [bounds.min, bounds.max])
            .collect()
    }

    pub fn draw(
        &mut self,
        editor: &Editor,
        poses: &[Pose],
        camera: &Camera,
        size: Vec2,
        options: &Options,
    ) -> DrawList {
        let (document, selected, lens) = (editor.document(), editor.selected(), camera.lens(size));
        let (skeleton, rest) = (
            &*document.skeleton,
            editor.ragdoll_bodies().map_or(editor.rest_bounds(), |ragdoll| ragdoll.dimensions.figure),
        );
        self.update(document);
        let (mut stage, mut items, mut markers) = (editor.stage(), Vec::new(), [Vec::new(), Vec::new()]);
        let shows_model = editor.playground().is_none_or(|playground| playground.shows_model());
        if let Some(playground) = editor.playground() {
            stage = Stage::around(&playground.solids, editor.playground_to_model());
            items.extend(webs::items(&playground.web, &playground.puppets, true, editor.playground_to_model()));
        }
        for web in editor.webs().filter(|_| shows_model && options.shows_drapes) {
            let metre = editor.ragdoll_bodies().map_or(1.0, |ragdoll| ragdoll.metre);
            items.extend(webs::items(web, &[], false, Affine3A::from_scale(Vec3::splat(metre))));
        }
        for (figure, pose) in poses.iter().enumerate().filter(|_| shows_model) {
            let (model, selected) = (skeleton.model_pose(pose), selected.filter(|_| figure == 0));
            for known in self.known.iter_mut().filter(|known| !document.is_hidden(&known.part)) {
                let slots = known.slots.len();
                let tint = match options.colouring {
                    Colouring::BodyPlan if let Some(ragdoll) = editor.ragdoll_bodies() => {
                        Tint::Faces(known.plan_faces(skeleton, &ragdoll.plan))
                    }
                    Colouring::Materials | Colouring::BodyPlan => Tint::Material,
                    Colouring::Joints => Tint::Faces(known.faces(skeleton)),
                    Colouring::Weights => Tint::Weight(
                        (0..slots)
                            .find(|&slot| selected.is_some() && known.part.slot_joint(skeleton, slot) == selected),
                    ),
                };
                let mut item =
                    Item { has_wireframe: options.shows_wireframe, ..known.item(skeleton, pose, &model, tint) };
                if options.is_thumbnail
                    || (poses.len() > 1 && rest.size() / lens.scale_at(item.bounds.centre()) < SMALL_POINTS)
                {
                    item.mesh = known.coarse.get_or_insert_with(|| Arc::new(super::coarse::coarse(&item.mesh))).clone();
                }
                items.push(item);
            }
            if let Some(ragdoll) = editor.ragdoll_bodies().filter(|_| options.shows_bodies) {
                markers[0].extend(markers::bodies(skeleton, &model, ragdoll, selected));
            }
            if (options.shows_skeleton && figure == 0 && editor.playground().is_none()) || document.parts.is_empty() {
                let centre = skeleton.base().map_or(rest.centre(), |base| model.position(base));
                let stoutness = if document.parts.is_empty() { 2.0 } else { 1.0 };
                let thickness = (BONE_THICKNESS * rest.size()).min(MAX_BONE_POINTS * lens.scale_at(centre)) * stoutness;
                let (selection, is_shown) = (editor.selection(), |joint| options.shows_joint(editor, joint));
                markers[1].extend(markers::skeleton(
                    (skeleton, &model),
                    editor.ragdoll_bodies(),
                    (&selection, &is_shown),
                    thickness,
                ));
            }
        }
        items.extend(stage.blocks.iter().map(|block| self.obstacle(block, &stage)));
        if let Some(figures) = editor.session().map(|session| &session.figures) {
            let ball = |(centre, radius): (Vec3, f32)| Block {
                is_round: true,
                centre: centre * figures.metre(),
                half: Vec3::splat(radius * figures.metre()),
            };
            items.extend(figures.world.balls().map(|own| self.obstacle(&ball(own), &stage)));
        }
        let bounds = items.iter().flat_map(|item| [item.bounds.min, item.bounds.max]).collect();
        let ghosts =
            if options.shows_onion_skins && editor.session().is_none() { self.onion_skins(editor) } else { Vec::new() };
        DrawList { lens, focus: camera.target, stage, skinning: options.skinning, items, ghosts, markers, bounds }
    }

    /// Two keys on either side of this time, the nearer ones last.
    fn onion_skins(&self, editor: &Editor) -> Vec<Vec<Item>> {
        /// Of dense keys, only those this many seconds apart are shown.
        const GAP: f32 = 0.09;
        let Some(clip) = editor.clip().filter(|_| !editor.clock().is_playing) else { return Vec::new() };
        let (keys, skeleton) = (editor.keys().unwrap_or(clip), editor.document().skeleton());
        let (before, after) = (|now: f32| keys.keys_around(now - GAP)[0], |now: f32| keys.keys_around(now + GAP)[1]);
        let near = [before(editor.clock().time), after(editor.clock().time)];
        let ghost = |(at, time): (usize, Option<f32>)| {
            let (pose, colour) =
                (clip.pose_at(skeleton, time?), GHOSTS[at % 2].extend(if at < 2 { 0.16 } else { 0.36 }));
            let model = skeleton.model_pose(&pose);
            let visible = self.known.iter().filter(|known| !editor.document().is_hidden(&known.part));
            Some(visible.map(|known| known.item(skeleton, &pose, &model, Tint::Ghost(colour))).collect())
        };
        [near[0].and_then(before), near[1].and_then(after), near[0], near[1]]
            .into_iter()
            .enumerate()
            .filter_map(ghost)
            .collect()
    }

    fn obstacle(&self, block: &Block, stage: &Stage) -> Item {
        let matrix = Affine3A::from_scale_rotation_translation(block.half, stage.tilt, block.centre);
        Item::rigid(
            self.obstacles[usize::from(block.is_round)].clone(),
            Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE },
            matrix,
        )
    }
}
