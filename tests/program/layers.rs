use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::imports;

/// Each crate's folder, and its modules. Each module may import only from those before it, in its own crate or the one before.
const CRATES: [(&str, &[&str]); 2] = [
    ("crates/runtime/src", &["error", "math", "skeleton", "ik", "clip", "body", "verlet", "ragdoll", "motion"]),
    (
        "src",
        &[
            "control",
            "progress",
            "platform",
            "mesh",
            "keys",
            "skin",
            "settings",
            "rigging",
            "secondary",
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
        ],
    ),
];
/// Dependencies, and the first layer that may use each.
const DEPENDENCIES: [(&str, &str); 5] =
    [("three_d::", "render"), ("egui::", "ui"), ("eframe::", "app"), ("gltf::", "formats"), ("clap::", "cli")];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|stem| stem == "tests" || stem == "samples") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_module_imports_against_the_layers() {
    CRATES.iter().for_each(|(folder, _)| check_layers(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
}

fn check_layers(root: &Path) {
    let rank = |name: &str| CRATES.iter().flat_map(|own| own.1).position(|layer| *layer == name);
    let mut imports = 0;
    for path in sources(root).into_iter().filter(|path| !path.ends_with("lib.rs") && !path.ends_with("main.rs")) {
        let top = path.strip_prefix(root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = rank(top).unwrap_or_else(|| panic!("{top} is not a layer"));
        let text = std::fs::read_to_string(&path).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for after in line.split("crate::").skip(1) {
                let name = after.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(rank(name).is_some_and(|other| other <= own), "{}: {line}", path.display());
                imports += 1;
            }
            for (name, first) in DEPENDENCIES {
                assert!(!line.contains(name) || rank(first) <= Some(own), "{}: {line}", path.display());
            }
        }
    }
    assert!(imports > 100);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let [runtime, tool] = CRATES.map(|(folder, _)| imports_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    assert!(tool["ui::workbench"].contains("editor::command"), "re-exports are followed");
    let circles: Vec<_> = [runtime, tool].iter().flat_map(imports::circles).map(|circle| circle.join(" > ")).collect();
    assert!(circles.is_empty(), "each imports the next, and the last the first:\n{}", circles.join("\n"));
}

fn imports_in(root: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let module = |path: PathBuf| {
        let stem = path.strip_prefix(root).unwrap().with_extension("");
        let names: Vec<_> =
            stem.iter().map(|name| name.to_str().unwrap()).filter(|name| !["mod", "lib"].contains(name)).collect();
        (names.join("::"), std::fs::read_to_string(&path).unwrap())
    };
    let files = sources(root).into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    let mut graph = imports::graph(files.map(module));
    // A folder's files are parts of its `mod.rs`, and may use the types that it declares for them. The viewer's do not.
    for (name, others) in
        graph.iter_mut().filter(|(name, _)| !["view", "render", "ui"].iter().any(|top| name.starts_with(top)))
    {
        others.retain(|other| !name.starts_with(&format!("{other}::")));
    }
    graph
}

#[test]
fn a_circle_is_found_through_re_exports_aliases_and_inline_paths() {
    let files = |last: &str| {
        let texts = [
            ("", "mod top;"),
            ("top", "mod a; mod b; mod c; pub use a::A; pub(crate) use b::{self as other, B};"),
            ("top::a", "use super::{B as Next}; pub struct A(Next);"),
            ("top::b", "use crate::top::c; pub struct B(c::C);"),
            ("top::c", last),
        ];
        imports::graph(texts.map(|(name, text)| (name.to_owned(), text.to_owned())))
    };
    assert_eq!(imports::circles(&files("pub struct C(Box<super::A>);")), [vec!["top::a", "top::b", "top::c"]].into());
    assert!(imports::circles(&files("// super::A\npub struct C; const TEXT: &str = \"\\\"super::A\";")).is_empty());
}
