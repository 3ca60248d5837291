//! The built program, from outside. It is one test binary, since each one takes long to link.

mod blender;
mod commands;
mod godot;
mod guards;
mod imports;
mod layers;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;

use std::path::Path;
use std::process::{Command, Output};

/// The program, to be run in `folder` with no display, and with its own files kept there too.
fn program(folder: &Path) -> Command {
    // `.ci/cross` names the emulator that runs a program for another processor.
    let mut words = std::env::var("SINEW_RUNNER").into_iter().chain([env!("CARGO_BIN_EXE_sinew").to_owned()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("XDG_DATA_HOME", folder);
    command
}

fn run(folder: &Path, line: &str) -> Output {
    program(folder).args(line.split_whitespace()).output().unwrap()
}

/// Runs a command that must succeed, and returns what it printed.
fn sinew(folder: &Path, line: &str) -> String {
    let output = run(folder, line);
    assert!(output.status.success(), "`{line}`: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
