//! Finding a body plan, and retargeting.

use sinew::glam::{Affine3A, Vec3};
use sinew::math::Transform;
use sinew::mesh::Mesh;
use sinew::skeleton::{Joint, JointId, Skeleton};
use sinew::skin::{Binding, Part, Skin, Weights};
use sinew::{Document, Result, formats};

use crate::measure::{best, race, row, time, verdict};

/// The most that ten times the work may cost, and the least seconds of a clip that are retargeted in a second.
const MAX_GROWTH: f64 = 15.0;
const MIN_SPEED: f64 = 100.0;
/// Joints in a strand of hair.
const STRAND: usize = 8;

/// The mannequin with so many `copies` of its mesh, and strands of hair that bring it to `count` joints.
pub fn character(count: usize, copies: usize) -> Result<Document> {
    let model = formats::mannequin();
    let (own, part) = (model.skeleton(), &model.parts()[0]);
    let (mut joints, head, first) = (own.to_joints(), own.find("head")?, own.len());
    for at in 0..count - own.joints().count() {
        let outward = Vec3::new((at as f32).sin(), 0.0, -(at as f32).cos().abs()) * 0.1;
        let (parent, offset) = if at.is_multiple_of(STRAND) {
            (head, outward)
        } else {
            (JointId::new(first + at - 1), Vec3::NEG_Y * 0.03)
        };
        joints.push(Joint::new(format!("strand{at}"), Some(parent), Transform::from_translation(offset)));
    }
    let skeleton = Skeleton::new(joints)?;
    let slot = |joint: JointId| skeleton.joints().take_while(|&other| other != joint).count() as u16;
    let influences = |vertex| part.influences(own, vertex).map(|(joint, share)| (slot(joint), share)).collect();
    let body: Vec<Vec<_>> = (0..part.mesh.positions.len()).map(influences).collect();
    let (mut mesh, mut rows) = (Mesh::default(), Vec::new());
    for _ in 0..copies {
        mesh.triangles.extend(part.mesh.triangles.iter().map(|own| own.map(|corner| corner + rows.len() as u32)));
        mesh.positions.extend(&part.mesh.positions);
        rows.extend(body.iter().cloned());
    }
    for joint in skeleton.nodes().skip(first) {
        let top = skeleton.rest_model().position(joint);
        mesh.triangles.push([0, 1, 2].map(|corner| corner + rows.len() as u32));
        mesh.positions.extend([top - Vec3::X * 0.01, top + Vec3::X * 0.01, top - Vec3::Y * 0.03]);
        rows.extend(vec![vec![(slot(joint), 1.0)]; 3]);
    }
    let mut weights = Weights::new(rows.len(), 4);
    rows.iter_mut().enumerate().for_each(|(vertex, own)| _ = weights.set(vertex, own));
    mesh.smooth_normals();
    let mut whole = Part::new("character", mesh);
    whole.binding =
        Some(Binding { skin: Skin::at_rest(&skeleton, Affine3A::IDENTITY).into(), weights: weights.into() });
    Document::new(skeleton, vec![whole])
}

pub fn plan() -> Result<()> {
    let (folder, model) = (tempfile::tempdir()?, character(100, 1)?);
    let path = folder.path().join("a.glb");
    formats::save(&model, &path)?;
    let [ours, open] = race(|| model.body_plan(), || formats::open(&path));
    let ratio = format!("{:.2}×, {}", ours / open, verdict(ours < open));
    row("The body plan of 100 joints", &time(ours), &format!("opening it, {}", time(open)), &ratio, "");
    for (beside, large) in
        [("ten times the joints", character(1000, 1)?), ("ten times the vertices", character(100, 10)?)]
    {
        let [ours, tenfold] = race(|| model.body_plan(), || large.body_plan());
        let ratio = format!("{:.1}× the time, {}", tenfold / ours, verdict(tenfold / ours <= MAX_GROWTH));
        row("The body plan of 100 joints", &time(ours), beside, &ratio, &time(tenfold));
    }
    Ok(())
}

pub fn retargeting() -> Result<()> {
    const SECONDS: usize = 10;
    let (mut source, target) = (formats::mannequin(), character(100, 1)?);
    let walk = source.shared_clip("walk")?;
    let pose = |frame: usize| walk.pose_at(source.skeleton(), frame as f32 / 30.0 % walk.seconds());
    let poses: Vec<_> = (0..=30 * SECONDS).map(pose).collect();
    let clip = source.add_clip(sinew::clip::Clip::from_poses("stroll", source.skeleton(), &poses, 30.0, []))?;
    // With a correction, two rigs of one family are retargeted in full and not copied.
    let corrections = [(target.skeleton().find("strand0")?, None)];
    target.retarget(&source, clip, &corrections)?;
    let ours = best(10, || target.retarget(&source, clip, &corrections));
    let speed = SECONDS as f64 / ours;
    let ratio = format!("{speed:.0}× as fast, {}", verdict(speed >= MIN_SPEED));
    row(&format!("Retargeting {SECONDS} s onto 100 joints"), &time(ours), "playing it", &ratio, "");
    Ok(())
}
