//! Godot runs an exported ragdoll. `GODOT` names the program.

use std::fs;
use std::path::Path;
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

    run_script(folder.path(), &project, "calls.gd");
}

#[test]
#[ignore = "needs Godot"]
fn a_person_and_a_dog_are_steered_through_each_state_with_planted_feet_and_their_events_are_heard() {
    for model in ["", concat!(env!("CARGO_MANIFEST_DIR"), "/models/dog.glb")] {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().join("game");
        let opened = if model.is_empty() {
            ""
        } else {
            fs::copy(model, folder.path().join("own.glb")).map(|_| "own.glb").unwrap()
        };
        sinew(folder.path(), format!("animate {opened} --set player -o figure.glb").replace("  ", " ").as_str());
        sinew(folder.path(), "export figure.glb --engine godot --project -o game/figure.tscn");
        assert!(fs::read_to_string(project.join("project.godot")).unwrap().contains("figure.playground.tscn"));
        fs::write(project.join("project.godot"), include_str!("../godot/project.godot")).unwrap();
        fs::write(project.join("character.gd"), include_str!("../godot/character.gd")).unwrap();
        run_script(folder.path(), &project, "character.gd");
    }
}

#[test]
#[ignore = "needs Godot, and builds the extension"]
fn the_extension_fells_a_person_and_a_dog_on_the_level_and_they_get_up() {
    for model in ["mannequin", "dog"] {
        let folder = tempfile::tempdir().unwrap();
        let (root, project) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder.path().join("game"));
        assert!(Command::new(root.join("crates/godot/build")).arg(&project).status().unwrap().success());
        fs::copy(root.join(format!("models/{model}.glb")), folder.path().join("own.glb")).unwrap();
        sinew(folder.path(), "animate own.glb --missing --moves idle -o own.glb");
        sinew(folder.path(), "export own.glb -o game/hero.glb");
        let manual = include_str!("../../docs/godot.md").split("```gdscript\n").nth(1).unwrap();
        fs::write(project.join("manual.gd"), manual.split("```").next().unwrap()).unwrap();
        fs::write(project.join("project.godot"), include_str!("../godot/project.godot")).unwrap();
        fs::write(project.join("live.gd"), include_str!("../godot/live.gd")).unwrap();
        run_script(folder.path(), &project, "live.gd");
    }
}

/// Imports the project, and runs a script that prints "passed".
fn run_script(home: &Path, project: &Path, script: &str) {
    let godot = |options: &[&str]| {
        let mut command = Command::new(std::env::var_os("GODOT").unwrap_or("godot".into()));
        let printed =
            command.env("HOME", home).args(["--headless", "--path"]).arg(project).args(options).output().unwrap();
        String::from_utf8_lossy(&[printed.stdout, printed.stderr].concat()).into_owned()
    };
    godot(&["--import"]);
    let text = godot(&["--fixed-fps", "60", "--quit-after", "20000", "--script", script]);
    assert!(
        text.lines().any(|line| line == "passed") && !text.contains("SCRIPT ERROR") && !text.contains("panic"),
        "{text}"
    );
}
