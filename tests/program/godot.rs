//! Godot runs an exported ragdoll. `GODOT` names the program.

use std::fs;
use std::process::Command;

use crate::sinew;

#[test]
#[ignore = "needs Godot"]
fn the_script_falls_hangs_and_recovers_and_a_knee_stops_at_its_limit() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    fs::create_dir_all(project.join("any folder")).unwrap();
    fs::write(project.join("project.godot"), include_str!("../godot/project.godot")).unwrap();
    fs::write(project.join("calls.gd"), include_str!("../godot/calls.gd")).unwrap();
    sinew(folder.path(), "animate --root-motion root -o figure.glb");
    sinew(folder.path(), "walk figure.glb --direction turn-left --loop --root-motion root --name turn -o figure.glb");
    sinew(&project.join("any folder"), "convert ../../figure.glb -o figure.tscn");

    let godot = |options: &[&str]| {
        let mut command = Command::new(std::env::var_os("GODOT").unwrap_or("godot".into()));
        let printed = command
            .env("HOME", folder.path())
            .args(["--headless", "--path"])
            .arg(&project)
            .args(options)
            .output()
            .unwrap();
        String::from_utf8_lossy(&[printed.stdout, printed.stderr].concat()).into_owned()
    };
    godot(&["--import"]);
    let text = godot(&["--fixed-fps", "60", "--quit-after", "3000", "--script", "calls.gd"]);
    assert!(text.lines().any(|line| line == "passed") && !text.contains("SCRIPT ERROR"), "{text}");
}
