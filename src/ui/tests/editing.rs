use egui::accesskit::Role;

use super::*;
use crate::keys::Keying;

#[test]
fn keys_alone_select_turn_and_undo() {
    let mut screen = screen();
    press(&mut screen, Modifiers::NONE, &[Key::CloseBracket, Key::PageDown, Key::ArrowRight, Key::ArrowUp, Key::Q]);
    press(&mut screen, Modifiers::SHIFT, &[Key::ArrowUp]);
    assert_eq!(editor(&screen).selected(), editor(&screen).document().skeleton().find("spine").ok());
    assert_eq!(angles(&screen), [5.0, 6.0, -5.0]);
    press(&mut screen, Modifiers::COMMAND, &[Key::Z, Key::Z]);
    assert_eq!(angles(&screen), [5.0, 5.0, 0.0]);
}

#[test]
fn typed_degrees_stop_at_the_limit_that_was_typed() {
    let mut screen = screen();
    click(&mut screen, "leftLowerLeg");
    enter(&mut screen, "Highest vertical", "40");
    enter(&mut screen, "Vertical value", "100");
    assert_eq!(angles(&screen), [0.0, 40.0, 0.0]);
    click(&mut screen, "Reset joint");
    assert_eq!(angles(&screen), [0.0; 3]);
}

#[test]
fn the_search_narrows_the_tree() {
    let mut screen = screen();
    screen.get_by_label("Search joints").focus();
    screen.get_by_label("Search joints").type_text("HAND");
    settle(&mut screen);
    assert!(screen.query_by_label("leftHand").is_some() && screen.query_by_label("spine").is_none());
}

#[test]
fn a_fall_is_baked_from_the_physics_panel() {
    let mut screen = screen();
    click(&mut screen, "Physics");
    click(&mut screen, "Let it fall");
    screen.run_steps(20);
    screen.get_by_label_contains("s into a clip").click();
    settle(&mut screen);
    assert_eq!(editor(&screen).clip().unwrap().name, "fall");
    screen.event(egui::Event::Text("trip".into()));
    press(&mut screen, Modifiers::NONE, &[Key::Enter]);
    assert_eq!(editor(&screen).clip().unwrap().name, "trip");
    assert!(editor(&screen).session().is_none() && editor(&screen).is_unsaved());
}

#[test]
fn a_bad_file_says_why_and_leaves_the_open_model() {
    let (mut screen, folder) = (screen(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("bad.glb"), "").unwrap();
    screen
        .input_mut()
        .dropped_files
        .push(egui::DroppedFile { path: Some(folder.path().join("bad.glb")), ..Default::default() });
    settle(&mut screen);
    screen.get_by_role_and_label(Role::Label, "Opening failed");
    assert!(screen.query_all_by_label_contains("bad.glb: the file is empty").count() > 0);
    assert_eq!(editor(&screen).document().clips().len(), 3);
}

#[test]
fn quitting_with_unsaved_work_asks_and_saves_it() {
    let (mut screen, folder) = (screen(), tempfile::tempdir().unwrap());
    press(&mut screen, Modifiers::NONE, &[Key::K]);
    press(&mut screen, Modifiers::COMMAND, &[Key::Q]);
    assert!(!screen.state().is_closing());
    click(&mut screen, "Save first");
    enter(&mut screen, "Path", &folder.path().join("kept").to_string_lossy());
    assert!(screen.state().is_closing());
    assert_eq!(formats::open(folder.path().join("kept.glb")).unwrap().document.clips().len(), 4);
}

#[test]
fn a_bare_mesh_is_rigged_in_one_click_and_that_is_undone_in_one() {
    let mesh = (*formats::mannequin().parts[0].mesh).clone();
    let mut screen = screen_of(Document::new(Default::default(), vec![crate::skin::Part::new("", mesh)]).unwrap());
    click(&mut screen, "Biped");
    screen.get_by_label("leftUpperArm");
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert!(editor(&screen).document().skeleton().base().is_none());
}

#[test]
fn an_idle_window_asks_for_no_more_frames() {
    let mut screen = screen();
    assert!(screen.try_run().is_ok());
    press(&mut screen, Modifiers::NONE, &[Key::Space]);
    assert!(screen.try_run().is_err());
}

#[test]
fn auto_key_keys_a_turn_and_one_undo_takes_back_both() {
    let mut screen = screen();
    click(&mut screen, "head");
    click(&mut screen, "Animate");
    click(&mut screen, "Auto-key");
    press(&mut screen, Modifiers::NONE, &[Key::E]);
    assert!(editor(&screen).clip().is_some() && !editor(&screen).has_unkeyed_edits());
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert!(editor(&screen).clip().is_none() && !editor(&screen).has_unkeyed_edits());
}

#[test]
fn a_key_is_dragged_in_the_dope_sheet() {
    let mut screen = screen();
    press(&mut screen, Modifiers::NONE, &[Key::K, Key::F4]);
    let sheet = screen.get_by_label("Dope sheet").rect();
    // The sheet shows two seconds, between the names and a margin.
    let (zero, second) = (sheet.min + egui::vec2(209.0, 27.0), (sheet.width() - 217.0) / 2.0);
    drag(&mut screen, zero, egui::Vec2::X * second);
    assert_eq!(editor(&screen).clip().unwrap().key_times(None), [1.0]);
}

#[test]
fn work_from_a_crashed_window_is_recovered_with_its_unkeyed_pose() {
    let (mut crashed, folder) = (screen(), tempfile::tempdir().unwrap());
    crashed.state_mut().keep_work_in(folder.path().into());
    press(&mut crashed, Modifiers::NONE, &[Key::K, Key::OpenBracket, Key::ArrowUp]);
    while !std::fs::read_dir(folder.path()).unwrap().any(|shelf| shelf.unwrap().path().join("notes.json").exists()) {
        std::thread::sleep(std::time::Duration::from_millis(50));
        crashed.step();
    }
    drop(crashed);
    let mut screen = screen();
    while !screen.state().has_dialog() {
        screen.state_mut().keep_work_in(folder.path().into());
    }
    settle(&mut screen);
    click(&mut screen, "Recover");
    press(&mut screen, Modifiers::NONE, &[Key::OpenBracket]);
    assert!(editor(&screen).is_unsaved() && editor(&screen).document().clips().len() == 4);
    assert_eq!(angles(&screen), [0.0, 5.0, 0.0]);
}

#[test]
fn a_scene_from_the_menu_runs_is_cut_and_leaves_the_model_as_it_was() {
    let mut screen = screen();
    ["Extras", "Curtain ", "Cut"].into_iter().for_each(|label| click(&mut screen, label));
    let middle = screen.get_by_label("Viewport").rect().center();
    let [from, to] = [-440.0, 440.0].map(|across| middle + egui::vec2(across, 0.1 * across));
    screen.hover_at(from);
    screen.drag_at(from);
    screen.step();
    for pointer in [from.lerp(to, 0.05), to] {
        screen.hover_at(pointer);
        screen.step();
    }
    screen.drop_at(to);
    settle(&mut screen);
    assert_eq!(editor(&screen).playground().unwrap().web.pieces(), 2);
    click(&mut screen, "Leave");
    assert!(editor(&screen).playground().is_none() && !editor(&screen).is_unsaved());
}

#[test]
fn a_chain_is_made_springy_swings_and_is_baked() {
    let mut screen = screen();
    ["leftUpperArm", "Springs", "Springy, from here outward"].into_iter().for_each(|label| click(&mut screen, label));
    press(&mut screen, Modifiers::NONE, &[Key::C, Key::C, Key::Space]);
    screen.run_steps(20);
    assert_ne!(editor(&screen).poses()[0], editor(&screen).keyed_pose());
    click(&mut screen, "Bake the swing into a clip");
    assert_eq!(editor(&screen).clip().unwrap().name, "walk springy");
    screen.run_steps(20);
    assert_eq!(editor(&screen).poses()[0], editor(&screen).keyed_pose());
}

#[test]
fn the_walk_panel_steers_by_key_and_makes_a_loop() {
    let mut screen = screen();
    click(&mut screen, "Walk");
    screen.key_down(Key::ArrowDown);
    screen.run_steps(150);
    screen.get_by_label("Walking");
    assert!(editor(&screen).walkers().is_some_and(|(_, figures)| figures.walker(0).position().z > 1.0));
    screen.key_up(Key::ArrowDown);
    click(&mut screen, "Make a clip");
    assert!(editor(&screen).clip().unwrap().name == "walk 2" && editor(&screen).walkers().is_none());
}
