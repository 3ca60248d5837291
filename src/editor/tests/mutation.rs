//! Damaged files must be read or refused: no panic, and no hang.
//!
//! For a long run, set `SINEW_FUZZ_SECONDS`, and `SINEW_FUZZ_FILES` to a list of paths as in `PATH`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::editor::{Editor, script};
use crate::formats;
use crate::progress::Progress;

const ROUNDS: u64 = 150;
const WORDS: [&str; 16] = [
    "0",
    "-1",
    "1",
    "3",
    "7",
    "65536",
    "4294967295",
    "1e39",
    "1e-39",
    "3e38",
    "NaN",
    "null",
    "[]",
    "{}",
    "\"\"",
    "-0.5",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let (at, is_glb) = (random.usize(..bytes.len()), bytes.starts_with(b"glTF"));
    let end = (at + random.usize(1..40)).min(bytes.len());
    let is_numeral = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
    // A binary file that changes its length is refused at once, so most of its damage keeps that.
    let keeps_length = is_glb || bytes.starts_with(b"Kaydara") || bytes.contains(&0);
    match random.u8(..10) {
        0 => bytes[at] ^= 1 << random.u8(..8),
        1 => bytes[at] = random.u8(..),
        2 => bytes[at..end.min(at + 4)].fill([0, 0xff, 0x7f][random.usize(..3)]),
        3 if !keeps_length => _ = bytes.drain(at..end),
        4 if !keeps_length => {
            let (piece, to) = (bytes[at..end].to_vec(), random.usize(..bytes.len()));
            bytes.splice(to..to, piece);
        }
        5 if random.u8(..) < 30 => bytes.truncate(at + 1),
        _ => {
            let at = if is_glb {
                at % (20 + usize::from(bytes.get(13).copied().unwrap_or(0)) * 256).min(bytes.len())
            } else {
                at
            };
            let Some(start) = bytes[at..].iter().position(is_numeral).map(|offset| at + offset) else { return };
            let length = bytes[start..].iter().take_while(|byte| is_numeral(byte)).count();
            let word = WORDS[random.usize(..WORDS.len())];
            let word = if keeps_length { format!("{word:length$.length$}") } else { word.to_owned() };
            bytes.splice(start..start + length, word.bytes());
        }
    }
}

/// Whatever opens must also be fit to look at, to pose and to save.
fn exercise(path: &Path) -> crate::Result<()> {
    let folder = path.parent().unwrap();
    if path.extension().is_some_and(|ending| ending == "sinew") {
        let text = formats::file::decode_text(&std::fs::read(path)?);
        return script::run(&text, folder, &Progress::default(), |_, _| ()).map(drop);
    }
    let editor = Editor::new(formats::open(path)?.document);
    let model = editor.document();
    model.problems();
    model.clips().take(2).for_each(|clip| _ = model.bounds(&clip.pose_at(model.skeleton(), 0.3)));
    formats::save(model, folder.join("out.glb"))
}

/// Damages `victim`, one of the files beside `model` or itself, in the way that `seed` chooses.
fn try_seed(model: &Path, victim: &Path, seed: u64) -> bool {
    let (whole, mut random) = (std::fs::read(victim).unwrap(), Rng::with_seed(seed));
    let mut bytes = whole.clone();
    (0..random.usize(1..5)).for_each(|_| {
        if !bytes.is_empty() {
            mutate(&mut bytes, &mut random)
        }
    });
    std::fs::write(victim, &bytes).unwrap();
    let outcome = std::panic::catch_unwind(|| exercise(model));
    if outcome.is_err() {
        let kept = std::env::temp_dir().join(format!("sinew-{seed}-{}", victim.file_name().unwrap().display()));
        std::fs::write(&kept, bytes).unwrap();
        panic!("seed {seed} panics; the damaged file is {}", kept.display());
    }
    std::fs::write(victim, whole).unwrap();
    outcome.is_ok_and(|outcome| outcome.is_ok())
}

#[test]
fn damaged_files_are_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let listed = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let given: Vec<PathBuf> = match std::env::var_os("SINEW_FUZZ_FILES") {
        Some(paths) => std::env::split_paths(&paths).collect(),
        None => {
            std::fs::write(folder.path().join("packed.gltf"), formats::tests::awkward::packed_sample().to_string())
                .unwrap();
            let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples");
            formats::save(&formats::tests::awkward::sleeved_arm(), folder.path().join("sleeve.glb")).unwrap();
            listed(&samples).collect()
        }
    };
    given.iter().for_each(|path| _ = std::fs::copy(path, folder.path().join(path.file_name().unwrap())).unwrap());
    let mut files: Vec<_> = listed(folder.path()).collect();
    files.sort();
    let model_of = |victim: &PathBuf| match victim.extension().and_then(|ending| ending.to_str()) {
        Some("mtl") => victim.with_extension("obj"),
        Some("bin") => {
            files.iter().find(|file| file.extension().is_some_and(|ending| ending == "gltf")).unwrap().clone()
        }
        _ => victim.clone(),
    };
    let seconds = std::env::var("SINEW_FUZZ_SECONDS").ok().map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let (started, mut opened, mut tried) = (Instant::now(), 0, 0);
    for seed in (0..).take_while(|&seed| seconds.map_or(seed < ROUNDS, |seconds| started.elapsed() < seconds)) {
        for victim in &files {
            let before = Instant::now();
            (opened, tried) = (opened + u64::from(try_seed(&model_of(victim), victim, seed)), tried + 1);
            if seconds.is_some() && before.elapsed() > Duration::from_secs(5) {
                println!("seed {seed} of {} took {:?}", victim.display(), before.elapsed());
            }
        }
    }
    println!("{opened} of {tried} damaged files opened");
    assert!(opened > 0 && opened < tried);
}
