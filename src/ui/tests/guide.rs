//! The five steps from a file to an export.

use super::*;
use crate::clip::Clip;

fn gallery(document: Document) -> Screen {
    let mut screen = front_door(document);
    click(&mut screen, "3  Moves");
    wait_for(&mut screen, "Tick death-2");
    screen
}

fn drop_file(screen: &mut Screen, path: &std::path::Path) {
    screen.input_mut().dropped_files.push(egui::DroppedFile { path: Some(path.to_owned()), ..Default::default() });
    settle(screen);
}

fn clip<'a>(screen: &'a Screen, name: &str) -> &'a Clip {
    editor(screen).document().clips().find(|clip| clip.name == name).unwrap()
}

#[test]
fn a_model_greets_with_its_idle_and_a_posing_key_leads_to_the_editor_at_rest() {
    let mut screen = front_door(formats::mannequin());
    assert!(editor(&screen).clock().is_playing && editor(&screen).clip().unwrap().name == "idle");
    press(&mut screen, Modifiers::NONE, &[Key::CloseBracket, Key::CloseBracket, Key::ArrowUp]);
    assert!(editor(&screen).clip().is_none() && angles(&screen) == [0.0, 5.0, 0.0]);
    screen.get_by_label("Search joints");
}

#[test]
fn each_sample_goes_from_its_picture_to_a_figure_that_walks_with_no_question() {
    for (picture, made) in [("An animal", "run"), ("A flier", "fly"), ("A bare mesh", "attack")] {
        let mut screen = front_door(formats::mannequin());
        click_all(&mut screen, &[picture, "3  Moves"]);
        wait_for(&mut screen, " moves, and try it");
        assert!(!screen.state().has_dialog(), "{picture}");
        screen.get_by_label_contains(" moves, and try it").click();
        settle(&mut screen);
        assert!(clip_names(&screen).contains(&made) && editor(&screen).walkers().is_some(), "{picture}");
        let place = |screen: &Screen| editor(screen).walkers().unwrap().1.walker(0).position();
        let before = place(&screen);
        screen.key_down(Key::W);
        screen.run_steps(90);
        assert!(place(&screen).distance(before) > 0.2, "{picture}");
    }
}

#[test]
fn a_set_ticks_what_is_lacking_and_the_ticks_are_added_at_the_chosen_speed_in_one_step() {
    let mut screen = gallery(formats::mannequin());
    assert!(!editor(&screen).is_unsaved(), "looking changes nothing");
    enter(&mut screen, "Speed value", "2");
    click_all(&mut screen, &["Tick jump", "Add 6 moves, and try it"]);
    assert_eq!(clip_names(&screen)[3..], ["run", "hit", "knockdown", "get-up", "death", "attack"]);
    let set = crate::MoveSet { moves: vec!["run".into()], only_missing: true, ..Default::default() };
    let usual = formats::mannequin().move_set(&set, &Default::default(), &Default::default()).unwrap().remove(0);
    let fast = clip(&screen, "run");
    assert!((fast.seconds() / usual.seconds() - 0.5).abs() < 0.05);
    assert!((fast.ground_speed().unwrap() / usual.ground_speed().unwrap() - 2.0).abs() < 0.1);
    assert!(fast.events.iter().all(|event| event.time <= fast.seconds()));
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(clip_names(&screen).len(), 3);
}

#[test]
fn a_search_finds_a_move_by_what_it_does_and_an_own_clip_is_renamed_and_deleted() {
    let mut screen = gallery(formats::mannequin());
    enter(&mut screen, "Search moves", "over shoulder");
    assert!(screen.query_by_label("Tick roll").is_some() && screen.query_by_label("Tick run").is_none());
    enter(&mut screen, "Search moves", "wave");
    screen.get_all_by_label("wave").next().unwrap().click();
    settle(&mut screen);
    enter(&mut screen, "Clip's name", "walk");
    assert_eq!(clip_names(&screen), ["idle", "walk", "wave"]);
    enter(&mut screen, "Clip's name", "hello");
    assert_eq!(clip_names(&screen), ["idle", "walk", "hello"]);
    click(&mut screen, "Delete it");
    assert_eq!(clip_names(&screen), ["idle", "walk"]);
}

#[test]
fn a_dropped_folder_of_clips_joins_the_gallery_under_the_names_of_its_files() {
    let (mut screen, folder) = (gallery(formats::mannequin()), tempfile::tempdir().unwrap());
    for (clip, name) in [(1, "stroll.bvh"), (2, "greet.bvh")] {
        formats::save_clip(&formats::mannequin(), Some(clip), &folder.path().join(name)).unwrap();
    }
    drop_file(&mut screen, folder.path());
    wait_for(&mut screen, "Tick stroll");
    click_all(&mut screen, &["None", "Tick stroll", "Tick greet", "Add 2 moves, and try it"]);
    assert_eq!(clip_names(&screen)[3..], ["greet", "stroll"]);
    assert!((clip(&screen, "greet").seconds() - clip(&screen, "wave").seconds()).abs() < 0.1);
}

#[test]
fn a_dropped_folder_of_one_model_is_opened() {
    let (mut screen, folder) = (front_door(formats::mannequin()), tempfile::tempdir().unwrap());
    formats::save(&formats::Sample::Dog.open(), folder.path().join("source/rex.glb")).unwrap();
    drop_file(&mut screen, folder.path());
    assert!(screen.state().title().starts_with("rex.glb"));
}

#[test]
fn an_export_shows_its_size_first_and_writes_the_engines_format() {
    let (mut screen, folder) = (front_door(formats::mannequin()), tempfile::tempdir().unwrap());
    click_all(&mut screen, &["5  Export", "Unity"]);
    enter(&mut screen, "Longest side value", "3.6");
    screen.get_by_label_contains("3.6 m tall");
    let path = folder.path().join("giant.fbx");
    click(&mut screen, "Export…");
    enter(&mut screen, "Path", &path.to_string_lossy());
    let giant = formats::open(&path).unwrap().document;
    assert!(
        (giant.bounds(giant.skeleton().rest()).size() - 3.6).abs() < 0.01
            && giant.skeleton().find("mixamorig:Hips").is_ok()
    );
    assert!(!editor(&screen).can_undo());
}
