//! OBJ files as people save them.

use super::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const PAINTED: &str = "mtllib art\\my paint.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0.25\nvn 0 0 1\n\
    usemtl red\nf 1 2 3\nusemtl wood\nf 1/1/1 3/1/1 4/1/1\nv 0 0 2\nf -1 1 2 3\n";
const PAINT: (&str, &[u8]) =
    ("art/my paint.mtl", b"newmtl red\nKd 1 0 0\n  newmtl wood\nmap_Kd -s 1 1 1 maps\\old oak.png");

fn obj(text: &str) -> Outcome {
    read("a.obj", text.as_bytes(), &[])
}

#[test]
fn a_concave_polygon_keeps_its_area_and_facing() {
    let outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::X), (Vec3::X, Vec3::Z), (Vec3::Z, Vec3::new(0.6, 0.8, 0.0))] {
        let points = outline.map(|(x, y)| u * x as f32 + v * y as f32).map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
        let (mesh, _) = obj(&(points.concat() + "f 1 2 3 4 5 6 7 8")).unwrap();
        assert!(areas(&mesh).all(|area| area.dot(u.cross(v)) > 0.0));
        assert!((areas(&mesh).map(Vec3::length).sum::<f32>() - 7.0).abs() < 1e-4);
    }
}

#[test]
fn a_twisted_quad_leaves_no_hole() {
    for twist in [0.3, 0.001] {
        let (mesh, _) = obj(&format!("v 0 0 0\nv 4 2 {twist}\nv 4 -2 0\nv 0 1 {twist}\nf 1 2 3 4")).unwrap();
        assert_eq!(mesh.triangles.len(), 2);
    }
}

#[test]
fn every_way_of_saving_gives_the_same_mesh() {
    let clean = format!("{SQUARE}f 1 2 3 4\n");
    let expected = format!("{:?}", obj(&clean).unwrap());
    let marked = format!("\u{FEFF}{clean}");
    let variants = [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace(' ', "\t").replace('\n', " # note\n  ").into_bytes(),
        format!("{SQUARE}f -4 -3 \\\n -2 -1").into_bytes(),
        format!("f 1 2 3 4\n{SQUARE}").into_bytes(),
        format!("{}f 1 2 3 4", SQUARE.replace('\n', " 1.0\n")).into_bytes(),
        format!("{SQUARE}vn -nan(ind) -1.#IND 0\nvt 0\no a\ng b\ns off\nf 1//1 2//1 3//1 4//1").into_bytes(),
        [b"# caf\xE9\n", clean.as_bytes()].concat(),
    ];
    for bytes in variants {
        assert_eq!(format!("{:?}", read("A.OBJ", &bytes, &[]).unwrap()), expected);
    }
}

#[test]
fn slivers_and_repeats_are_dropped_but_backs_are_kept() {
    let (mesh, _) = obj(&format!("{SQUARE}v 2 0 0\nv 1 0 0\nf 1 2 3\nf 6 3 1\nf 1 1 2\nf 1 2 5\nf 3 2 1")).unwrap();
    assert_eq!(areas(&mesh).collect::<Vec<_>>(), [Vec3::Z * 0.5, Vec3::Z * -0.5]);
    assert_refused(obj(&format!("{SQUARE}f 1 1 2\nl 1 2")), "no triangles");
}

#[test]
fn missing_normals_are_smooth_except_at_creases() {
    let roof =
        |height: f32| obj(&format!("v 0 {height} 0\nv 0 {height} 1\nv 1 0 0\nv -1 0 0\nf 1 2 3\nf 2 1 4")).unwrap().0;
    let gentle = roof(0.1);
    assert_eq!(gentle.positions.len(), 4);
    assert!(gentle.normals[0].abs_diff_eq(Vec3::Y, 1e-5));
    let steep = roof(1.0);
    assert_eq!(steep.positions.len(), 6);
    assert!(steep.normals[0].abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-5));
}

#[test]
fn materials_give_colours_and_textures_and_only_warn_when_missing() {
    let (mesh, warnings) = read("a.obj", PAINTED.as_bytes(), &[PAINT, ("art/maps/old oak.png", b"\x89PNG")]).unwrap();
    assert_eq!(warnings, []);
    assert_eq!(mesh.parts[0].material.color, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(*mesh.parts[1].material.map(Slot::Color).unwrap().image.bytes, *b"\x89PNG");
    assert_eq!(mesh.uvs[mesh.triangles[1][0] as usize], [0.0, 0.75]);
    assert!(read("a.obj", PAINTED.as_bytes(), &[PAINT]).unwrap().1[0].message.contains("old oak.png"));
    assert!(obj(PAINTED).unwrap().1[0].message.contains("my paint.mtl"));
}

fn material(statements: &str) -> (crate::geometry::mesh::Material, Vec<Problem>) {
    let (text, library) = (format!("mtllib a.mtl\n{SQUARE}usemtl a\nf 1 2 3"), format!("newmtl a\n{statements}"));
    let files = [("a.mtl", library.as_bytes()), ("t.png", b"\x89PNG")];
    let (mesh, warnings) = read("a.obj", text.as_bytes(), &files).unwrap();
    (mesh.parts[0].material.clone(), warnings)
}

#[test]
fn every_option_of_a_material_is_read_or_named() {
    // The white of daylight, in CIE XYZ.
    let (white, warnings) = material("Kd xyz 0.9505 1 1.089\nTr 0.25\nKe 0.5\nNs 250\nKa 1 1 1\nNi 1.45\nillum 2");
    assert!(glamx::Vec4::from(white.color).abs_diff_eq(glamx::Vec4::new(1.0, 1.0, 1.0, 0.75), 0.001));
    assert_eq!((white.alpha, white.emissive.z, white.roughness, warnings.len()), (Alpha::Blend, 0.5, 0.5, 0));

    let (mapped, warnings) = material("map_Kd -blendu on -o 0.5 0.25 -s 2 3 -clamp on -imfchan r t.png");
    let map = mapped.map(Slot::Color).unwrap();
    // The top right of the file's square is (1, 1), which goes to (2.5, 3.25) with `v` running up.
    assert_eq!(map.transform.transform_point2(glamx::Vec2::X), glamx::Vec2::new(2.5, 1.0 - 3.25));
    assert_eq!((map.sampler.wrap[0], warnings.len()), (crate::geometry::mesh::Wrap::Clamp, 0));

    for (statement, named) in [("d -halo 0.5", "-halo"), ("disp t.png", "disp"), ("Ks spectral a.rfl", "spectral")] {
        let (red, warnings) = material(&format!("Kd 1 0 0\n{statement}"));
        assert!(red.color[..2] == [1.0, 0.0] && warnings[0].message.contains(named), "{warnings:?}");
    }
    assert!(obj(&format!("{SQUARE}f 1 2 3\nl 1 2")).unwrap().1[0].message.contains("lines"));
}

#[test]
fn vertex_colours_are_srgb_in_either_range() {
    for color in ["1 0.5 0", "255 127.5 0", "1 0.5 0 1"] {
        let (mesh, _) = obj(&(SQUARE.replace('\n', &format!(" {color}\n")) + "f 1 2 3")).unwrap();
        assert_eq!(mesh.details[0].color.map(|part| part / 655), [100, 21, 0, 100]);
    }
    assert!(obj(&format!("v 5 5 5 1 0 0\n{SQUARE}f 1 2 3")).unwrap().1[0].message.contains("only some"));
}

#[test]
fn an_object_or_a_group_can_be_picked() {
    let text = format!("{SQUARE}o house\ng wall\nf 1 2 3\ng door left\nf 1 3 4\no tree\nf 3 2 1");
    let count = |node| {
        let loaded =
            crate::geometry::mesh::read("a.obj", text.as_bytes().into(), &Selection::of_node(node), &mut |_| None);
        loaded.map(|loaded| loaded.mesh.triangles.len()).map_err(|problem| problem.hint.clone())
    };
    assert_eq!([None, Some("house"), Some("door")].map(count), [Ok(3), Ok(2), Ok(1)]);
    assert_eq!(count(Some("tre")), Err("did you mean `tree`?".into()));
}

#[test]
fn errors_name_their_line() {
    for (fifth, words) in [
        ("f 1 2 9", "line 5: a face uses vertex 9, but there are 4"),
        ("f 0 1 2", "line 5: a face uses vertex 0"),
        ("f 1 2 -5", "line 5: a face uses vertex -5"),
        ("f 1 2 x", "line 5: `x`"),
        ("v 1 nan 0", "line 5: `nan`"),
        ("v 1,5 0 0", "line 5: `1,5`"),
        ("v 1 0", "line 5: a vertex needs three"),
    ] {
        assert_refused(obj(&format!("{SQUARE}{fifth}\nf 1 2 -1\n")), words);
    }
}

#[test]
fn damaged_files_never_panic() {
    survives_mutation(PAINTED.as_bytes(), |bytes| read("a.obj", bytes, &[PAINT]));
    let library = "newmtl red\nKd xyz 1 0 0\nNs 9\nd -halo 1\nbump -bm 2 -o 1 2 3 -mm 0 1 a.png\nnewmtl wood\nKe 1";
    for bytes in damaged_copies(library.as_bytes(), 500) {
        assert_sound(&read("a.obj", PAINTED.as_bytes(), &[(PAINT.0, &bytes)]).unwrap().0);
    }
}
