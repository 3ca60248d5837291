//! Ragdolls beside Jolt's and rapier's: time against error, over each solver's quality settings.

mod crowd;
mod jolt;
mod rapier;
mod scene;

use std::path::PathBuf;
use std::sync::Arc;

use scene::{Drop, Errors, Part, Run, STEPS};
use scene::{model, person};
use sinew::Result;
use sinew::ragdoll::{RagdollAsset, RagdollWorld, Spawn};
use sinew::verlet::Solid;

use crate::measure::{once, row, time, verdict};

/// Each is a gap in metres, and degrees past a limit: what our default must keep within, and what a peer's setting must.
const TIGHT: [f32; 2] = [0.002, 3.0];
const ACCURATE: [f32; 2] = [0.008, 6.0];
/// The two times of a ratio are each the least of so many more rounds, in which the solvers take turns.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
enum Setting {
    /// With none, at its default.
    Sinew(Option<usize>),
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
    let sinew = [Some(2), Some(4), Some(6), None, Some(12), Some(20)];
    sinew.into_iter().map(Setting::Sinew).chain(jolt.map(Setting::Jolt)).chain(rapier.map(Setting::Rapier))
}

impl std::fmt::Display for Setting {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Sinew(None) => write!(out, "Sinew, the default"),
            Self::Sinew(Some(substeps)) => write!(out, "Sinew, {substeps} substeps"),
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
    errors: Errors,
}

impl Point {
    fn is_ours(&self) -> bool {
        matches!(self.setting, Setting::Sinew(_))
    }

    fn is_within(&self, [gap, excess]: [f32; 2]) -> bool {
        self.errors[0] <= gap && self.errors[1] <= excess
    }

    fn faults(&self) -> String {
        let [gap, excess, depth, overlap] = self.errors;
        let [gap, depth, overlap] = [gap, depth, overlap].map(|metres| metres * 1e3);
        format!("gap {gap:.1} mm, {excess:.1}° past a limit, {depth:.1} mm under the floor, {overlap:.1} mm in itself")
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
    fn ours(&self, drops: &[Drop], substeps: Option<usize>) -> Result<Run> {
        let (mut world, mut run) = (RagdollWorld::new(), Run::default());
        substeps.map_or(Ok(()), |substeps| world.set_substeps(substeps))?;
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
            let errors = |figure| moments(figure).map(|bodies| scene::errors(&self.parts, bodies));
            worst.extend((0..drops.len()).map(|figure| errors(figure).fold(Errors::default(), scene::larger)));
            seconds += run.seconds / (worlds.len() * STEPS) as f64;
        }
        let median = |kind: usize| {
            worst.select_nth_unstable_by(worlds.concat().len() / 2, |a, b| a[kind].total_cmp(&b[kind])).1[kind]
        };
        Ok(Point { setting, seconds, errors: std::array::from_fn(median) })
    }

    /// Prints the curves, and whether our default is tight and `target` times as fast as the peers at their fastest that is
    /// accurate. Returns that setting of theirs.
    fn race(&self, work: &str, worlds: &[&[Drop]], target: f64) -> Result<Option<Point>> {
        let only = std::env::var("SOLVERS").unwrap_or_default();
        let is_chosen = |setting: &Setting| only.split(',').any(|name| setting.to_string().starts_with(name));
        let chosen =
            settings().filter(is_chosen).filter(|setting| self.jolt.is_some() || !matches!(setting, Setting::Jolt(_)));
        let points = chosen.map(|setting| self.point(setting, worlds)).collect::<Result<Vec<_>>>()?;
        points.iter().for_each(|point| {
            row(&format!("{work}: {}", point.setting), &time(point.seconds), &point.faults(), "", "")
        });

        let peers = || points.iter().filter(|point| !point.is_ours());
        let mut ours = self.point(Setting::Sinew(None), worlds)?;
        let mut peer =
            peers().filter(|peer| peer.is_within(ACCURATE)).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).copied();
        for _ in 0..ROUNDS {
            for point in [&mut ours].into_iter().chain(&mut peer) {
                point.seconds = point.seconds.min(self.point(point.setting, worlds)?.seconds);
            }
        }
        row(
            &format!("**{work}**: the default's error"),
            &ours.faults(),
            "2 mm and 3°",
            verdict(ours.is_within(TIGHT)),
            "",
        );
        if let Some(peer) = peer {
            let ratio = peer.seconds / ours.seconds;
            let ratio = format!("{ratio:.1}× as fast, of {target}×: {}", verdict(ratio >= target));
            row(&format!("**{work}**"), &ours.told(), &peer.told(), &ratio, "");
        }
        Ok(peer)
    }
}

pub fn ragdolls() -> Result<()> {
    let (parts, jolt) = (person(), jolt::build()?);
    if jolt.is_none() {
        eprintln!("Jolt is left out: set JOLT_PREFIX to where it is installed");
    }
    let racers = Racers { asset: model(&parts)?.ragdoll_asset()?, parts, jolt };
    let [apart, heaped] = [Drop::apart, Drop::heaped].map(|drop| (0..100).map(drop).collect::<Vec<_>>());
    racers.race("One ragdoll", &apart[..21].chunks(1).collect::<Vec<_>>(), 5.0)?;
    let hundred = racers.race("100 apart", &[&apart], 6.0)?;
    crowd::beside(hundred.map(|peer| (peer.told(), peer.seconds)))?;
    racers.race("100 in a heap", &[&heaped], 5.0).map(drop)
}
