//! Making clips: root motion, retargeting and splicing.

use super::*;

/// How far a joint goes along the floor in the chosen clip.
fn travel(screen: &Screen, joint: JointId) -> Vec3 {
    let (skeleton, clip) = (editor(screen).document().skeleton(), editor(screen).clip().unwrap());
    let position = |time| skeleton.model_pose(&clip.pose_at(skeleton, time)).position(joint);
    (position(clip.seconds()) - position(0.0)).with_y(0.0)
}

#[test]
fn a_walk_takes_the_chosen_root_motion_in_the_same_undo_step() {
    let mut screen = screen();
    let joints = editor(&screen).document().skeleton().len();
    click_all(&mut screen, &["Walk", "Root", "Make a clip"]);
    let (root, hips) = (editor(&screen).document().skeleton().base().unwrap(), joint(&screen, "hips"));
    assert!(root != hips && travel(&screen, root).z > 0.8, "a stride is about a metre");
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert!(editor(&screen).document().skeleton().len() == joints && !editor(&screen).can_undo());

    click_all(&mut screen, &["None", "Make a clip"]);
    assert!(travel(&screen, joint(&screen, "hips")).length() < 0.01);
}

#[test]
fn a_strafe_is_baked_in_a_style_and_its_travel_taken_out_later() {
    let mut screen = screen();
    click_all(
        &mut screen,
        &["Walk", "Style choice", "Sneaking", "Direction choice", "Strafe left", "Hips", "Make a clip"],
    );
    let gone = travel(&screen, joint(&screen, "hips"));
    assert!(gone.x > 0.2 && gone.z.abs() < 0.02, "{gone}");
    assert!(editor(&screen).log.script().contains("sneaking"));
    click_all(&mut screen, &["Clip", "None"]);
    assert!(travel(&screen, joint(&screen, "hips")).length() < 0.01);
}

fn ask_to_retarget(screen: &mut Screen, item: &str, path: &std::path::Path) {
    click(screen, "File");
    screen.get_by_label_contains(item).click();
    settle(screen);
    enter(screen, "Path", &path.to_string_lossy());
}

#[test]
fn a_folder_of_clips_is_retargeted_in_one_undo_step_without_its_bad_file() {
    let (mut screen, folder) = (screen(), tempfile::tempdir().unwrap());
    for (clip, name) in [(0, "first.bvh"), (1, "second.bvh")] {
        formats::save_clip(&formats::mannequin(), Some(clip), &folder.path().join(name)).unwrap();
    }
    std::fs::write(folder.path().join("broken.bvh"), "HIERARCHY").unwrap();
    ask_to_retarget(&mut screen, "from a folder", folder.path());
    click(&mut screen, "Retarget");
    assert_eq!(clip_names(&screen)[3..], ["first", "second"]);
    assert!(screen.state().context().model.notes.iter().any(|note| note.contains("broken.bvh")));
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(clip_names(&screen).len(), 3);
}

#[test]
fn a_library_is_retargeted_whole_from_a_named_reference() {
    let (mut screen, folder) = (screen(), tempfile::tempdir().unwrap());
    let path = folder.path().join("library.glb");
    formats::save(&formats::mannequin(), &path).unwrap();
    let last_work = |screen: &Screen| {
        editor(screen).log.lines().iter().rfind(|line| line.starts_with("retarget")).cloned().unwrap()
    };

    ask_to_retarget(&mut screen, "from a file", &path);
    click_all(&mut screen, &["All", "A frame"]);
    screen.get_by_label("Frame at value");
    click(&mut screen, "Another file…");
    enter(&mut screen, "Path", &path.to_string_lossy());
    screen.get_by_label("The source stands as in library.glb.");
    click(&mut screen, "Retarget");
    assert_eq!(clip_names(&screen).len(), 6);
    assert_eq!(last_work(&screen).matches("library.glb").count(), 2);
}

#[test]
fn a_spliced_fall_gets_up_only_if_that_is_asked_for() {
    let head_at_end = |gets_up: bool| {
        let mut screen = screen();
        press(&mut screen, Modifiers::NONE, &[Key::C, Key::C, Key::R]);
        screen.run_steps(120);
        click(&mut screen, if gets_up { "Then get up, and go on from" } else { "Drop keys within" });
        click(&mut screen, "Splice onto its clip");
        let (skeleton, clip) = (editor(&screen).document().skeleton(), editor(&screen).clip().unwrap());
        skeleton.model_pose(&clip.pose_at(skeleton, clip.seconds())).position(joint(&screen, "head")).y
    };
    assert!(head_at_end(true) > 1.3 && head_at_end(false) < 0.8);
}

#[test]
fn a_save_asks_before_it_replaces_what_another_program_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    formats::save(&formats::mannequin(), &path).unwrap();
    let (mut screen, mut other) = (screen(), formats::open(&path).unwrap().document);
    *screen.state_mut() = Workbench::new(formats::open(&path).unwrap(), Some(path.clone()));
    other.clips.remove(0);
    formats::save(&other, &path).unwrap();
    for (answer, clips) in [("Cancel", 2), ("Replace it", 3)] {
        press(&mut screen, Modifiers::COMMAND, &[Key::S]);
        click(&mut screen, answer);
        assert_eq!(formats::open(&path).unwrap().document.clips().len(), clips);
    }
}

#[test]
fn the_list_of_clips_is_as_tall_after_a_search_as_before() {
    let mut model = formats::mannequin();
    (0..12).for_each(|_| _ = model.add_clip((*model.clips[0]).clone()).unwrap());
    let mut screen = screen_of(model);
    click(&mut screen, "Clip choice");
    enter(&mut screen, "Search clips", "wave");
    click_all(&mut screen, &["Clip choice", "idle 3"]);
    assert_eq!(editor(&screen).clip().unwrap().name, "idle 3");
}
