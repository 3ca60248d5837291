//! Skinning and sampling, beside the plain loops that anyone would write.

use std::hint::black_box;

use sinew::Result;
use sinew::clip::Clip;
use sinew::glam::{Affine3A, Mat4, Quat, Vec3};
use sinew::math::Transform;
use sinew::mesh::Mesh;
use sinew::skeleton::{Joint, JointId, ModelPose, Pose, Skeleton};
use sinew::skin::{Binding, Deformed, Part, Skin, Skinning, Weights};

use crate::measure::{memory, on_threads, race, row, time, verdict};

/// The most that sampling may take, as a share of the plain loop. The release bc2b658, which was level with ozz, takes 0.22.
const MAX_SAMPLING: f64 = 0.6 * 0.22;

/// Limbs of eight joints, each of which starts on an earlier one.
fn tree(count: usize) -> Result<Skeleton> {
    let parent = |at: usize| (at > 0).then(|| JointId::new(if at.is_multiple_of(8) { at / 3 } else { at - 1 }));
    Skeleton::new(
        (0..count)
            .map(|at| Joint::new(at.to_string(), parent(at), Transform::from_translation(Vec3::Y * 0.1)))
            .collect(),
    )
}

fn swaying(skeleton: &Skeleton, seconds: f32) -> Pose {
    let mut pose = skeleton.rest().clone();
    for joint in skeleton.joints() {
        pose[joint].rotation = Quat::from_scaled_axis(
            Vec3::new(3.0, 4.0, 5.0).map(|rate| 0.5 * (rate * seconds + joint.index() as f32).sin()),
        );
    }
    pose
}

/// Our time and the plain loop's.
fn skin(count: usize) -> Result<[f64; 2]> {
    let (skeleton, mut random) = (tree(64)?, fastrand::Rng::with_seed(1));
    let mut any = || Vec3::from([0; 3].map(|_| random.f32() + 0.1));
    let mut mesh = Mesh::new((0..count).map(|_| any()).collect(), vec![[0, 1, 2]]);
    mesh.normals = (0..count).map(|_| any().normalize()).collect();
    let mut weights = Weights::new(count, 4);
    (0..count).for_each(|vertex| {
        _ = weights.set(vertex, &mut [0, 1, 2, 3].map(|at| (((vertex / 50 + at) % 64) as u16, any().x)))
    });
    let four = |vertex| {
        <[_; 4]>::try_from(weights.of(vertex).map(|(slot, share)| (slot as u16, share)).collect::<Vec<_>>())
            .expect("it has four")
    };
    let influences: Vec<_> = (0..count).map(four).collect();
    let (mut part, skin, pose) =
        (Part::new("", mesh), Skin::at_rest(&skeleton, Affine3A::IDENTITY), swaying(&skeleton, 0.3));
    let model = skeleton.model_pose(&pose);
    let palette: Vec<_> = skin
        .joints
        .iter()
        .zip(&skin.inverse_binds)
        .map(|(&joint, &unbind)| Mat4::from(model[joint] * unbind))
        .collect();
    part.binding = Some(Binding { skin: skin.into(), weights: weights.into() });

    let (mut out, mut plain_out) = (Deformed::default(), vec![[Vec3::ZERO; 2]; count]);
    let ours = || part.deform_into(&skeleton, &pose, &model, Skinning::Linear, &mut out);
    let plain = || {
        let vertices = part.mesh.positions.iter().zip(&part.mesh.normals).zip(&influences);
        for (((&position, &normal), four), out) in vertices.zip(black_box(&mut plain_out)) {
            let [a, b, c, d] = four.map(|(slot, share)| palette[usize::from(slot)] * share);
            let matrix = a + b + c + d;
            *out = [matrix.transform_point3(position), matrix.transform_vector3(normal).normalize()];
        }
    };
    let seconds = on_threads(1, || race(ours, plain));
    assert!(out.positions[count / 2].abs_diff_eq(plain_out[count / 2][0], 1e-4));
    Ok(seconds)
}

pub fn skinning() -> Result<()> {
    let ([ours, plain], [tenfold, _]) = (skin(100_000)?, skin(1_000_000)?);
    let (beside, ratio) = (format!("plain glam loop, {}", time(plain)), format!("{:.2} of its time", ours / plain));
    row("Skinning 100,000 vertices, one thread", &time(ours), &beside, &ratio, &time(tenfold));
    Ok(())
}

/// Played forward at 60 frames a second: our time for a frame, the plain loop's, and the megabytes that ours allocates.
fn sample(count: usize) -> Result<[f64; 3]> {
    const FRAMES: usize = 500;
    let skeleton = tree(count)?;
    let poses: Vec<_> = (0..=60).map(|key| swaying(&skeleton, key as f32 / 30.0)).collect();
    let (clip, times) =
        (Clip::from_poses("", &skeleton, &poses, 30.0, []), || (0..FRAMES).map(|frame| frame as f32 / 60.0 % 2.0));
    let (mut pose, mut model) = (skeleton.rest().clone(), ModelPose::default());
    let mut play = || {
        for seconds in times() {
            clip.sample(&skeleton, seconds, &mut pose);
            skeleton.model_pose_into(&pose, black_box(&mut model));
        }
    };

    let track = |joint: JointId| {
        let turns: Vec<_> = poses.iter().map(|pose| pose[joint].rotation).collect();
        let times = clip.tracks.iter().find(|track| track.joint == joint).map(|track| track.times.to_vec());
        (times.unwrap_or_default(), turns, skeleton[joint].rest, skeleton[joint].parent)
    };
    let (tracks, mut matrices): (Vec<_>, _) = (skeleton.joints().map(track).collect(), vec![Mat4::IDENTITY; count]);
    let plain = || {
        for seconds in times() {
            for (at, (times, turns, rest, parent)) in tracks.iter().enumerate() {
                let next = times.partition_point(|&time| time <= seconds).clamp(1, times.len() - 1);
                let turn =
                    turns[next - 1].slerp(turns[next], (seconds - times[next - 1]) / (times[next] - times[next - 1]));
                let local = Mat4::from_scale_rotation_translation(rest.scale, turn, rest.translation);
                matrices[at] = parent.map_or(local, |parent| matrices[parent.index()] * local);
            }
            black_box(&mut matrices);
        }
    };
    let ([ours, plain], allocated) = (race(&mut play, plain), memory(&mut play));
    assert!(Mat4::from(model[JointId::new(count - 1)]).abs_diff_eq(matrices[count - 1], 2e-3));
    Ok([ours / FRAMES as f64, plain / FRAMES as f64, allocated])
}

pub fn sampling() -> Result<()> {
    let ([ours, plain, allocated], [tenfold, ..]) = (sample(64)?, sample(640)?);
    let (own, beside) =
        (format!("{}, {} bytes allocated", time(ours), allocated * 1e6), format!("plain loop, {}", time(plain)));
    row(
        "Sampling and forward kinematics, 64 joints",
        &own,
        &beside,
        &format!("{:.3} of its time, of {MAX_SAMPLING:.3}: {}", ours / plain, verdict(ours <= MAX_SAMPLING * plain)),
        &time(tenfold),
    );
    Ok(())
}
