//! The drops in Jolt, through `jolt.cpp`, which is built against the installation that `JOLT_PREFIX` names.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sinew::glam::{Quat, Vec3};
use sinew::{Error, Result};

use super::scene::{ANGULAR_DAMPING, Drop, FRICTION, JOINT_FRICTION, Part, Run, STEPS};

/// Builds the program, and returns where it is. None if there is no Jolt to build it with.
pub fn build() -> Result<Option<PathBuf>> {
    let Some(prefix) = std::env::var_os("JOLT_PREFIX").map(PathBuf::from) else { return Ok(None) };
    let (folder, program) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/ratios/race"),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("jolt"),
    );
    let flags = std::fs::read_to_string(folder.join("compile_flags.txt"))?;
    let mut compiler = Command::new("c++");
    compiler.args(flags.lines()).arg("-O3").arg(folder.join("jolt.cpp")).arg("-o").arg(&program);
    compiler.arg("-isystem").arg(prefix.join("include")).arg("-L").arg(prefix.join("lib")).arg("-lJolt");
    let is_built = compiler.arg(format!("-Wl,-rpath,{}", prefix.join("lib").display())).status()?.success();
    if is_built { Ok(Some(program)) } else { Err(Error::new("jolt.cpp did not build")) }
}

/// `quality` is the collision steps, and the velocity and position iterations in each.
pub fn run(program: &Path, parts: &[Part], drops: &[Drop], quality: [usize; 3]) -> Result<Run> {
    let mut numbers: Vec<f32> =
        quality.into_iter().chain([STEPS, parts.len(), drops.len()]).map(|count| count as f32).collect();
    numbers.extend([FRICTION, ANGULAR_DAMPING, JOINT_FRICTION]);
    for part in parts {
        numbers.extend([part.parent.map_or(-1.0, |parent| parent as f32), part.mass, part.capsule.radius]);
        numbers.extend(
            [part.pivot, part.capsule.from, part.capsule.to, part.frame * Vec3::X]
                .into_iter()
                .flat_map(<[f32; 3]>::from),
        );
        numbers.extend([part.limits.horizontal[1], part.limits.vertical[1], part.limits.twist[1]].map(f32::to_radians));
    }
    for (drop, part) in drops.iter().flat_map(|drop| parts.iter().map(move |part| (drop, part))) {
        let vectors =
            [drop.placement.to_world(part.centre()), drop.velocity_of(part, parts), drop.spin.map(f32::to_radians)];
        numbers.extend(vectors.into_iter().flat_map(<[f32; 3]>::from).chain(drop.placement.rotation.to_array()));
    }
    let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let bytes: Vec<u8> = numbers.into_iter().flat_map(f32::to_ne_bytes).collect();
    child.stdin.take().map_or(Ok(()), |mut input| input.write_all(&bytes))?;
    let output = child.wait_with_output()?.stdout;
    let numbers: Vec<f32> = output.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
    let (&seconds, bodies) = numbers.split_last().ok_or_else(|| Error::new("Jolt gave no result"))?;
    Ok(Run {
        seconds: seconds.into(),
        bodies: bodies.chunks(7).map(|body| (Vec3::from_slice(body), Quat::from_slice(&body[3..]))).collect(),
    })
}
