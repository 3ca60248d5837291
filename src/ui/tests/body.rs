use super::*;
use crate::body::{BodyPart, BodyPlan};
use crate::view::{Colouring, Options, Scene, Tint, part_colour};

fn plan(screen: &Screen) -> &BodyPlan {
    &editor(screen).ragdoll_bodies().unwrap().plan
}

/// How many corners of faces are drawn in the full colour of `part`.
fn corners_coloured(screen: &Screen, scene: &mut Scene, part: BodyPart) -> usize {
    let (cx, options) = (screen.state().context(), Options { colouring: Colouring::BodyPlan, ..Options::default() });
    let list = scene.draw(cx.editor, &cx.editor.poses(), &cx.view.camera, glam::Vec2::ONE, &options);
    let Tint::Faces(faces) = &list.items[0].tint else { panic!("the figure is not coloured by face") };
    faces.groups.iter().filter(|group| group.1 == part_colour(part)).map(|group| group.0.len()).sum()
}

#[test]
fn a_click_corrects_the_plan_on_both_sides_which_is_saved_and_undone_in_one_step() {
    let (mut screen, mut scene, folder) = (screen(), Scene::default(), tempfile::tempdir().unwrap());
    click(&mut screen, "2  Check");
    screen.get_by_label("Upright, with 2 legs, 2 arms and a head.");
    assert_eq!(corners_coloured(&screen, &mut scene, BodyPart::Wing), 0);
    let arm = seen(&screen, bone_middle(&screen, "leftUpperArm"));
    click_at(&mut screen, arm);
    click(&mut screen, "Wing");
    assert_eq!((plan(&screen).wings.len(), plan(&screen).arms.len()), (2, 0));
    assert!(corners_coloured(&screen, &mut scene, BodyPart::Wing) > 0);

    let path = folder.path().join("winged.glb");
    formats::save(editor(&screen).document(), &path).unwrap();
    assert_eq!(formats::open(&path).unwrap().document.body_plan().unwrap().wings.len(), 2);
    press(&mut screen, Modifiers::COMMAND, &[Key::Z]);
    assert!(plan(&screen).arms.len() == 2 && !editor(&screen).can_undo());
}

#[test]
fn the_facing_is_reversed_and_the_correction_removed() {
    let mut screen = screen();
    click_all(&mut screen, &["2  Check", "Reverse"]);
    assert!(plan(&screen).forward.abs_diff_eq(Vec3::NEG_Z, 1e-3));
    assert_eq!(plan(&screen).legs[0].bones[0], joint(&screen, "rightUpperLeg"), "its left is now the other side");
    click(&mut screen, "Remove");
    assert!(plan(&screen).forward.abs_diff_eq(Vec3::Z, 1e-3));
}

#[test]
fn a_doubt_is_among_the_notes_and_leads_to_the_body_panel() {
    // Nothing shows which way a flat stick figure faces.
    let mut rows = vec![("a", None, [0.0, 1.0, 0.0]), ("b", Some(0), [0.0, 1.4, 0.0]), ("c", Some(1), [0.0, 1.8, 0.0])];
    for x in [0.2, -0.2] {
        let top = rows.len();
        rows.extend([
            ("d", Some(0), [x, 0.95, 0.0]),
            ("e", Some(top), [x, 0.5, 0.0]),
            ("f", Some(top + 1), [x, 0.0, 0.0]),
        ]);
    }
    let mut screen = screen_of(Document::new(crate::samples::skeleton_of(&rows), Vec::new()).unwrap());
    screen.get_by_label_contains(" note").click();
    settle(&mut screen);
    click(&mut screen, "Check");
    screen.get_by_label_contains("turn it under Facing");
    assert!(screen.query_by_label_contains("--forward").is_none());
    click(&mut screen, "Left 45°");
    assert!(screen.query_by_label_contains("turn it under Facing").is_none());
}

#[test]
fn a_doubtful_facing_is_a_question_whose_answer_rigs_the_mesh_again() {
    // A table has four legs, and no front.
    let mut sculpt = crate::rigging::Sculpt::default();
    sculpt.limb(&[(Vec3::new(-0.6, 0.6, 0.0), 0.2), (Vec3::new(0.6, 0.6, 0.0), 0.2)], Vec3::ONE, 0.005);
    for (x, z) in [(0.4, 0.13), (0.4, -0.13), (-0.4, 0.13), (-0.4, -0.13)] {
        sculpt.limb(&[(Vec3::new(x, 0.55, z), 0.06), (Vec3::new(x, 0.0, z), 0.05)], Vec3::ONE, 0.005);
    }
    let table = crate::skin::Part::new("table", sculpt.mesh(0.03).unwrap());
    let mut screen = front_door(Document::new(Default::default(), vec![table]).unwrap());
    click(&mut screen, "Rig it");
    screen.get_by_label("Which way does it face?");
    click(&mut screen, "Picture 4");
    assert!(!screen.state().has_dialog() && plan(&screen).forward.abs_diff_eq(Vec3::NEG_X, 1e-3));
    assert!(editor(&screen).document().skeleton().rest_model().position(plan(&screen).chest()).x < 0.0);
}
