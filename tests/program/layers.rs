use std::path::{Path, PathBuf};

/// Each may import only from those before it.
const LAYERS: &[&str] = &[
    "error",
    "progress",
    "math",
    "skeleton",
    "mesh",
    "clip",
    "skin",
    "settings",
    "body",
    "ik",
    "rigging",
    "verlet",
    "ragdoll",
    "secondary",
    "control",
    "gait",
    "retarget",
    "bake",
    "document",
    "formats",
    "editor",
    "view",
    "render",
    "ui",
    "app",
    "cli",
    "probe",
];
/// Crates, and the first layer that may use each.
const CRATES: [(&str, &str); 5] =
    [("three_d::", "render"), ("egui::", "ui"), ("eframe::", "app"), ("gltf::", "formats"), ("clap::", "cli")];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|stem| stem == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_module_imports_against_the_layers() {
    let (root, rank) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), |name: &str| LAYERS.iter().position(|l| *l == name));
    let mut imports = 0;
    for path in sources(&root).into_iter().filter(|path| !path.ends_with("lib.rs") && !path.ends_with("main.rs")) {
        let top = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = rank(top).unwrap_or_else(|| panic!("{top} is not a layer"));
        let text = std::fs::read_to_string(&path).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for after in line.split("crate::").skip(1) {
                let name = after.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(rank(name).is_some_and(|other| other <= own), "{}: {line}", path.display());
                imports += 1;
            }
            for (name, first) in CRATES {
                assert!(!line.contains(name) || rank(first) <= Some(own), "{}: {line}", path.display());
            }
        }
    }
    assert!(imports > 100);
}
