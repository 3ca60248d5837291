//! Ragdolls beside Jolt's and rapier's: time against error, over each solver's quality settings.

mod jolt;
mod rapier;
mod scene;

use std::path::PathBuf;
use std::sync::Arc;

use scene::{Drop, Part, Run, STEPS};
use scene::{model, person};
use sinew::Result;
use sinew::ragdoll::{RagdollAsset, RagdollWorld, Spawn};
use sinew::verlet::Solid;

use crate::measure::{once, row, time, verdict};

/// The accuracy that the speeds are compared at: a gap in metres, and degrees past a limit.
const ACCURATE: [f32; 2] = [0.008, 5.0];
/// Each time is the least of so many rounds, in which the solvers take turns.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
enum Setting {
    Sinew(usize),
    Jolt([usize; 3]),
    Rapier([usize; 2]),
}

fn settings() -> impl Iterator<Item = Setting> {
    let jolt = [
        [1, 4, 1],
        [1, 10, 2],
        [2, 4, 2],
        [2, 10, 2],
        [4, 4, 2],
        [4, 10, 2],
        [4, 4, 4],
        [6, 4, 2],
        [6, 4, 4],
        [8, 2, 2],
        [8, 4, 2],
        [8, 10, 2],
        [12, 4, 2],
        [16, 4, 2],
    ];
    let rapier = [[2, 1], [4, 1], [8, 1], [8, 2], [16, 1], [16, 2], [32, 1], [32, 2], [64, 1]];
    let sinew = [2, 3, 4, 6, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64];
    sinew.into_iter().map(Setting::Sinew).chain(jolt.map(Setting::Jolt)).chain(rapier.map(Setting::Rapier))
}

impl std::fmt::Display for Setting {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Sinew(substeps) => write!(out, "Sinew, {substeps} substeps"),
            Self::Jolt([steps, velocity, position]) => write!(out, "Jolt, {steps} × ({velocity} + {position})"),
            Self::Rapier([substeps, passes]) => write!(out, "rapier, {substeps} × {passes}"),
        }
    }
}

/// One point of a curve: seconds a step, and the median over the figures of each one's worst errors.
#[derive(Clone, Copy)]
struct Point {
    setting: Setting,
    seconds: f64,
    errors: [f32; 3],
}

impl Point {
    fn is_ours(&self) -> bool {
        matches!(self.setting, Setting::Sinew(_))
    }

    fn is_within(&self, [gap, excess]: [f32; 2]) -> bool {
        self.errors[0] <= gap && self.errors[1] <= excess
    }

    fn told(&self) -> String {
        format!("{}: {}", self.setting, time(self.seconds))
    }
}

struct Racers {
    parts: Vec<Part>,
    asset: Arc<RagdollAsset>,
    jolt: Option<PathBuf>,
}

impl Racers {
    fn ours(&self, drops: &[Drop], substeps: usize) -> Result<Run> {
        let (mut world, mut run) = (RagdollWorld::new(), Run::default());
        world.set_substeps(substeps)?;
        world.add_collider(Solid::floor(0.0));
        for drop in drops {
            let mut spawn = Spawn::new(self.asset.skeleton().rest()).at(drop.placement).moving(drop.velocity);
            spawn.spin = drop.spin;
            world.spawn(&self.asset, &spawn)?;
        }
        for _ in 0..STEPS {
            run.seconds += once(|| (world.wake_all(), world.step()));
            run.bodies.extend(world.solver_bodies());
        }
        Ok(run)
    }

    /// Each list of `worlds` is dropped into a world of its own.
    fn point(&self, setting: Setting, worlds: &[&[Drop]]) -> Result<Point> {
        let (mut seconds, mut worst) = (0.0, Vec::new());
        for drops in worlds {
            let run = match (setting, &self.jolt) {
                (Setting::Sinew(substeps), _) => self.ours(drops, substeps)?,
                (Setting::Rapier(quality), _) => rapier::run(&self.parts, drops, quality),
                (Setting::Jolt(quality), program) => {
                    jolt::run(&program.clone().unwrap_or_default(), &self.parts, drops, quality)?
                }
            };
            let moments = |figure| run.bodies.chunks(self.parts.len()).skip(figure).step_by(drops.len());
            let larger = |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|kind| a[kind].max(b[kind]));
            worst.extend(
                (0..drops.len()).map(|figure| {
                    moments(figure).map(|bodies| scene::errors(&self.parts, bodies)).fold([0.0; 3], larger)
                }),
            );
            seconds += run.seconds / (worlds.len() * STEPS) as f64;
        }
        let median = |kind: usize| {
            worst.select_nth_unstable_by(worlds.concat().len() / 2, |a, b| a[kind].total_cmp(&b[kind])).1[kind]
        };
        Ok(Point { setting, seconds, errors: [0, 1, 2].map(median) })
    }

    fn curves(&self, worlds: &[&[Drop]], rounds: usize) -> Result<Vec<Point>> {
        let only = std::env::var("SOLVERS").unwrap_or_default();
        let is_chosen = |setting: &Setting| only.split(',').any(|name| setting.to_string().starts_with(name));
        let chosen =
            settings().filter(is_chosen).filter(|setting| self.jolt.is_some() || !matches!(setting, Setting::Jolt(_)));
        let mut points = chosen.map(|setting| self.point(setting, worlds)).collect::<Result<Vec<_>>>()?;
        for at in (0..points.len()).cycle().take((rounds - 1) * points.len()) {
            points[at].seconds = points[at].seconds.min(self.point(points[at].setting, worlds)?.seconds);
        }
        Ok(points)
    }
}

/// Prints the curves, and whether ours is `target` times as fast as the peers at their fastest that is as accurate.
fn judge(work: &str, points: &[Point], target: f64) {
    for Point { setting, seconds, errors: [gap, excess, depth] } in points {
        let errors =
            format!("gap {:.1} mm, {excess:.1}° past a limit, {:.1} mm under the floor", gap * 1e3, depth * 1e3);
        row(&format!("{work}: {setting}"), &time(*seconds), &errors, "", "");
    }
    let fastest = |is_ours: bool| {
        let accurate = points.iter().filter(|point| point.is_ours() == is_ours && point.is_within(ACCURATE));
        accurate.min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    };
    match (fastest(true), fastest(false)) {
        (Some(ours), Some(peer)) => {
            let ratio = peer.seconds / ours.seconds;
            row(
                &format!("**{work}**"),
                &ours.told(),
                &peer.told(),
                &format!("{ratio:.1}× as fast, of {target}×: {}", verdict(ratio >= target)),
                "",
            );
        }
        (ours, _) => row(
            &format!("**{work}**"),
            &ours.map_or("none is accurate".into(), Point::told),
            "none is accurate",
            verdict(ours.is_some()),
            "",
        ),
    }
    let beats = |peer: &&Point| {
        !peer.is_ours()
            && points.iter().any(|ours| {
                ours.is_ours() && peer.seconds < ours.seconds && peer.is_within([ours.errors[0], ours.errors[1]])
            })
    };
    let better = points.iter().find(beats);
    row(
        &format!("**{work}**: no peer is both faster and more accurate"),
        "",
        &better.map(Point::told).unwrap_or_default(),
        verdict(better.is_none()),
        "",
    );
}

pub fn ragdolls() -> Result<()> {
    let (parts, jolt) = (person(), jolt::build()?);
    if jolt.is_none() {
        eprintln!("Jolt is left out: set JOLT_PREFIX to where it is installed");
    }
    let racers = Racers { asset: model(&parts)?.ragdoll_asset()?, parts, jolt };
    let [apart, heaped] = [Drop::apart, Drop::heaped].map(|drop| (0..100).map(drop).collect::<Vec<_>>());
    judge("One ragdoll", &racers.curves(&apart[..21].chunks(1).collect::<Vec<_>>(), ROUNDS)?, 2.0);
    judge("100 apart", &racers.curves(&[&apart], ROUNDS - 1)?, 6.0);
    judge("100 in a heap", &racers.curves(&[&heaped], 1)?, 3.0);
    Ok(())
}
