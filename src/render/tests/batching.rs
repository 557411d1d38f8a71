//! Culling, batching and figures, with no GPU.

use super::*;
use crate::render::batch::{Faces, Style};

fn crowd(count: usize, card: &Geometry) -> Scene {
    let kinds = [Geometry::Box, Geometry::Sphere, card.clone()];
    let place = |index: usize| [(index % 100) as f32 * 0.1, (index / 100) as f32 * 0.1, 0.0];
    stage(
        [0.0, 0.0, 60.0],
        (0..count).map(|index| thing(kinds[index % 3].clone(), place(index), [0.5; 3], GREY)).collect(),
    )
}

#[test]
fn draw_calls_grow_with_meshes_and_not_with_instances() {
    let card = card(Material::default());
    let mut batches = Batches::default();
    // Three models, each for the camera and two shadow maps, and the sky.
    for count in [3, 10_000] {
        let expected = crate::render::batch::Stats { instances: count, visible: count, draw_calls: 10 };
        assert_eq!(batches.prepare(&crowd(count, &card), SIZE), expected);
    }
}

#[test]
fn what_is_out_of_view_is_culled_but_still_casts_a_shadow() {
    let mut batches = Batches::default();
    let mut styles = |position| {
        batches.prepare(&stage([0.0, 0.0, 5.0], vec![thing(Geometry::Box, position, [1.0; 3], GREY)]), SIZE);
        batches.draws.iter().map(|draw| draw.style).collect::<Vec<_>>()
    };
    assert_eq!(styles([0.0, 0.0, 0.0]), [Style::Shadow, Style::Solid]);
    assert_eq!(styles([0.0, 0.0, 9.0]), [Style::Shadow]);
    assert_eq!(styles([0.0, 0.0, -5000.0]), [Style::Solid]);
    assert_eq!(styles([5000.0, 0.0, 0.0]), []);
    assert_eq!(styles([f32::NAN, 0.0, 0.0]), []);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_box_with_a_corner_in_view_is_never_culled(
        screen in [-0.99f32..0.99, -0.99f32..0.99],
        distance in 0.1f32..500.0,
        size in [0.1f32..90.0, 0.1f32..90.0, 0.1f32..90.0],
        turn in [-3f32..3.0, -3f32..3.0, -3f32..3.0],
        fov in 20f32..120.0,
        middle in [-0.8f32..0.8, -0.8f32..0.8],
    ) {
        let camera = Camera { position: size.into(), rotation: Quat::from_scaled_axis(turn.into()), fov };
        let spread = (fov.to_radians() * 0.5).tan();
        let ray = Vec3::new((screen[0] - middle[0]) * spread * 4.0 / 3.0, (screen[1] - middle[1]) * spread, -1.0);
        let centre = camera.position + camera.rotation * ray * distance + Vec3::from(size) * 0.5;
        let instances = vec![thing(Geometry::Box, centre.into(), size, GREY)];
        let scene = Scene { camera, centre: middle.into(), instances, ..Scene::default() };
        assert_eq!(Batches::default().prepare(&scene, SIZE).visible, 1);
    }
}

#[test]
fn see_through_things_are_drawn_from_far_to_near() {
    let glass = |geometry, z| Instance { opacity: 0.5, ..thing(geometry, [0.0, 0.0, z], [1.0; 3], GREY) };
    let water = Instance { water: true, ..glass(Geometry::Box, -9.0) };
    let mut batches = Batches::default();
    batches.prepare(&stage([0.0, 0.0, 5.0], vec![glass(Geometry::Box, 0.0), water, glass(Geometry::Box, -20.0)]), SIZE);
    let fronts = batches.draws.iter().filter(|draw| draw.faces == Faces::Front).map(|draw| draw.style);
    assert_eq!(fronts.collect::<Vec<_>>(), [Style::Clear, Style::WaterTint, Style::Water, Style::Clear]);
}

#[test]
fn the_camera_is_under_water_only_inside_the_shape() {
    let ring = Shape::Torus { radius: 4.0, tube_radius: 1.0 };
    let meshed = (Geometry::Mesh(Arc::new(Mesh::of_shape(&ring))), Vec3::ONE);
    for (geometry, scale) in [Geometry::of_shape(&ring).unwrap(), meshed] {
        let water = Instance { water: true, ..Instance::new(geometry, Pose::IDENTITY, scale, GREY) };
        for (eye, wet) in
            [([4.0, 0.8, 0.0], true), ([0.0, 0.0, 3.2], true), ([2.8, 0.0, 0.0], false), ([4.0, -1.2, 0.0], false)]
        {
            let mut batches = Batches::default();
            batches.prepare(&stage(eye, vec![water.clone()]), SIZE);
            assert_eq!(batches.underwater.is_some(), wet, "{eye:?}");
        }
    }
}

#[test]
fn the_character_stands_on_the_foot_of_its_capsule_and_squashes() {
    let span = |character: Character| {
        let mut parts = Vec::new();
        character.add_to(&mut parts);
        let tall = |part: &Instance| match (&part.geometry, part.pose.rotation.inverse() * Vec3::Y) {
            (Geometry::Capsule, up) => part.scale.x + (part.scale.y - part.scale.x) * up.y.abs(),
            (_, up) => (part.scale * up).length(),
        };
        let heights = |sign: f32| parts.iter().map(move |part| part.pose.translation.y + sign * 0.5 * tall(part));
        (heights(-1.0).fold(f32::MAX, f32::min), heights(1.0).fold(f32::MIN, f32::max))
    };
    for (height, radius) in [(1.8, 0.4), (1.0, 0.5), (6.0, 0.5)] {
        let still = Character::new(Pose::IDENTITY, height, radius, GREY);
        let (sole, top) = span(still);
        assert!((sole / height + 0.5).abs() < 0.01 && (top / height - 0.5).abs() < 0.12, "{sole} to {top}");
        let (squashed_sole, squashed_top) = span(Character { squash: 1.0, ..still });
        assert!(
            (squashed_sole / height + 0.5).abs() < 0.03 && squashed_top < top - 0.2 * height,
            "{squashed_sole} to {squashed_top}"
        );
    }
}
