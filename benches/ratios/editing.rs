//! How the cost of edits grows with their size, and what checking a save adds to it.

use std::path::PathBuf;

use sinew::{Result, formats, probe};

use crate::measure::{best, memory, race, row, time};

/// A capture of two joints.
fn capture(frames: usize) -> String {
    let joints = "ROOT a { OFFSET 0 1 0 CHANNELS 1 Zrotation JOINT b { OFFSET 1 0 0 CHANNELS 1 Zrotation } }";
    let rows: String = (0..frames).map(|frame| format!("{} {}\n", frame % 50, frame % 70)).collect();
    format!("HIERARCHY {joints} MOTION Frames: {frames} Frame Time: 0.0083333\n{rows}")
}

/// Gives the lines of a script of some size.
type Script<'a> = &'a dyn Fn(usize) -> String;

pub fn edits() -> Result<()> {
    const MAX_GROWTH: f64 = 15.0;
    let folder = tempfile::tempdir()?;
    let keyed = |frame: usize| format!("seek {}\nangles b {},0\nkey\n", frame as f32 / 30.0, frame % 40);
    let cases: [(&str, usize, usize, Script); 6] = [
        ("Reversing {} keys", 40_000, 1, &|_| "scale-keys [ all 0..3600 ] 1700 -1\n".into()),
        ("Keying {} frames, one after another", 2000, 0, &|count| (0..count).map(keyed).collect()),
        ("Recording {} frames", 300, 0, &|count| {
            format!("physics gravity 0\nkey\nrecord on\nwait {}\nrecord off\n", 2 * count)
        }),
        ("Adding {} clips of one name", 1000, 0, &|count| "new-clip take\n".repeat(count)),
        ("Duplicating a clip {} times", 1000, 0, &|count| {
            format!("key\n{}", "choose @0\nduplicate-clip\n".repeat(count))
        }),
        ("200 renames of a clip of {} keys, with undo", 40_000, 1, &|_| "rename-clip a\n".repeat(200) + "undo\n"),
    ];
    for (work, size, has_keys, script) in cases {
        let cost = |size: usize| -> Result<(f64, f64)> {
            std::fs::write(folder.path().join("a.bvh"), capture((size * has_keys).max(1)))?;
            let text = format!("open a.bvh\nchoose @0\n{}", script(size));
            let run = || probe::run_script(&text, folder.path());
            run().map(|()| (best(5, run), memory(run)))
        };
        let (small, large) = (cost(size)?, cost(10 * size)?);
        let [ours, tenfold] =
            [small, large].map(|(seconds, megabytes)| format!("{}, {megabytes:.0} MB", time(seconds)));
        let growth = large.0 / small.0;
        let ratio = format!("{growth:.1}× the time, {}", if growth <= MAX_GROWTH { "met" } else { "missed" });
        row(&work.replace("{}", &size.to_string()), &ours, "ten times as many", &ratio, &tenfold);
    }
    Ok(())
}

pub fn gate(files: &[PathBuf]) -> Result<()> {
    let built_in = [PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("models/mannequin.glb")];
    let folder = tempfile::tempdir()?;
    for path in if files.is_empty() { &built_in[..] } else { files } {
        let (model, saved) = (formats::open(path)?.document, folder.path().join("a.glb"));
        formats::save(&model, &saved)?;
        let [checked, unchecked] = race(|| formats::save(&model, &saved), || probe::save_unchecked(&model, &saved));
        let (check, open) = ((checked - unchecked).max(0.0), best(20, || formats::open(&saved)));
        let ratio = format!("{:.2}×, {}", check / open, if check <= open { "met" } else { "missed" });
        let name = path.file_name().unwrap_or_default().display();
        row(
            &format!("What the check adds to a save of {name}"),
            &time(check),
            &format!("opening it, {}", time(open)),
            &ratio,
            "",
        );
    }
    Ok(())
}
