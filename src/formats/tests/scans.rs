//! STL, PLY and ZIP.

use std::io::{Cursor, Write};

use glam::{Vec3, Vec4};

use crate::formats::open_bytes;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::new(0.0, 2.5, 0.0)];
const PLY_HEADER: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red\n\
    property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";

fn refusal(bytes: impl Into<Vec<u8>>, name: &str) -> String {
    open_bytes(bytes, name).unwrap_err().to_string()
}

#[test]
fn an_stl_is_the_same_in_binary_whatever_its_title_and_in_text_however_it_was_typed() {
    let floats = [Vec3::Z].iter().chain(&CORNERS).flat_map(Vec3::to_array).flat_map(f32::to_le_bytes);
    let binary: Vec<u8> =
        format!("{:80}", "solid a\n").bytes().chain(1u32.to_le_bytes()).chain(floats).chain([0, 0]).collect();
    let text = "solid\n facet normal 0 0 1\n outer loop\n vertex 0 0 0\n vertex 1 0 0\n vertex 0 2.5e0 0\n endloop\n endfacet\nendsolid\n";
    for bytes in
        [binary.clone(), text.into(), format!("\u{feff}\n{}", text.to_uppercase().replace('\n', "\r\n\r\n")).into()]
    {
        assert_eq!(open_bytes(bytes, "a.STL").unwrap().document.parts[0].mesh.positions, CORNERS);
    }
    assert!(
        refusal(&binary[..100], "a.stl").contains("truncated") && refusal(&text[..60], "a.stl").contains("truncated")
    );
}

#[test]
fn a_ply_keeps_its_vertex_colours_in_text_and_in_binary() {
    let text = format!("ply\nformat ascii 1.0\n{PLY_HEADER}0 0 0 255 0 0\n1 0 0 255 0 0\n0 2.5 0 255 0 0\n3 0 1 2\n");
    let rows =
        CORNERS.iter().flat_map(|corner| corner.to_array().into_iter().flat_map(f32::to_be_bytes).chain([255, 0, 0]));
    let header = format!("ply\nformat binary_big_endian 1.0\n{PLY_HEADER}");
    let binary =
        header.bytes().chain(rows).chain([3]).chain([0, 1, 2].into_iter().flat_map(i32::to_be_bytes)).collect();
    for bytes in [binary, text.replace('\n', " \r\n\r\n").into_bytes()] {
        let mesh = open_bytes(bytes, "a.ply").unwrap().document.parts[0].mesh.clone();
        assert_eq!((&mesh.positions[..], mesh.colors[0]), (&CORNERS[..], Vec4::new(1.0, 0.0, 0.0, 1.0)));
    }
    assert!(refusal(text.replace("0 1 2\n", "0 1 7\n"), "a.ply").contains("face 0"));
    assert!(refusal(text.replace("vertex 3", "vertex 4000000000"), "a.ply").contains("limit"));
    assert!(refusal(text.replace("face 1", "face 0"), "a.ply").contains("no faces"));
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_download_opens_with_the_texture_that_its_site_moved_and_converted() {
    let mut png = Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let obj = b"mtllib Hero.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let artists = zipped(&[
        ("hero/hero.obj", obj),
        ("hero/hero.MTL", b"newmtl skin\nmap_Kd C:\\art\\Skin.tga\n"),
        ("__MACOSX/._big.obj", &[0; 500]),
    ]);
    let download = zipped(&[("source/hero.zip", &artists), ("textures/skin.png", png.get_ref())]);
    let opened = open_bytes(download.clone(), "hero.zip").unwrap();
    assert_eq!(opened.warnings, [""; 0]);
    assert_eq!(&opened.document.parts[0].mesh.material.color_map.as_ref().unwrap().image.bytes, png.get_ref());
    assert!(refusal(zipped(&[("readme.txt", b"hi")]), "a.zip").contains("holds no"));
    assert!(refusal(&download[..download.len() / 2], "a.zip").contains("ZIP"));
}
