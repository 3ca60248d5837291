use super::*;

/// Runs frames until a label with this text shows, which a panel's own thread brings about.
fn wait_for(screen: &mut Screen, text: &str) {
    let shows = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        screen.step();
        screen.query_by_label_contains(text).is_some()
    });
    assert!(shows, "\"{text}\" never shows");
}

#[test]
fn a_blow_is_aimed_by_a_drag_and_the_take_that_is_clicked_is_baked() {
    let mut screen = screen();
    click_all(&mut screen, &["React", "Stagger"]);
    let chest = seen(&screen, bone_middle(&screen, "spine"));
    drag(&mut screen, chest, egui::vec2(40.0, 0.0));
    click(&mut screen, "Show five takes");
    wait_for(&mut screen, "Click the one to keep.");
    let hips = seen(&screen, Vec3::Y);
    click_at(&mut screen, hips);
    let (model, clip) = (editor(&screen).document(), editor(&screen).clip().unwrap());
    assert_eq!(clip.name, "stagger");
    assert!(model.bounds(&clip.pose_at(model.skeleton(), clip.seconds())).centre().x > 0.05);
}

#[test]
fn one_button_makes_the_move_set_beside_the_old_clips_and_one_undo_takes_it_away() {
    let mut screen = screen();
    let before = clip_names(&screen).len();
    click_all(&mut screen, &["Moves", "Make the move set"]);
    assert_eq!(
        clip_names(&screen)[before..],
        ["idle 2", "walk 2", "run", "jump", "hit", "knockdown", "get-up", "death"]
    );
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(clip_names(&screen).len(), before);
}

#[test]
fn evolution_is_stopped_and_its_best_is_baked() {
    let mut screen = screen();
    click_all(&mut screen, &["Evolve", "Start"]);
    wait_for(&mut screen, "BEST SCORE");
    click_all(&mut screen, &["Stop", "Bake the best"]);
    assert_eq!(clip_names(&screen).last(), Some(&"evolved"));
}
