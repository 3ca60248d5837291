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
fn a_blow_is_aimed_by_a_drag_and_the_variation_that_is_clicked_is_baked() {
    let mut screen = screen();
    click_all(&mut screen, &["React", "Stagger"]);
    let chest = seen(&screen, bone_middle(&screen, "spine"));
    drag(&mut screen, chest, egui::vec2(40.0, 0.0));
    click(&mut screen, "Show five variations");
    wait_for(&mut screen, "Click the one to keep.");
    let hips = seen(&screen, Vec3::Y);
    click_at(&mut screen, hips);
    let (model, clip) = (editor(&screen).document(), editor(&screen).clip().unwrap());
    assert_eq!(clip.name, "stagger");
    let (skeleton, chest) = (model.skeleton(), joint(&screen, "chest"));
    let [start, struck] = [0.0, 0.15].map(|time| skeleton.model_pose(&clip.pose_at(skeleton, time)).position(chest).x);
    assert!(struck > start + 0.01, "from {start} to {struck}");
}

#[test]
fn the_variations_of_a_sideways_blow_stand_apart_in_the_picture_and_the_camera_comes_back() {
    let mut screen = screen();
    click_all(&mut screen, &["React", "Stagger"]);
    let (chest, before) = (seen(&screen, bone_middle(&screen, "spine")), screen.state().context().view.camera);
    drag(&mut screen, chest, egui::vec2(40.0, 0.0));
    click(&mut screen, "Show five variations");
    wait_for(&mut screen, "Click the one to keep.");
    // The blow goes across the picture, so the lanes lie along the line of sight that it was aimed from.
    let lane = (before.orientation() * Vec3::Z).with_y(0.0).normalize() * 0.9 * editor(&screen).rest_bounds().size();
    let hips = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|at| seen(&screen, Vec3::Y + at * lane));
    assert!(hips.iter().all(|&at| screen.get_by_label("Viewport").rect().contains(at)), "{hips:?}");
    assert!(hips.windows(2).all(|pair| (pair[0].x - pair[1].x).abs() > 80.0), "{hips:?}");
    click(&mut screen, "Back to the blow");
    let after = screen.state().context().view.camera;
    assert_eq!((after.distance, after.yaw, after.pitch), (before.distance, before.yaw, before.pitch));
    assert!(after.target.abs_diff_eq(before.target, 1e-4), "{after:?}");
}

#[test]
fn one_button_makes_the_move_set_beside_the_old_clips_and_one_undo_takes_it_away() {
    let mut screen = screen();
    let before = clip_names(&screen).len();
    click_all(&mut screen, &["Moves", "Make the move set"]);
    assert_eq!(
        clip_names(&screen)[before..],
        ["idle 2", "walk 2", "run", "jump", "hit", "knockdown", "get-up", "death", "attack"]
    );
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(clip_names(&screen).len(), before);
}

#[test]
fn evolution_is_stopped_and_its_best_is_baked() {
    let mut screen = screen();
    let distance = |screen: &Screen| screen.state().context().view.camera.distance;
    let near = distance(&screen);
    click_all(&mut screen, &["Evolve", "Start"]);
    wait_for(&mut screen, "BEST SCORE");
    assert!(distance(&screen) > 2.0 * near);
    click_all(&mut screen, &["Stop", "Bake the best"]);
    assert_eq!(clip_names(&screen).last(), Some(&"evolved"));
    assert_eq!(distance(&screen), near);
}
