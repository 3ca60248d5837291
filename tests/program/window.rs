//! The real window, on a display of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use sinew::formats;

use crate::{program, sinew};

/// Looks, 100 ms apart, before giving up on a window that has hung.
const MAX_LOOKS: usize = 600;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

struct Display(String);

impl Display {
    fn run(&self, tool: &str, line: &str) -> Vec<u8> {
        Command::new(tool).args(line.split(' ')).env("DISPLAY", &self.0).output().unwrap().stdout
    }

    fn xdotool(&self, line: &str) -> String {
        String::from_utf8(self.run("xdotool", line)).unwrap().trim().to_owned()
    }

    /// The height in pixels of the mannequin, which is the only skin-coloured thing in the viewport.
    fn figure_height(&self) -> usize {
        let png = self.run("import", "-window root -crop 700x540+250+90 png:-");
        let picture = image::load_from_memory(&png).unwrap().into_rgb8();
        let is_skin = |pixel: &&image::Rgb<u8>| pixel[0] > pixel[2].saturating_add(30) && pixel[2] > 70;
        picture.rows().map(|row| row.filter(is_skin).count()).filter(|&count| count > 5).count()
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let look = |_| {
        std::thread::sleep(Duration::from_millis(100));
        holds()
    };
    assert!((0..MAX_LOOKS).any(look), "never happened: {what}");
}

/// An X server, and its display.
fn new_display() -> (Running, Display) {
    let mut server = Command::new("Xvfb");
    let mut server =
        Running(server.args("-displayfd 1 -screen 0 1280x800x24".split(' ')).stdout(Stdio::piped()).spawn().unwrap());
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, Display(format!(":{number}")))
}

#[test]
#[ignore = "needs Xvfb"]
fn with_no_egl_a_picture_is_drawn_through_a_hidden_window() {
    let (folder, (_server, display)) = (tempfile::tempdir().unwrap(), new_display());
    sinew(folder.path(), "pose -o egl.png");
    let mut command = program(folder.path());
    command.args(["pose", "-o", "window.png"]).env("__EGL_VENDOR_LIBRARY_FILENAMES", "none");
    assert!(!command.output().unwrap().status.success(), "there is neither EGL nor a display");
    assert!(command.env("DISPLAY", &display.0).status().unwrap().success());
    let [a, b] = ["egl.png", "window.png"].map(|name| image::open(folder.path().join(name)).unwrap().into_rgb8());
    assert!(a.iter().zip(b.iter()).all(|(a, b)| a.abs_diff(*b) < 8));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn open_select_turn_fall_return_and_save() {
    let (folder, (_server, display)) = (tempfile::tempdir().unwrap(), new_display());
    sinew(folder.path(), "convert -o figure.glb");
    let _viewer = Running(program(folder.path()).arg("figure.glb").env("DISPLAY", &display.0).spawn().unwrap());

    let find = || display.xdotool("search --onlyvisible --name figure.glb.*Sinew");
    wait_until("the window opens", || !find().is_empty());
    let window = find();
    let title = || display.xdotool(&format!("getwindowname {window}"));
    display.xdotool(&format!("windowfocus --sync {window}"));
    wait_until("the figure is drawn", || display.figure_height() > 400);

    display.xdotool("key --delay 80 bracketright bracketright Up Up Up r");
    wait_until("it falls", || title().contains("ragdoll") && display.figure_height() < 250);
    display.xdotool("key r");
    wait_until("it stands again", || !title().contains("ragdoll") && display.figure_height() > 400);
    std::thread::sleep(Duration::from_millis(500));
    display.xdotool("key k");
    wait_until("the pose is keyed", || title().contains('*'));
    display.xdotool("key ctrl+s");
    wait_until("it is saved", || !title().contains('*'));

    let saved = formats::open(folder.path().join("figure.glb")).unwrap().document;
    let (skeleton, clip) = (saved.skeleton(), saved.clips().last().unwrap());
    let spine = skeleton.angles(&clip.pose_at(skeleton, 0.0), skeleton.find("spine").unwrap());
    assert!((spine.vertical - 15.0).abs() < 0.01, "{spine:?}");
}
