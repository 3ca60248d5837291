//! Runtime data as bytes: a signature, a version, a checksum, and then the asset in postcard's wire format. Only what the tool
//! measured or guessed is saved. The rest is quick to derive again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{RagdollAsset, RagdollBodies, Tissue};
use crate::body::{BodyPlan, HullPoint, Limb, Rig, Survey};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::skeleton::{Joint, JointId, Skeleton};

const SIGNATURE: &[u8; 8] = b"SINEWRAG";
const VERSION: u32 = 1;
/// Self-collision is quadratic in them.
const MAX_BODIES: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Saved {
    joints: Vec<Joint>,
    ragdoll: RagdollBodies,
    survey: Survey,
    tissue: Tissue,
}

/// FNV-1a.
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Whether `order` starts at a root, and has each other item once and after its parent.
fn is_tree(order: impl Iterator<Item = usize>, parents: &[Option<usize>]) -> bool {
    let mut is_seen = vec![false; parents.len()];
    order.enumerate().all(|(place, item)| {
        let is_placed = parents
            .get(item)
            .is_some_and(|parent| parent.map_or(place == 0, |parent| is_seen.get(parent) == Some(&true)));
        is_placed && !std::mem::replace(&mut is_seen[item], true)
    }) && parents.iter().zip(&is_seen).all(|(parent, &is_seen)| is_seen || parent.is_none())
        && is_seen.contains(&true)
}

fn plan_fits(plan: &BodyPlan, skeleton: &Skeleton) -> bool {
    let count = skeleton.len();
    let lengths = [
        plan.bystanders.len(),
        plan.parts.len(),
        plan.parents.len(),
        plan.pivots.len(),
        plan.twins.len(),
        plan.reference.locals().len(),
    ];
    let parents: Vec<_> = plan.parents.iter().map(|parent| parent.map(JointId::index)).collect();
    let is_shaped = |limb: &Limb| {
        (1..=3).contains(&limb.bones.len())
            && limb.hinges.len() + 1 == limb.bones.len()
            && limb.fingers.iter().all(|finger| !finger.joints.is_empty())
    };
    let limb_joints = plan.limbs().flat_map(|limb| {
        let fingers = limb.fingers.iter().flat_map(|finger| &finger.joints);
        limb.girdle.iter().chain(&limb.bones).chain(&limb.end).chain(&limb.toe).chain([&limb.attachment]).chain(fingers)
    });
    let named =
        plan.spine.iter().chain(&plan.neck).chain(&plan.head).chain(&plan.tail).chain(&plan.twins).chain(limb_joints);
    lengths == [count; 6]
        && plan.reference.morphs().len() == skeleton.rest().morphs().len()
        && is_tree(plan.order.iter().map(|joint| joint.index()), &parents)
        && !plan.spine.is_empty()
        && plan.limbs().all(is_shaped)
        && named.chain(&plan.followers).chain(&plan.characters).all(|joint| joint.index() < count)
}

impl Saved {
    /// Whether every index names something, every tree is one, and what is divided by is positive.
    fn fits(&self, skeleton: &Skeleton) -> bool {
        let Self { ragdoll, survey, tissue, .. } = self;
        let (count, bodies) = (skeleton.len(), ragdoll.bodies.len());
        let owners = |hull: &[HullPoint]| hull.iter().map(|point| point.owner).collect::<Vec<_>>();
        let of_survey =
            survey.segments.iter().flat_map(|segment| owners(&segment.hull).into_iter().chain([segment.joint]));
        let joints = of_survey
            .chain(survey.twist_bones.iter().chain(&survey.supple_roots).copied())
            .chain(survey.moved_pivots.iter().map(|moved| moved.0))
            .chain(survey.jaw.map(|jaw| jaw.joint));
        let joints = joints
            .chain(tissue.hulls.iter().flat_map(|hull| owners(hull)))
            .chain(ragdoll.bodies.iter().map(|body| body.joint));
        let tied = tissue.tendons.iter().flat_map(|tendon| &tendon.0).map(|tie| tie.body);
        let parents: Vec<_> = ragdoll.bodies.iter().map(|body| body.parent).collect();
        let divisors = ragdoll.bodies.iter().map(|body| body.mass).chain([ragdoll.metre, ragdoll.size, survey.metre]);
        plan_fits(&ragdoll.plan, skeleton)
            && bodies <= MAX_BODIES
            && divisors.into_iter().all(|number| number.is_normal() && number > 0.0)
            && [ragdoll.order.len(), tissue.hulls.len(), tissue.limp_folds.len()] == [bodies; 3]
            && (ragdoll.body_of.len(), survey.held.len()) == (count, ragdoll.plan.arms.len())
            && is_tree(ragdoll.order.iter().copied(), &parents)
            && ragdoll.body_of.iter().flatten().copied().chain(tied).all(|body| body < bodies)
            && joints.into_iter().all(|joint| joint.index() < count)
    }
}

impl RagdollAsset {
    /// In an exported glTF, the key in the `extras` of the first bone under which its runtime data is, in base64.
    pub const GLTF_KEY: &str = "sinewRuntime";

    /// The bytes of a `.ragdoll` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (ragdoll, survey, tissue) = ((*self.ragdoll).clone(), self.rig.survey.clone(), self.tissue.clone());
        let body = postcard::to_allocvec(&Saved { joints: self.skeleton.to_joints(), ragdoll, survey, tissue })
            .unwrap_or_default();
        [SIGNATURE, &VERSION.to_le_bytes()[..], &checksum(&body).to_le_bytes(), &body].concat()
    }

    /// Loads a `.ragdoll` file. It needs no mesh, and guesses nothing.
    pub fn from_bytes(bytes: &[u8]) -> Result<Arc<Self>> {
        let damaged = || Error::of(ErrorKind::InvalidData, "the runtime data is damaged or cut short");
        ensure!(bytes.starts_with(SIGNATURE), InvalidData: "it is not Sinew's runtime data");
        let (version, rest) = bytes[SIGNATURE.len()..].split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        ensure!(version == VERSION, Unsupported: "the runtime data is of version {version}, and this Sinew reads version {VERSION}");
        let (_, body) = rest
            .split_first_chunk()
            .filter(|(sum, body)| u32::from_le_bytes(**sum) == checksum(body))
            .ok_or_else(damaged)?;
        let mut saved: Saved = postcard::from_bytes(body).map_err(|_| damaged())?;
        let skeleton = Arc::new(Skeleton::new(std::mem::take(&mut saved.joints)).map_err(Error::of_data)?);
        if !saved.fits(&skeleton) {
            return Err(damaged());
        }
        let plan = Arc::make_mut(&mut saved.ragdoll.plan);
        plan.reference_model = skeleton.model_pose(&plan.reference);
        let rig = Rig::new(skeleton, saved.ragdoll.plan.clone(), saved.survey);
        Ok(Arc::new(Self::new(rig, Arc::new(saved.ragdoll), saved.tissue)))
    }
}
