//! An export beside a save, on the mannequin with its whole catalogue.

use sinew::clip::Clip;
use sinew::{Document, Export, MoveSet, Progress, Result, formats};

use crate::measure::{best, row, time, verdict};

const MAX_TIME_OF_SAVE: f64 = 2.0;
const MAX_GROWTH: f64 = 12.0;
const MAX_SIZE: f64 = 1.0 / 3.0;

/// The mannequin with one take, which plays its walk `rounds` times.
fn with_take(rounds: usize) -> Result<Document> {
    let mut model = formats::mannequin();
    let walk = model.shared_clip("walk")?;
    let pose = |frame: usize| walk.pose_at(model.skeleton(), frame as f32 / 30.0 % walk.seconds());
    let poses: Vec<_> = (0..30 * rounds).map(pose).collect();
    model.add_clip(Clip::from_poses("take", model.skeleton(), &poses, 30.0, [])).map(|_| model)
}

pub fn exports() -> Result<()> {
    let (folder, options, mut model, mut set) =
        (tempfile::tempdir()?, Export::default(), formats::mannequin(), MoveSet::default());
    let path = |name: &str| folder.path().join(name);
    let bytes = |model: &Document| -> Result<[f64; 2]> {
        formats::save(model, path("saved.glb"))?;
        formats::export(model, &options, path("ready.glb"))?;
        Ok([path("saved.glb").metadata()?.len() as f64, path("ready.glb").metadata()?.len() as f64])
    };
    let bare = bytes(&model)?;
    set.set = "all".into();
    for clip in model.move_set(&set, &Default::default(), &Progress::default())? {
        model.add_clip(clip)?;
    }
    let whole = bytes(&model)?;
    let [baked, thinned] = [0, 1].map(|at| (whole[at] - bare[at]) / 1e3);
    let ratio = format!("{:.2}× the size, {}", thinned / baked, verdict(thinned / baked <= MAX_SIZE));
    row(
        "The mannequin's catalogue, exported",
        &format!("{thinned:.0} kB"),
        &format!("Baked: {baked:.0} kB"),
        &ratio,
        "",
    );

    let save = best(5, || formats::save(&model, path("saved.glb")));
    let takes = [with_take(100)?, with_take(1000)?];
    for name in ["ready.glb", "ready.fbx"] {
        let ours = best(5, || formats::export(&model, &options, path(name)));
        let [short, long] = takes.each_ref().map(|model| best(2, || formats::export(model, &options, path(name))));
        row(
            &format!("Exporting it as {name}"),
            &time(ours),
            &format!("A save: {}", time(save)),
            &format!("{:.1}× the time, {}", ours / save, verdict(ours <= MAX_TIME_OF_SAVE * save)),
            &format!("{:.1}×, {}", long / short, verdict(long <= MAX_GROWTH * short)),
        );
    }
    Ok(())
}
