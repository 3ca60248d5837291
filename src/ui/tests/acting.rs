use super::*;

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
fn evolution_is_stopped_and_its_best_is_baked() {
    let mut screen = screen();
    let distance = |screen: &Screen| screen.state().context().view.camera.distance;
    let near = distance(&screen);
    click_all(&mut screen, &["Extras", "Let it learn to walk ", "Start"]);
    wait_for(&mut screen, "BEST SCORE");
    assert!(distance(&screen) > 2.0 * near);
    click_all(&mut screen, &["Stop", "Bake the best"]);
    assert_eq!(clip_names(&screen).last(), Some(&"evolved"));
    assert_eq!(distance(&screen), near);
}
