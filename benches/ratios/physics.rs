//! Ragdolls beside rapier's, and cloth.

use sinew::glam::{Vec3, vec3};
use sinew::math::Transform;
use sinew::ragdoll::{BodyEdit, Capsule, Physics};
use sinew::skeleton::{Joint, JointId, Limits, Skeleton};
use sinew::verlet::Web;
use sinew::{Document, Fall, Result, probe};

use crate::measure::{best, on_threads, once, row, time};
use crate::peer::{Peer, SUBSTEPS};

/// Three seconds: the fall, the landing and lying there.
const STEPS: usize = 180;
const DROPS: u64 = 10;

/// A person of 16 capsules, 1.8 m tall and 70 kg.
fn figure() -> Result<Document> {
    let (mut joints, mut physics) = (Vec::<Joint>::new(), Physics::default());
    let mut add = |parent: Option<JointId>, [from, to]: [Vec3; 2], radius: f32, mass: f32, limits: Limits| {
        let (id, mut edit, inset) =
            (JointId::new(joints.len()), BodyEdit::default(), (to - from).normalize() * 0.9 * radius);
        let above = std::iter::successors(parent, |joint| joints[joint.index()].parent)
            .map(|joint| joints[joint.index()].rest.translation);
        joints.push(
            Joint::new(format!("{}", id.index()), parent, Transform::from_translation(from - above.sum::<Vec3>()))
                .with_limits(limits),
        );
        (edit.is_body, edit.mass, edit.capsule) =
            (Some(true), Some(mass), Some(Capsule { from: from + inset, to: to - inset, radius }));
        physics.bodies.insert(id, edit);
        Some(id)
    };
    let (ball, hinge) = (
        |swing: f32, twist: f32| Limits::new([-swing, swing], [-swing, swing], [-twist, twist]),
        Limits::new([-3.0, 3.0], [0.0, 130.0], [-5.0, 5.0]),
    );
    let up = |from: f32, to: f32| [Vec3::Y * from, Vec3::Y * to];
    let pelvis = add(None, up(0.9, 1.1), 0.1, 11.0, Limits::FREE);
    let belly = add(pelvis, up(1.1, 1.3), 0.1, 9.0, ball(25.0, 20.0));
    let chest = add(belly, up(1.3, 1.54), 0.12, 14.0, ball(25.0, 20.0));
    add(chest, up(1.56, 1.8), 0.1, 5.0, ball(40.0, 45.0));
    for side in [1.0, -1.0] {
        let way = |points: [(f32, f32); 2]| points.map(|(x, y)| vec3(side * x, y, 0.0));
        let arm = add(chest, way([(0.19, 1.46), (0.47, 1.46)]), 0.045, 2.2, ball(80.0, 45.0));
        let forearm = add(arm, way([(0.47, 1.46), (0.72, 1.46)]), 0.04, 1.4, hinge);
        add(forearm, way([(0.72, 1.46), (0.88, 1.46)]), 0.035, 0.5, ball(40.0, 20.0));
        let thigh = add(pelvis, way([(0.11, 0.92), (0.11, 0.5)]), 0.07, 7.0, ball(60.0, 30.0));
        let shin = add(thigh, way([(0.11, 0.5), (0.11, 0.09)]), 0.05, 3.4, hinge);
        add(shin, [vec3(side * 0.11, 0.09, 0.0), vec3(side * 0.11, 0.04, 0.2)], 0.04, 1.0, ball(30.0, 15.0));
    }
    physics.floor = Some(0.0);
    let mut model = Document::new(Skeleton::new(joints)?, Vec::new())?;
    model.set_physics(physics).map(|()| model)
}

/// From 1 m, with a push and a spin.
fn drop_number(seed: u64) -> Fall {
    let mut fall = Fall::default().varied(seed);
    fall.lift = 1.0;
    fall
}

/// Seconds a step, and the median over the drops of each one's worst joint gap and limit error.
type Verdict = (f64, [f64; 2]);

/// `start` gives what takes one step of a drop, and measures if it is asked to.
fn judge<S: FnMut(bool) -> [f64; 2]>(drops: u64, start: impl Fn(&Fall) -> Result<S>) -> Result<Verdict> {
    let (mut seconds, mut peaks) = (0.0, [Vec::new(), Vec::new()]);
    for fall in (0..drops).map(drop_number) {
        let timed = |_| start(&fall).map(|mut step| once(|| (0..STEPS).for_each(|_| _ = step(false))));
        seconds += (0..2).map(timed).collect::<Result<Vec<_>>>()?.into_iter().fold(f64::MAX, f64::min);
        let errors: Vec<_> = std::iter::repeat_n(true, STEPS).map(start(&fall)?).collect();
        (0..2).for_each(|kind| peaks[kind].push(errors.iter().map(|error| error[kind]).fold(0.0, f64::max)));
    }
    peaks.iter_mut().for_each(|peaks| peaks.sort_by(f64::total_cmp));
    Ok((seconds / (drops as usize * STEPS) as f64, peaks.map(|peaks| peaks[peaks.len() / 2])))
}

/// The fastest of each, over three rounds.
fn in_turns<const N: usize>(judges: [&dyn Fn() -> Result<Verdict>; N]) -> Result<[Verdict; N]> {
    let mut fastest = [(f64::MAX, [0.0; 2]); N];
    for at in (0..N).cycle().take(3 * N) {
        let (seconds, errors) = judges[at]()?;
        fastest[at] = (seconds.min(fastest[at].0), errors);
    }
    Ok(fastest)
}

fn told((seconds, [gap, past]): Verdict) -> String {
    format!("{}; gap {:.1} mm, {:.1}° past limit", time(seconds), gap * 1e3, past.to_degrees())
}

pub fn ragdolls() -> Result<()> {
    let model = figure()?;
    let start = |fall: &Fall, count: usize| {
        model.ragdoll(fall).map(|mut ragdoll| (probe::add_crowd(&mut ragdoll, count), ragdoll).1)
    };
    let ours = |count: usize, drops: u64, threads: usize| {
        let stepper = |fall: &Fall| {
            start(fall, count)
                .map(|mut ragdoll| move |is_measured| (ragdoll.step(), probe::stir(&mut ragdoll, is_measured)).1)
        };
        on_threads(threads, || judge(drops, stepper))
    };
    let theirs = |count: usize, drops: u64, substeps| {
        judge(drops, |fall| {
            start(fall, count)
                .map(|ragdoll| Peer::new(&model, &ragdoll, fall, substeps))
                .map(|mut peer| move |is_measured| peer.step(is_measured))
        })
    };
    let ten = ours(10, 1, 1)?;
    for substeps in SUBSTEPS {
        let [one, peer] = in_turns([&|| ours(1, DROPS, 1), &|| theirs(1, DROPS, substeps)])?;
        let beside = format!("rapier, {} substeps: {}", substeps, told(peer));
        row(
            "One 16-body ragdoll, a step",
            &told(one),
            &beside,
            &format!("{:.1}× as fast", peer.0 / one.0),
            &time(ten.0),
        );
    }
    let [hundred, paired, peer] =
        in_turns([&|| ours(100, 1, 1), &|| ours(100, 1, 2), &|| theirs(100, 1, SUBSTEPS[2])])?.map(|result| result.0);
    let thousand = |threads| {
        start(&drop_number(0), 1000).map(|mut crowd| {
            on_threads(threads, || once(|| (0..STEPS).for_each(|_| _ = (crowd.step(), probe::stir(&mut crowd, false)))))
        })
    };
    let beside = format!("rapier, {} substeps: {}", SUBSTEPS[2], time(peer));
    row(
        "100 ragdolls, one thread",
        &time(hundred),
        &beside,
        &format!("{:.1}× as fast", peer / hundred),
        &time(thousand(1)? / STEPS as f64),
    );
    row(
        "100 ragdolls, two threads",
        &time(paired),
        "ours on one",
        &format!("{:.2}× as fast", hundred / paired),
        &time(thousand(2)? / STEPS as f64),
    );
    Ok(())
}

pub fn cloth() -> Result<()> {
    let step = |side: usize| {
        let mut web = Web::default();
        let cloth = web.add_cloth(side, side, 1.0, |at| Vec3::new(2.0 * at.x, -2.0 * at.y, 0.0));
        cloth[..side].iter().for_each(|&point| web.pin(point));
        web.wind = Vec3::Z;
        best(20, || web.step())
    };
    let (ours, tenfold) = (step(100), step(316));
    row(
        "A 100×100 curtain in a wind, a step",
        &time(ours),
        "the 1/60 s that it stands for",
        &format!("{:.2} of it", ours * 60.0),
        &time(tenfold),
    );
    Ok(())
}
