use super::*;
use crate::keys::Keying;

#[test]
fn a_key_on_a_dense_clip_goes_on_a_new_layer_in_the_same_undo_step() {
    let mut screen = screen();
    click_all(&mut screen, &["Walk", "Make a clip", "Pause", "Keys", "head"]);
    enter(&mut screen, "Frame", "10");
    let before = editor(&screen).clip().unwrap().clone();
    press(&mut screen, Modifiers::NONE, &[Key::E, Key::K]);
    let clip = editor(&screen).clip().unwrap();
    assert!(clip.tracks == before.tracks && clip.layers[0].keys.key_count() == 1);
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(*editor(&screen).clip().unwrap(), before);
}

#[test]
fn a_wave_is_laid_over_a_walk_in_four_clicks() {
    let mut screen = screen();
    press(&mut screen, Modifiers::NONE, &[Key::C, Key::C]);
    click_all(&mut screen, &["rightShoulder", "Layers", "Lay a clip over it", "wave"]);
    let (clip, skeleton) = (editor(&screen).clip().unwrap(), editor(&screen).document().skeleton());
    let at = |time: f32, name: &str| skeleton.model_pose(&clip.pose_at(skeleton, time)).position(joint(&screen, name));
    assert!(at(1.0, "rightHand").y > 1.4 && at(1.0, "leftHand").y < 1.1);
    assert!(at(1.3, "leftFoot").distance(at(1.6, "leftFoot")) > 0.1, "the walk goes on under it");
}

#[test]
fn a_key_is_dragged_up_in_the_graph() {
    let mut screen = screen();
    click(&mut screen, "head");
    press(&mut screen, Modifiers::NONE, &[Key::E, Key::K, Key::F4]);
    click_all(&mut screen, &["Curves", "Horizontal", "Vertical"]);
    let graph = screen.get_by_label("Graph").rect();
    // One key is in the middle of a graph that is 20° high.
    drag(
        &mut screen,
        egui::pos2(graph.left() + 209.0, graph.center().y + 9.0),
        egui::vec2(0.0, (50.0 - graph.height()) / 4.0),
    );
    assert_eq!(angles(&screen), [0.0, 0.0, 10.0]);
    assert!(!editor(&screen).has_unkeyed_edits());
}

#[test]
fn views_are_on_blenders_keys_and_on_the_axes() {
    let mut screen = screen();
    let looks = |screen: &Screen| screen.state().context().view.camera.orientation() * Vec3::Z;
    let first = looks(&screen);
    press(&mut screen, Modifiers::NONE, &[Key::Num1]);
    let [near, far] = [1.0, -1.0].map(|z| seen(&screen, Vec3::new(0.5, 1.5, z)));
    assert!(looks(&screen).abs_diff_eq(Vec3::Z, 1e-4) && near.distance(far) < 1.0, "{near}, {far}");
    click(&mut screen, "Top view");
    assert!(looks(&screen).abs_diff_eq(Vec3::Y, 1e-3));
    press(&mut screen, Modifiers::NONE, &[Key::Num0]);
    assert_eq!(looks(&screen), first);
}

#[test]
fn the_position_of_the_hips_is_the_poses_after_a_key() {
    let mut screen = screen();
    click(&mut screen, "hips");
    enter(&mut screen, "Position Y", "0.7");
    press(&mut screen, Modifiers::NONE, &[Key::K]);
    enter(&mut screen, "Position Z", "0.2");
    let skeleton = editor(&screen).document().skeleton();
    assert!(
        skeleton
            .model_pose(&editor(&screen).keyed_pose())
            .position(joint(&screen, "hips"))
            .abs_diff_eq(Vec3::new(0.0, 0.7, 0.2), 1e-4)
    );
}

#[test]
fn several_joints_are_selected_and_turned_together() {
    let mut screen = screen();
    click(&mut screen, "head");
    screen.get_by_label("neck").click_modifiers(Modifiers::SHIFT);
    settle(&mut screen);
    press(&mut screen, Modifiers::NONE, &[Key::E]);
    assert_eq!(["head", "neck"].map(|name| editor(&screen).angles(joint(&screen, name)).twist), [5.0; 2]);
}

#[test]
fn a_long_list_of_clips_is_searched() {
    let mut model = formats::mannequin();
    let clip = model.clips().next().unwrap().clone();
    (0..12).for_each(|_| _ = model.add_clip(clip.clone()));
    let mut screen = screen_of(model);
    click(&mut screen, "Clip choice");
    screen.event(egui::Event::Text("WAV".into()));
    settle(&mut screen);
    assert!(screen.query_by_label("walk").is_none());
    press(&mut screen, Modifiers::NONE, &[Key::Enter]);
    assert_eq!(editor(&screen).clip().unwrap().name, "wave");
}
