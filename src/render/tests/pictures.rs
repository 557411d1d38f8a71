//! What a frame must show.

use super::*;

#[test]
fn the_sun_casts_a_shadow_near_and_far_and_lit_floor_is_clean() {
    let Some(mut studio) = studio() else { return };
    for scale in [1.0, 10.0] {
        let block = thing(Geometry::Box, [-3.0 * scale, 3.0 * scale, 0.0], [2.0 * scale; 3], GREY);
        let mut scene = stage([0.0, 9.0 * scale, 5.0 * scale], vec![floor(), block]);
        scene.sun.direction = Vec3::new(1.0, -1.0, 0.0);
        let picture = studio.shoot(&scene);
        let lit = (0..40).map(|step| picture.brightness(Vec3::new(3.0 + step as f32 * 0.05, 0.0, 1.0) * scale));
        let (dimmest, brightest) = lit.fold((255f32, 0f32), |(low, high), value| (low.min(value), high.max(value)));
        assert!(brightest - dimmest < 8.0, "acne: {dimmest} to {brightest}");
        assert!(picture.brightness(Vec3::ZERO) < 0.8 * dimmest);
    }
}

#[test]
fn the_night_side_is_playable_and_shows_drop_shadows_along_any_down() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 14.0], vec![thing(Geometry::Sphere, [0.0; 3], [16.0; 3], GREY)]);
    scene.sun.direction = Vec3::Z;
    let (under, beside) = (Vec3::Z * 8.0, Vec3::new(2.0, 0.0, 7.75));
    let bare = studio.shoot(&scene);
    assert!(bare.brightness(under) > 100.0);
    scene.drop_shadows.push(DropShadow { position: Vec3::Z * 11.0, down: Vec3::NEG_Z, radius: 0.8, reach: 10.0 });
    let shadowed = studio.shoot(&scene);
    assert!(shadowed.brightness(under) < 0.75 * bare.brightness(under));
    assert_eq!(shadowed.at(beside), bare.at(beside));
    scene.drop_shadows[0].reach = 2.0;
    assert_eq!(studio.shoot(&scene).at(under), bare.at(under));
}

#[test]
fn textures_show_the_right_way_up_from_both_sides_with_holes_where_cut_out() {
    let Some(mut studio) = studio() else { return };
    let card =
        thing(card(Material { alpha: Alpha::Cutoff(0.5), ..textured(quarters()) }), [0.0; 3], [1.0; 3], Vec3::ONE);
    for eye in [3.0, -3.0] {
        let picture = studio.shoot(&stage([0.0, 0.0, eye], vec![card.clone()]));
        for (channel, [x, y]) in [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5]].into_iter().enumerate() {
            let color = picture.at(Vec3::new(x, y, 0.0));
            assert!(color[channel] > 120.0 && color.element_sum() < 1.5 * color[channel], "{color}");
        }
        assert!(picture.brightness(Vec3::new(0.5, -0.5, 0.0)) < 20.0);
    }
}

#[test]
fn a_fine_texture_averages_in_linear_light_far_away() {
    let Some(mut studio) = studio() else { return };
    let mut brightness = |part| {
        let scene = stage([0.0, 0.0, 9.0], vec![thing(card(part), [0.0; 3], [1.0; 3], Vec3::ONE)]);
        studio.shoot(&scene).brightness(Vec3::ZERO)
    };
    let texture = png(256, 256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let half = brightness(Material { color: [0.5, 0.5, 0.5, 1.0], ..Material::default() });
    assert!((brightness(textured(texture)) - half).abs() < 5.0);
}

#[test]
fn a_mirrored_mesh_is_lit_like_the_original() {
    let Some(mut studio) = studio() else { return };
    let card = card(Material::default());
    let [plain, mirrored] = [1.0, -1.0].map(|x| {
        let scene = stage([0.0, 0.0, 3.0], vec![thing(card.clone(), [0.0; 3], [x, 1.0, 1.0], GREY)]);
        studio.shoot(&scene).brightness(Vec3::ZERO)
    });
    assert!((plain - mirrored).abs() < 2.0);
}

#[test]
fn water_is_see_through_moves_and_tints_the_view_from_inside() {
    let Some(mut studio) = studio() else { return };
    let water = Instance { water: true, ..thing(Geometry::Sphere, [0.0; 3], [10.0; 3], srgb(0.1, 0.5, 1.0)) };
    let mut scene = stage([0.0, 0.0, 12.0], vec![water, thing(Geometry::Box, [0.0; 3], [2.0; 3], Vec3::X)]);
    let picture = studio.shoot(&scene);
    let (block, open) = (picture.at(Vec3::Z), picture.at(Vec3::NEG_Y * 2.5));
    assert!(block.x > open.x + 40.0 && block.z > 80.0 && open.z > open.x + 50.0, "{block} {open}");
    scene.time = 1.0;
    assert!(studio.shoot(&scene).pixels().zip(picture.pixels()).filter(|(a, b)| a.distance(*b) > 10.0).count() > 300);
    scene.camera.position.z = 4.0;
    let inside = studio.shoot(&scene);
    assert!(inside.at(Vec3::Z).x > 120.0 && inside.at(Vec3::Z).z > 60.0);
}

#[test]
fn stars_shine_steadily_as_the_camera_turns() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 1.0], Vec::new());
    assert!(studio.shoot(&scene).pixels().all(|pixel| pixel.max_element() < 20.0));
    (scene.sky.stars, scene.sun.color, scene.camera.fov) = (1.0, Vec3::ZERO, 12.0);
    let first = studio.shoot(&scene);
    let inner = first.image.enumerate_pixels().filter(|(x, y, _)| (8..192).contains(x) && (8..142).contains(y));
    let (x, y, peak) = inner.max_by_key(|(_, _, pixel)| pixel.0[1]).unwrap();
    assert!(peak.0[1] > 100);
    let light = |picture: &Picture| {
        let around = (x - 4..=x + 4).flat_map(|x| (y - 4..=y + 4).map(move |y| (x, y)));
        around.map(|(x, y)| crate::geometry::mesh::to_linear(picture.pixel(x, y).y / 255.0)).sum::<f32>()
    };
    for quarter_pixels in 1..4 {
        scene.camera.rotation = Quat::from_rotation_y((quarter_pixels as f32 * 0.02).to_radians());
        assert!((light(&studio.shoot(&scene)) / light(&first) - 1.0).abs() < 0.15);
    }
}

#[test]
fn edges_are_smooth() {
    let Some(mut studio) = studio() else { return };
    if targets::samples(&studio.gpu, Renderer::OFFSCREEN) == 1 {
        return eprintln!("skipped: the adapter has no multisampling");
    }
    let mut block = thing(Geometry::Box, [0.0; 3], [2.0, 2.0, 0.01], Vec3::ONE);
    block.pose.rotation = Quat::from_rotation_z(0.3);
    let picture = studio.shoot(&stage([0.0, 0.0, 4.0], vec![block]));
    let full = picture.at(Vec3::ZERO).y;
    // The outline is 288 pixels long.
    assert!(picture.pixels().filter(|pixel| (0.3 * full..0.92 * full).contains(&pixel.y)).count() > 150);
}

#[test]
fn the_pattern_turns_with_its_shape() {
    let Some(mut studio) = studio() else { return };
    let tube =
        Mesh::of_shape(&Shape::Tube { points: vec![Vec3::NEG_X * 0.4, Vec3::X * 0.4], radius: 0.2, closed: false });
    use Geometry::{Box, Capsule, Cone, Cylinder, Sphere, Torus};
    for geometry in [Sphere, Box, Cylinder, Cone, Capsule, Torus, Geometry::Mesh(Arc::new(tube))] {
        let (size, axis) = match geometry {
            Torus => ([6.0, 2.0, 6.0], Vec3::Y),
            Geometry::Mesh(_) => ([6.0; 3], Vec3::X),
            _ => ([5.0; 3], Vec3::Y),
        };
        let angle = if matches!(geometry, Box) { std::f32::consts::FRAC_PI_2 } else { 0.3 };
        let mut changed = |pattern| {
            let mut scene =
                stage([0.0, 7.0, 7.0], vec![Instance { pattern, ..thing(geometry.clone(), [0.0; 3], size, GREY) }]);
            let before = studio.shoot(&scene);
            scene.instances[0].pose.rotation = Quat::from_axis_angle(axis, angle);
            studio.shoot(&scene).pixels().zip(before.pixels()).filter(|(a, b)| a.distance(*b) > 15.0).count()
        };
        assert!(changed(1.0) > changed(0.0) + 300, "{size:?} {axis}");
    }
}

#[test]
fn depth_holds_from_five_centimetres_to_five_kilometres() {
    let Some(mut studio) = studio() else { return };
    for distance in [0.05, 5000.0] {
        let sheet =
            |behind: f32, color| thing(card(Material::default()), [0.0, 0.0, -distance * behind], [distance; 3], color);
        let instances = vec![sheet(1.0, Vec3::Y), sheet(1.0001, Vec3::X)];
        let color = studio.shoot(&Scene { instances, ..Scene::default() }).at(Vec3::NEG_Z);
        assert!(color.y > color.x + 60.0, "{color}");
    }
}

#[test]
fn a_glow_reaches_past_its_shape_and_a_hollow_shape_shows_its_inside() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 5.0], vec![thing(Geometry::Sphere, [0.0; 3], [1.0; 3], Vec3::X)]);
    assert!(studio.shoot(&scene).at(Vec3::X * 0.65).x < 20.0);
    scene.instances[0].glow = 1.0;
    assert!(studio.shoot(&scene).at(Vec3::X * 0.65).x > 50.0);
    scene.instances.push(Instance { inside_out: true, ..thing(Geometry::Box, [0.0; 3], [4.0; 3], Vec3::Y) });
    let picture = studio.shoot(&scene);
    assert!(picture.at(Vec3::ZERO).x > 200.0 && picture.at(Vec3::new(1.8, 1.8, -2.0)).y > 120.0);
}

#[test]
fn lines_keep_their_width_and_hide_unless_on_top() {
    let Some(mut studio) = studio() else { return };
    let mut scene = stage([0.0, 0.0, 5.0], vec![thing(Geometry::Box, [0.0; 3], [1.0; 3], Vec3::Z)]);
    let (from, to) = (Vec3::new(-30.0, 0.0, -20.0), Vec3::new(30.0, 0.0, 10.0));
    scene.lines.push(Line { from, to, color: Vec3::X, opacity: 1.0, width: 4.0, on_top: false });
    let picture = studio.shoot(&scene);
    for x in [20, 180] {
        assert_eq!((0..SIZE[1]).filter(|y| picture.pixel(x, *y).x > 180.0).count(), 4);
    }
    assert!(picture.at(Vec3::ZERO).x < 80.0);
    scene.lines[0].on_top = true;
    assert!(studio.shoot(&scene).at(Vec3::ZERO).x > 240.0);
}
