//! Lists the files of `moves/` for the library to include, so that adding a move needs no Rust.

use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=moves");
    let mut paths = Vec::new();
    for folder in
        std::fs::read_dir(Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("moves"))?
    {
        for file in std::fs::read_dir(folder?.path())? {
            paths.push(file?.path());
        }
    }
    paths.sort();
    let row =
        |path: &std::path::PathBuf| format!("({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default());
    let list = format!("&[{}]", paths.iter().map(row).collect::<String>());
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join("moves.rs"), list)
}
