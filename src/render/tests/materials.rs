//! Each feature of a material, from a glTF file to the frame. Then textures on shapes, lamps, skies and particles.

use super::*;
use serde_json::{Value, json};

const RED: Option<usize> = Some(0);
const GREEN: Option<usize> = Some(1);
const BLUE: Option<usize> = Some(2);
/// The middles of an image's first three quarters, on the card.
const QUARTERS: [Vec3; 3] = [Vec3::new(-0.5, 0.5, 0.0), Vec3::new(0.5, 0.5, 0.0), Vec3::new(-0.5, -0.5, 0.0)];

/// The card from the front, with the sun behind the camera and to its right.
fn scene_of(file: &Maker) -> Scene {
    let card = thing(Geometry::Mesh(Arc::new(file.load().mesh)), [0.0; 3], [1.0; 3], Vec3::ONE);
    Scene { sun: Sun { direction: Vec3::new(-1.0, 0.0, -1.0), color: Vec3::ONE }, ..stage([0.0, 0.0, 3.0], vec![card]) }
}

/// Any image is texture 0.
fn card_with(material: Value, image: Option<&[u8]>, sampler: Value) -> Maker {
    let mut file = Maker::card();
    image.map(|image| file.texture(image, sampler));
    file.material(material);
    file
}

fn matte(mut material: Value) -> Value {
    material["pbrMetallicRoughness"]["metallicFactor"] = 0.into();
    material
}

fn colored() -> Value {
    matte(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
}

fn plain_png(color: [u8; 4]) -> Vec<u8> {
    png(2, 2, |_, _| color)
}

impl Studio {
    fn card(&mut self, material: Value, image: Option<&[u8]>) -> Picture {
        self.shoot(&scene_of(&card_with(material, image, json!({}))))
    }
}

#[test]
fn vertex_colours_run_across_a_face() {
    let Some(mut studio) = studio() else { return };
    let mut file = Maker::card();
    file.attribute("COLOR_0", [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    let picture = studio.shoot(&scene_of(&file));
    assert_eq!([-0.95, 0.0, 0.95].map(|x| hue(picture.at(Vec3::X * x))), [RED, None, BLUE]);
}

#[test]
fn emissive_and_unlit_need_no_light() {
    let Some(mut studio) = studio() else { return };
    // Half of full light is 188 in sRGB.
    let black = json!({"baseColorFactor": [0, 0, 0, 1]});
    let strength = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 2}});
    let mut glowing =
        json!({"pbrMetallicRoughness": black, "emissiveFactor": [0.25, 0.25, 0.25], "extensions": strength});
    assert!((studio.card(glowing.clone(), None).at(Vec3::ZERO) - 188.0).abs().max_element() < 2.0);
    glowing["emissiveTexture"] = json!({"index": 0});
    let picture = studio.card(glowing, Some(&quarters()));
    assert_eq!(QUARTERS.map(|at| hue(picture.at(at))), [RED, GREEN, BLUE]);
    let grey = json!({"baseColorFactor": [0.5, 0.5, 0.5, 1]});
    let unlit = studio.card(json!({"pbrMetallicRoughness": grey, "extensions": {"KHR_materials_unlit": {}}}), None);
    assert!((unlit.at(Vec3::ZERO) - 188.0).abs().max_element() < 2.0);
}

#[test]
fn a_normal_map_lights_a_flat_face_as_a_slope_would_be() {
    let Some(mut studio) = studio() else { return };
    // Tilted by 45°: to the right, and up the image.
    for (texel, toward) in [([218, 128, 218, 255], Vec3::X), ([128, 218, 218, 255], Vec3::Y)] {
        let mut sloped = card_with(matte(json!({})), None, json!({}));
        sloped.attribute("NORMAL", [(toward + Vec3::Z).normalize().to_array(); 4]);
        let mut file = card_with(matte(json!({"normalTexture": {"index": 0}})), Some(&plain_png(texel)), json!({}));
        file.attribute("NORMAL", [[0.0, 0.0, 1.0]; 4]);
        let mut lit_from = |file: &Maker, side: f32| {
            let mut scene = scene_of(file);
            (scene.sun.direction, scene.instances[0].color) = (-toward * side - Vec3::Z, GREY);
            studio.shoot(&scene).brightness(Vec3::ZERO)
        };
        let (bright, dim) = (lit_from(&sloped, 1.0), lit_from(&sloped, -1.0));
        assert!(bright > dim + 40.0);
        assert!((lit_from(&file, 1.0) - bright).abs() < 3.0 && (lit_from(&file, -1.0) - dim).abs() < 3.0);
        file.attribute("TANGENT", [[1.0, 0.0, 0.0, 1.0]; 4]);
        assert!((lit_from(&file, 1.0) - bright).abs() < 3.0);
        file.attribute("TANGENT", [[-1.0, 0.0, 0.0, 1.0]; 4]);
        assert!(lit_from(&file, -1.0) > lit_from(&file, 1.0) + 40.0);
    }
}

#[test]
fn smooth_things_glint_and_metal_tints_its_glint() {
    let Some(mut studio) = studio() else { return };
    let mut glint = |surface: Value, image: Option<&[u8]>| {
        let mut material = json!({"pbrMetallicRoughness": surface});
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.1, 0, 0, 1]);
        let mut scene = scene_of(&card_with(material, image, json!({})));
        scene.sun.direction = Vec3::NEG_Z;
        let picture = studio.shoot(&scene);
        (picture.at(Vec3::ZERO), picture.at(Vec3::new(0.9, -0.9, 0.0)))
    };
    let (middle, corner) = glint(json!({"metallicFactor": 0, "roughnessFactor": 1}), None);
    assert!(middle.distance(corner) < 10.0);
    let (plastic, corner) = glint(json!({"metallicFactor": 0, "roughnessFactor": 0.4}), None);
    assert!(plastic.y > corner.y + 60.0, "{plastic} {corner}");
    let (metal, corner) = glint(json!({"metallicFactor": 1, "roughnessFactor": 0.4}), None);
    assert!(metal.x > corner.x + 60.0 && metal.y < 0.4 * metal.x, "{metal} {corner}");
    // Green is roughness, and blue is metal.
    for (blue, expected) in [(0, plastic), (255, metal)] {
        let mapped = glint(json!({"metallicRoughnessTexture": {"index": 0}}), Some(&plain_png([9, 102, blue, 255])));
        assert!(mapped.0.distance(expected) < 3.0);
    }
    let gloss = json!({"diffuseFactor": [0, 0.5, 0, 1], "specularFactor": [0, 0, 0]});
    let older = studio.card(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": gloss}}), None);
    assert_eq!(hue(older.at(Vec3::ZERO)), GREEN);
}

#[test]
fn occlusion_darkens_the_shade_by_its_own_coordinates() {
    let Some(mut studio) = studio() else { return };
    let mut material = matte(json!({"occlusionTexture": {"index": 0, "texCoord": 1}}));
    material["emissiveTexture"] = json!({"index": 0});
    let mut file = card_with(material, Some(&quarters()), json!({}));
    let mut shade = |u| {
        file.attribute("TEXCOORD_1", [[u, 0.25]; 4]);
        studio
            .shoot(&Scene { sun: Sun { direction: Vec3::Z, color: Vec3::ONE }, ..scene_of(&file) })
            .brightness(Vec3::ZERO)
    };
    assert!(shade(0.25) > 120.0 && shade(0.75) < 10.0);
}

#[test]
fn alpha_is_ignored_or_cuts_or_blends_as_its_mode_says() {
    let Some(mut studio) = studio() else { return };
    let mut light = |mode: &str, cutoff: f32, alpha: u8| {
        let mut material = colored();
        (material["alphaMode"], material["alphaCutoff"]) = (mode.into(), cutoff.into());
        let green = studio.card(material, Some(&plain_png([200, 200, 200, alpha]))).at(Vec3::ZERO).y;
        crate::geometry::mesh::to_linear(green / 255.0)
    };
    let full = light("OPAQUE", 0.5, 255);
    for (mode, cutoff, alpha, share) in [
        ("OPAQUE", 0.5, 0, 1.0),
        ("MASK", 0.1, 51, 1.0),
        ("MASK", 0.3, 51, 0.0),
        ("BLEND", 0.5, 102, 0.4),
        ("BLEND", 0.5, 153, 0.6),
        ("BLEND", 0.5, 255, 1.0),
    ] {
        assert!((light(mode, cutoff, alpha) / full - share).abs() < 0.02, "{mode} {cutoff} {alpha}");
    }
}

#[test]
fn light_falls_through_the_holes_of_a_cutout() {
    let Some(mut studio) = studio() else { return };
    let mut material = colored();
    material["alphaMode"] = "MASK".into();
    let mut scene = scene_of(&card_with(material, Some(&quarters()), json!({})));
    scene.instances[0].pose.translation = Vec3::new(4.0, 0.0, 4.0);
    scene.instances.push(thing(Geometry::Box, [0.0, 0.0, -0.5], [9.0, 9.0, 1.0], GREY));
    let picture = studio.shoot(&scene);
    assert!(picture.brightness(Vec3::new(0.5, -0.5, 0.0)) > picture.brightness(QUARTERS[0]) + 30.0);
}

#[test]
fn samplers_wrap_and_filter_as_they_say() {
    let Some(mut studio) = studio() else { return };
    let red_then_green = png(2, 1, |x, _| if x == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    // The card's right half runs from 1 to 2.
    let mut material = colored();
    let twice = json!({"KHR_texture_transform": {"scale": [2, 1]}});
    material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = twice;
    let mut hues = |sampler, places: [f32; 2]| {
        let picture = studio.shoot(&scene_of(&card_with(material.clone(), Some(&red_then_green), sampler)));
        places.map(|x| hue(picture.at(Vec3::X * x)))
    };
    assert_eq!(hues(json!({}), [0.25, 0.75]), [RED, GREEN]);
    assert_eq!(hues(json!({"wrapS": 33071}), [0.25, 0.75]), [GREEN, GREEN]);
    assert_eq!(hues(json!({"wrapS": 33648}), [0.25, 0.75]), [GREEN, RED]);
    assert_eq!(hues(json!({}), [0.46, 0.54]), [None, None]);
    assert_eq!(hues(json!({"magFilter": 9728}), [0.46, 0.54]), [RED, GREEN]);
}

#[test]
fn a_back_shows_only_if_the_material_has_two_sides_even_in_a_mirror() {
    let Some(mut studio) = studio() else { return };
    for (is_double, eye, mirror) in [false, true].into_iter().flat_map(|it| [(it, 3.0, -1.0), (it, -3.0, 1.0)]) {
        let mut scene = scene_of(&card_with(json!({"doubleSided": is_double}), None, json!({})));
        (scene.camera, scene.instances[0].scale.x) = (Camera::looking_at(Vec3::Z * eye, Vec3::ZERO, Vec3::Y), mirror);
        assert_eq!(studio.shoot(&scene).brightness(Vec3::ZERO) > 100.0, is_double || eye > 0.0);
    }
}

#[test]
fn a_webp_texture_shows() {
    let Some(mut studio) = studio() else { return };
    let mut webp = std::io::Cursor::new(Vec::new());
    image(quarters()).decode().unwrap().write_to(&mut webp, image::ImageFormat::WebP).unwrap();
    let mut file = card_with(colored(), Some(webp.get_ref()), json!({}));
    file.0["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    file.0["extensionsRequired"] = json!(["EXT_texture_webp"]);
    let picture = studio.shoot(&scene_of(&file));
    assert_eq!(QUARTERS.map(|at| hue(picture.at(at))), [RED, GREEN, BLUE]);
}

#[test]
fn a_texture_lies_upright_on_a_shape_once_or_in_tiles() {
    let Some(mut studio) = studio() else { return };
    let texture = Some(image(quarters()));
    for geometry in [Geometry::Box, Geometry::Sphere, Geometry::Cylinder, Geometry::Capsule] {
        let shape = Instance { texture: texture.clone(), ..thing(geometry, [0.0; 3], [2.0; 3], Vec3::ONE) };
        let picture = studio.shoot(&stage([0.0, 0.0, 5.0], vec![shape]));
        assert_eq!(QUARTERS.map(|at| hue(picture.at(at * 0.7 + Vec3::Z))), [RED, GREEN, BLUE]);
    }
    let wall = Instance { texture, texture_size: 2.0, ..thing(Geometry::Box, [0.0; 3], [9.0, 9.0, 0.01], Vec3::ONE) };
    for eye in [6.0_f32, -6.0] {
        let picture = studio.shoot(&stage([0.0, 0.0, eye], vec![wall.clone()]));
        let next_tile = |at: Vec3| (at + Vec3::X * 2.0) * Vec3::new(eye.signum(), 1.0, 1.0);
        assert_eq!(QUARTERS.map(|at| hue(picture.at(next_tile(at)))), [RED, GREEN, BLUE]);
    }
}

#[test]
fn a_lamp_lights_what_faces_it_within_its_range() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 12.0, 0.1], vec![floor()]);
    scene.sun.color = Vec3::ZERO;
    let dark = studio.shoot(&scene);
    let far = (0..40).map(|at| Lamp { position: Vec3::new(0.0, -30.0 - at as f32, 0.0), color: Vec3::Y, range: 1.0 });
    scene.lamps = far.chain([Lamp { position: Vec3::Y, color: Vec3::X * 2.0, range: 4.0 }]).collect();
    let lit = studio.shoot(&scene);
    let gain = |x: f32| lit.at(Vec3::X * x) - dark.at(Vec3::X * x);
    assert!(gain(0.0).x > 60.0 && gain(0.0).y < 5.0 && gain(0.0).x > gain(2.0).x + 20.0 && gain(2.0).x > 10.0);
    assert_eq!(gain(4.2), Vec3::ZERO);
    scene.lamps[40].position = Vec3::NEG_Y;
    assert_eq!(studio.shoot(&scene).at(Vec3::ZERO), dark.at(Vec3::ZERO));
}

#[test]
fn a_panorama_has_its_middle_ahead_and_its_top_above() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 1.0], Vec::new());
    scene.sky.image = Some(image(quarters()));
    let picture = studio.shoot(&scene);
    assert_eq!(QUARTERS.map(|at| hue(picture.at(at * 0.9))), [RED, GREEN, BLUE]);
}

#[test]
fn particles_show_nearest_in_front_with_their_size_and_image() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 4.0], Vec::new());
    let dot = |z: f32, color| Particle {
        position: Vec3::Z * z,
        size: 2.0,
        color,
        opacity: 1.0,
        glow: 0.0,
        angle: 0.0,
        sprite: None,
    };
    scene.particles = vec![dot(0.0, Vec3::X), dot(-1.0, Vec3::Y)];
    let picture = studio.shoot(&scene);
    assert_eq!([0.0, 0.6, 1.05].map(|x| hue(picture.at(Vec3::X * x))), [RED, RED, None]);
    scene.particles[0].glow = 1.0;
    assert!(studio.shoot(&scene).at(Vec3::ZERO).truncate().min_element() > 200.0);
    (scene.particles, scene.sprites) =
        (vec![Particle { sprite: Some(0), ..dot(0.0, Vec3::ONE) }], vec![image(quarters())]);
    let picture = studio.shoot(&scene);
    assert_eq!(QUARTERS.map(|at| hue(picture.at(at))), [RED, GREEN, BLUE]);
}

#[test]
fn a_silhouette_shows_only_where_something_else_hides_it() {
    let Some(mut studio) = studio() else { return };
    let part = |z, size| Instance { silhouette: true, ..thing(Geometry::Box, [0.0, 0.0, z], [size; 3], Vec3::X) };
    let wall = thing(Geometry::Box, [2.0, 0.0, 3.0], [4.0, 9.0, 0.1], Vec3::Y);
    let picture = studio.shoot(&stage([0.0, 0.0, 8.0], vec![part(0.0, 2.0), part(-4.0, 1.0), wall]));
    assert_eq!([-0.15, 2.5].map(|x| hue(picture.at(Vec3::X * x))), [RED, GREEN]);
    assert_eq!(picture.at(Vec3::X * 0.6).max_position(), 2);
}

#[test]
fn damaged_images_never_panic() {
    let pixels = image::DynamicImage::from(image(quarters()).decode().unwrap()).into_rgb8();
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg, image::ImageFormat::WebP] {
        let mut file = std::io::Cursor::new(Vec::new());
        pixels.write_to(&mut file, format).unwrap();
        let copies = crate::geometry::mesh::tests::damaged_copies(file.get_ref(), 100);
        let refused = copies.filter_map(|bytes| Image::new("it".into(), bytes.into()).and_then(|it| it.check()).err());
        assert!(refused.filter(|problem| problem.message.starts_with("it is ")).count() > 10);
    }
}
