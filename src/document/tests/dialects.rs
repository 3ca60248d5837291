//! Our own figures, rewritten as other studios and exporters would rig them.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};

use crate::body::{BodyPlan, Limb};
use crate::document::Document;
use crate::math::Transform;
use crate::mesh::Mesh;
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Part, Skin, Weights};

/// Our words for bones, and Mixamo's, Unreal's and 3ds Max's.
const WORDS: [(&str, [&str; 3]); 11] = [
    ("hips", ["Hips", "pelvis", "Pelvis"]),
    ("chest", ["Spine1", "spine_02", "Spine1"]),
    ("Shoulder", ["Shoulder", "clavicle", "Clavicle"]),
    ("UpperArm", ["Arm", "upperarm", "UpperArm"]),
    ("LowerArm", ["ForeArm", "lowerarm", "Forearm"]),
    ("UpperLeg", ["UpLeg", "thigh", "Thigh"]),
    ("LowerLeg", ["Leg", "calf", "Calf"]),
    ("Toes", ["ToeBase", "ball", "Toe0"]),
    ("Twist", ["Roll", "_twist_01", "Twist"]),
    ("Target", ["_IK", "_ik", "IK"]),
    ("hair", ["Hair", "hair_", "Ponytail"]),
];

#[derive(Debug, Clone)]
struct Bone {
    name: String,
    parent: Option<usize>,
    position: Vec3,
    axes: Quat,
}

/// A figure taken apart. Its first bones are its model's joints, in their order.
#[derive(Clone)]
pub(super) struct Figure {
    bones: Vec<Bone>,
    mesh: Mesh,
    weights: Vec<Vec<(usize, f32)>>,
    /// The model's joints, and its plan.
    joints: Vec<JointId>,
    plan: BodyPlan,
    /// From the model's space to the dialect's.
    rotation: Quat,
    scale: f32,
    /// What has been done to it.
    changes: Vec<&'static str>,
}

/// A figure put together again.
pub(super) struct Dialect {
    pub model: Document,
    /// For each node of the model that it was made from.
    pub joints: Vec<JointId>,
    pub rotation: Quat,
    pub scale: f32,
    pub changes: Vec<&'static str>,
}

type Rewrite = fn(&mut Figure, &mut Rng);

/// In the order that they are applied.
pub(super) const REWRITES: [(&str, Rewrite); 13] = [
    ("T pose", Figure::raise_arms),
    ("twist bones", Figure::add_twists),
    ("hair", Figure::add_hair),
    ("thighs under the spine", Figure::hang_thighs_from_spine),
    ("pelvis beside the chest", Figure::split_trunk),
    ("feet under the root", Figure::hang_feet_from_root),
    ("helpers", Figure::add_helpers),
    ("other names", Figure::translate_names),
    ("no names", |figure, _| {
        figure.bones.iter_mut().zip(0..).for_each(|(bone, at)| bone.name = format!("Bone.{at:03}"))
    }),
    ("bone roll", Figure::roll_bones),
    ("facing", |figure, random| figure.rotation = Quat::from_rotation_y(TAU * random.f32())),
    ("up axis", Figure::lay_down),
    ("centimetres", |figure, _| figure.scale = 100.0),
];

fn any_direction(random: &mut Rng) -> Vec3 {
    Vec3::from([0; 3].map(|_| random.f32() - 0.5)).normalize()
}

impl Figure {
    pub fn of(model: &Document) -> Self {
        let (skeleton, part) = (model.skeleton(), &model.parts[0]);
        let joints: Vec<_> = skeleton.joints().collect();
        let index = |joint: JointId| joints.binary_search(&joint).unwrap();
        let bone = |&joint: &JointId| Bone {
            name: skeleton[joint].name.clone(),
            parent: skeleton.parent(joint).map(index),
            position: skeleton.rest_model().position(joint),
            axes: Quat::IDENTITY,
        };
        let weights = |vertex| part.influences(skeleton, vertex).map(|(joint, share)| (index(joint), share)).collect();
        Self {
            bones: joints.iter().map(bone).collect(),
            mesh: Mesh::new(super::vertices(model, skeleton.rest()), part.mesh.triangles.clone()),
            weights: (0..part.mesh.positions.len()).map(weights).collect(),
            plan: model.body_plan().unwrap(),
            rotation: Quat::IDENTITY,
            scale: 1.0,
            changes: Vec::new(),
            joints,
        }
    }

    /// With each rewrite that `is_chosen`, by its number.
    pub fn rewritten(&self, random: &mut Rng, mut is_chosen: impl FnMut(usize, &mut Rng) -> bool) -> Dialect {
        let mut figure = self.clone();
        for (at, (name, rewrite)) in REWRITES.into_iter().enumerate() {
            if is_chosen(at, random) {
                rewrite(&mut figure, random);
                figure.changes.push(name);
            }
        }
        figure.build()
    }

    fn bone(&self, joint: JointId) -> usize {
        self.joints.binary_search(&joint).unwrap()
    }

    fn ancestry(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&below| self.bones[below].parent)
    }

    fn add(&mut self, name: String, parent: Option<usize>, position: Vec3) -> usize {
        self.bones.push(Bone { name, parent, position, axes: Quat::IDENTITY });
        self.bones.len() - 1
    }

    /// The bone on the floor above all others, which is added if there is none.
    fn root(&mut self) -> usize {
        if let Some(root) = self.bones.iter().position(|bone| bone.name == "root") {
            return root;
        }
        let root = self.bones.len();
        self.bones.iter_mut().for_each(|bone| bone.parent = bone.parent.or(Some(root)));
        self.add("root".into(), None, Vec3::ZERO)
    }

    fn limbs(&self) -> Vec<Limb> {
        self.plan.limbs().cloned().collect()
    }

    fn raise_arms(&mut self, _: &mut Rng) {
        for arm in self.plan.arms.clone() {
            let (top, hand) = (self.bone(arm.bones[0]), self.bone(arm.last()));
            let pivot = self.bones[top].position;
            let along = (self.bones[hand].position - pivot).normalize();
            let rotation = Quat::from_rotation_arc(along, Vec3::X * arm.side.sign());
            let is_raised: Vec<_> =
                (0..self.bones.len()).map(|at| self.ancestry(at).any(|above| above == top)).collect();
            let raised = |point: Vec3| pivot + rotation * (point - pivot);
            for (point, weights) in self.mesh.positions.iter_mut().zip(&self.weights) {
                *point =
                    point.lerp(raised(*point), weights.iter().filter(|own| is_raised[own.0]).map(|own| own.1).sum());
            }
            for (bone, _) in self.bones.iter_mut().zip(is_raised).filter(|pair| pair.1) {
                bone.position = raised(bone.position);
            }
        }
    }

    /// Halfway along each long bone, with the skin beyond: in the chain as Rigify has them, or beside it as Unreal does.
    fn add_twists(&mut self, random: &mut Rng) {
        let is_in_chain = random.bool();
        for limb in self.limbs() {
            let joints: Vec<_> = limb.joints().map(|joint| self.bone(joint)).collect();
            for pair in joints.windows(2) {
                let (start, end) = (self.bones[pair[0]].position, self.bones[pair[1]].position);
                let twist = self.add(format!("{}Twist", self.bones[pair[0]].name), Some(pair[0]), start.midpoint(end));
                self.bones[pair[1]].parent = Some(if is_in_chain { twist } else { pair[0] });
                for (point, weights) in self.mesh.positions.iter().zip(&mut self.weights) {
                    let is_beyond = (*point - start.midpoint(end)).dot(end - start) > 0.0;
                    weights.iter_mut().filter(|own| own.0 == pair[0] && is_beyond).for_each(|own| own.0 = twist);
                }
            }
        }
    }

    /// Two plaits, each nearly as long as an arm, from the sides of the head.
    fn add_hair(&mut self, _: &mut Rng) {
        let head = self.bone(self.plan.head.unwrap());
        let start = self.bones[head].position;
        for (side, sign) in [("left", 1.0), ("right", -1.0)] {
            let (mut parent, step) = (head, Vec3::new(0.02 * sign, -0.06, -0.015) * start.y);
            for at in 0..4 {
                let position = start + Vec3::new(0.05 * sign, 0.06, -0.03) * start.y + step * at as f32;
                parent = self.add(format!("{side}hair{at}"), Some(parent), position);
                let first = self.mesh.positions.len() as u32;
                for end in [position, position + step] {
                    let around = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|out| end + out * 0.015 * start.y);
                    self.mesh.positions.extend(around);
                }
                self.weights.extend(vec![vec![(parent, 1.0)]; 8]);
                for [a, b] in [[0, 1], [1, 2], [2, 3], [3, 0]].map(|edge| edge.map(|corner| first + corner)) {
                    self.mesh.triangles.extend([[a, b, b + 4], [a, b + 4, a + 4]]);
                }
            }
        }
    }

    fn hang_thighs_from_spine(&mut self, _: &mut Rng) {
        for leg in self.plan.legs.clone().iter().rev().take(2) {
            let thigh = self.bone(leg.bones[0]);
            self.bones[thigh].parent = Some(self.bone(self.plan.spine[1]));
        }
    }

    fn split_trunk(&mut self, _: &mut Rng) {
        let (root, [hips, spine]) = (self.root(), [0, 1].map(|at| self.bone(self.plan.spine[at])));
        let control = self.add("body".into(), Some(root), self.bones[hips].position);
        [hips, spine].into_iter().for_each(|bone| self.bones[bone].parent = Some(control));
    }

    fn hang_feet_from_root(&mut self, _: &mut Rng) {
        let root = self.root();
        for leg in self.plan.legs.clone() {
            let foot = self.bone(leg.last());
            self.bones[foot].parent = Some(root);
        }
    }

    /// An IK target, a pole and a tip for each limb.
    fn add_helpers(&mut self, _: &mut Rng) {
        let root = self.root();
        for limb in self.limbs() {
            let [middle, end] = [limb.bones[1], limb.last()].map(|joint| self.bone(joint));
            let ([from, to], name) =
                ([middle, end].map(|bone| self.bones[bone].position), self.bones[end].name.clone());
            self.add(format!("{name}Target"), Some(root), to);
            self.add(format!("{name}Pole"), Some(root), from + Vec3::Z * from.distance(to));
            self.add(format!("{name}End"), Some(end), to + (to - from) / 4.0);
        }
    }

    fn translate_names(&mut self, random: &mut Rng) {
        let studio = random.usize(..3);
        for bone in &mut self.bones {
            let name = WORDS.iter().fold(bone.name.clone(), |name, (ours, theirs)| name.replace(ours, theirs[studio]));
            let sides = [("left", ["Left", "_l", "L "]), ("right", ["Right", "_r", "R "])];
            let sided = sides.into_iter().find_map(|(ours, theirs)| Some((name.strip_prefix(ours)?, theirs[studio])));
            let (stem, side) = sided.unwrap_or((&name, ""));
            bone.name = match studio {
                0 => format!("mixamorig:{side}{stem}"),
                1 => format!("{stem}{side}"),
                _ => format!("Bip001 {side}{stem}"),
            };
        }
    }

    fn roll_bones(&mut self, random: &mut Rng) {
        self.bones
            .iter_mut()
            .for_each(|bone| bone.axes = Quat::from_axis_angle(any_direction(random), TAU * random.f32()));
    }

    /// With Z up or down, on its back or on its face.
    fn lay_down(&mut self, random: &mut Rng) {
        let heading = Quat::from_rotation_y(TAU / 2.0 * f32::from(random.bool()));
        self.rotation = Quat::from_rotation_x(if random.bool() { FRAC_PI_2 } else { -FRAC_PI_2 }) * heading;
    }

    fn build(mut self) -> Dialect {
        let mut order: Vec<_> = (0..self.bones.len()).collect();
        order.sort_by_key(|&bone| self.ancestry(bone).count());
        let id = |bone: usize| JointId::new(order.iter().position(|&other| other == bone).unwrap());
        let placed = |point: Vec3| self.rotation * point * self.scale;
        let matrix = |bone: &Bone| Affine3A::from_rotation_translation(bone.axes, placed(bone.position));
        let joint = |bone: &Bone| {
            let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| matrix(&self.bones[parent]));
            Joint::new(bone.name.clone(), bone.parent.map(id), Transform::from_affine(above.inverse() * matrix(bone)))
        };
        let skeleton = Skeleton::new(order.iter().map(|&bone| joint(&self.bones[bone])).collect()).unwrap();
        let mut weights = Weights::new(self.weights.len(), 4);
        for (vertex, own) in self.weights.iter().enumerate() {
            weights.set(vertex, &mut own.iter().map(|own| (id(own.0).index() as u16, own.1)).collect::<Vec<_>>());
        }
        self.mesh.positions.iter_mut().for_each(|point| *point = placed(*point));
        let mut part = Part::new("figure", self.mesh);
        let skin = Arc::new(Skin::at_rest(&skeleton, Affine3A::IDENTITY));
        part.binding = Some(Binding { skin, weights: Arc::new(weights) });
        let mut model = Document::new(skeleton, vec![part]).unwrap();
        model.physics.body.size = Some(model.bounds(model.skeleton.rest()).size() / self.scale);
        let mut joints = vec![JointId::new(0); self.plan.parts.len()];
        self.joints.iter().enumerate().for_each(|(bone, joint)| joints[joint.index()] = id(bone));
        Dialect { model, joints, rotation: self.rotation, scale: self.scale, changes: self.changes }
    }
}
