use std::convert::Infallible;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use three_d::context::HasContext;
use three_d::core::{Context, Viewport};

use super::items::Ready;
use super::renderer::{OVER, SKIN, program};
use super::tables;
use crate::error::{Error, Result};
use crate::math::{Angles, Bounds};
use crate::mesh::Morph;
use crate::samples::arm;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::tests::sleeve;
use crate::skin::{Skinning, Weights};
use crate::view::{Item, Tint};

/// What the vertex shader gives `output` for each vertex.
fn probe(context: &Context, ready: &Ready, output: &str) -> Result<Vec<[f32; 4]>> {
    let fragment = format!(
        "in vec3 {output}; layout(location = 0) out vec4 pixel; void main() {{ pixel = vec4({output}, 1.0); }}"
    );
    let program = program(context, &format!("#define PROBE\n{SKIN}"), &[&fragment])?;
    let count = ready.item.mesh.positions.len();
    let row = tables::texture(context, vec![[0.0; 4]; count]);
    let target = row.as_color_target(None);
    let Ok(_) = target.write::<Infallible>(|| {
        ready.bind_vertices(&program);
        // SAFETY: the bound attributes hold `count` vertices.
        let draw = || unsafe { context.draw_arrays(three_d::context::POINTS, 0, count as i32) };
        program.draw_with(OVER, Viewport::new_at_origo(count as u32, 1), draw);
        Ok(())
    });
    Ok(target.read())
}

#[test]
#[ignore = "needs OpenGL"]
fn the_shader_skins_as_the_cpu_does() {
    // Six joints, so that a vertex can have more than four, and a morph target.
    let mut joints = arm().to_joints();
    joints.extend([joints[3].clone(), joints[2].clone()]);
    joints[0].morphs = vec![0.7];
    let (arm, mut random) = (Skeleton::new(joints).unwrap(), fastrand::Rng::with_seed(5));
    let mut part = sleeve(&arm, |_| vec![(0, 1.0)]);
    let mut weights = Weights::new(part.mesh.positions.len(), 6);
    for vertex in 0..weights.vertices() {
        weights.set(vertex, &mut (0..=vertex as u16 % 6).map(|slot| (slot, random.f32() + 0.01)).collect::<Vec<_>>());
    }
    part.binding.as_mut().unwrap().weights = Arc::new(weights);
    let swell = Morph {
        positions: part.mesh.normals.clone(),
        normals: vec![Vec3::Z; part.mesh.normals.len()],
        ..Morph::default()
    };
    Arc::make_mut(&mut part.mesh).morphs.push(swell);
    part.node = Some(JointId::new(0));
    let mut pose = arm.rest().clone();
    arm.joints().for_each(|joint| {
        pose[joint].rotation = Angles::new(50.0 * random.f32(), -40.0, 70.0 * random.f32()).to_rotation()
    });
    pose[JointId::new(1)].scale = Vec3::new(1.4, 0.8, 1.0);
    let model = arm.model_pose(&pose);
    let item = Item {
        mesh: part.mesh.clone(),
        weights: part.binding.as_ref().map(|binding| binding.weights.clone()),
        palette: part.palette(&model),
        morphs: part.active_morphs(&arm, &pose),
        tint: Tint::Material,
        bounds: Bounds::EMPTY,
        has_wireframe: false,
    };
    let compare = |gl| {
        let context = Context::from_gl_context(gl).map_err(Error::new)?;
        for skinning in [Skinning::Rigid, Skinning::Linear, Skinning::DualQuaternion] {
            let (cpu, ready) = (
                part.deform(&arm, &pose, &model, skinning),
                Ready::new(&context, &mut Default::default(), &item, skinning),
            );
            for (output, expected) in [("place", cpu.positions), ("facing", cpu.normals)] {
                let got = probe(&context, &ready, output)?;
                assert_eq!(got.len(), expected.len());
                for (got, expected) in got.into_iter().map(Vec4::from).zip(expected) {
                    assert!(
                        got.abs_diff_eq(expected.extend(1.0), 1e-4),
                        "{skinning:?} {output}: {got} is not {expected}"
                    );
                }
            }
        }
        Ok(())
    };
    super::context::with_context(compare).unwrap();
}
