//! Shaders, images and meshes that change or are broken.

use super::*;

#[test]
fn a_bad_shader_is_located_and_the_old_one_stays() {
    let Some(mut studio) = studio() else { return };
    let Studio { gpu, renderer } = &mut *studio;
    let (name, good) = SHADERS.into_iter().find(|(name, _)| *name == "sky.wgsl").unwrap();
    let scene = Scene::default();
    let before = renderer.capture(gpu, &scene, SIZE).unwrap();
    let end = good.lines().count();
    for (text, line) in [
        (format!("\n\nconst A = oops;\n{good}"), 3),
        (format!("{good}\nfn broken() -> f32 {{\n return vec2f(1.0).z;\n}}"), end + 3),
        (format!("{good}fn open() {{\n"), end + 1),
        (good.replace("fn sky_fragment", "fn renamed"), 1),
    ] {
        let error = renderer.set_shaders(gpu, &[(name, &text)]).unwrap_err();
        assert_eq!((error.file.as_str(), error.line), (name, line), "{error}");
    }
    assert!(renderer.capture(gpu, &scene, SIZE).unwrap() == before);

    renderer.set_shaders(gpu, &[(name, &good.replace("finish(color", "finish(vec3f(0.0, 9.0, 0.0)"))]).unwrap();
    let green = renderer.capture(gpu, &scene, SIZE).unwrap();
    renderer.set_shaders(gpu, &SHADERS).unwrap();
    assert!(green.pixels().all(|pixel| pixel.0[1] > 240));
}

#[test]
fn an_unusable_image_warns_once_and_leaves_the_base_colour() {
    let Some(mut studio) = studio() else { return };
    let cut_short = png(64, 64, |x, y| [x as u8, y as u8, 0, 255])[..60].to_vec();
    for (texture, words) in [(cut_short, "damaged"), (png(9000, 1, |_, _| [0; 4]), "larger than")] {
        let card = card(Material { color: [0.0, 1.0, 0.0, 1.0], ..textured(texture) });
        let scene = stage([0.0, 0.0, 3.0], vec![thing(card, [0.0; 3], [1.0; 3], Vec3::ONE)]);
        assert!(studio.shoot(&scene).at(Vec3::ZERO).y > 120.0);
        let warnings = studio.renderer.take_warnings();
        assert!(warnings.len() == 1 && warnings[0].problem.message.contains(words), "{warnings:?}");
        studio.shoot(&scene);
        assert!(studio.renderer.take_warnings().is_empty());
    }
}

#[test]
fn a_replaced_mesh_shows_and_the_old_one_is_let_go() {
    let Some(mut studio) = studio() else { return };
    let mut resident = Vec::new();
    for channel in [0, 1, 2, 0] {
        let color = Vec3::AXES[channel].extend(1.0).into();
        let scene = stage(
            [0.0, 0.0, 3.0],
            vec![thing(card(Material { color, ..Material::default() }), [0.0; 3], [1.0; 3], Vec3::ONE)],
        );
        assert_eq!(studio.shoot(&scene).at(Vec3::ZERO).max_position(), channel);
        resident.push(studio.renderer.meshes.resident());
    }
    assert!(resident.is_sorted_by(|before, after| before >= after), "{resident:?}");
}

#[test]
fn impossible_sizes_and_numbers_are_harmless() {
    let Some(mut studio) = studio() else { return };
    let Studio { gpu, renderer } = &mut *studio;
    for size in [[0, 10], [10, u32::MAX]] {
        assert!(renderer.capture(gpu, &Scene::default(), size).unwrap_err().message.contains("each side"));
    }
    let empty = thing(Geometry::Mesh(Arc::default()), [0.0; 3], [1.0; 3], GREY);
    let odd = [0.0, -1.0, f32::NAN, f32::INFINITY].map(|size| thing(Geometry::Sphere, [0.0; 3], [size; 3], GREY));
    let mut scene = stage([0.0, 0.0, 3.0], odd.into_iter().chain([empty]).collect());
    scene.sun.direction = Vec3::ZERO;
    scene.drop_shadows =
        vec![DropShadow { position: Vec3::Y, down: Vec3::NEG_Y, radius: 1.0, reach: f32::INFINITY }; 40];
    assert!(studio.shoot(&scene).brightness(Vec3::ZERO) > 80.0);
}

#[test]
fn an_adapter_that_fails_gives_way_to_the_next() {
    let Some(studio) = studio() else { return };
    let adapters = pollster::block_on(studio.gpu.instance.enumerate_adapters(wgpu::Backends::all())).len();
    let mut tries = 0;
    let failed = Gpu::first_that_works::<()>(&studio.gpu.instance, |_| {
        tries += 1;
        assert!(tries == 1, "a driver's own failure");
        Err(GpuError::driver("the first", "refuses"))
    });
    assert_eq!((tries, failed.unwrap_err().message.as_str()), (adapters, "the first: refuses"));
}

#[test]
fn a_window_s_blue_first_format_gives_the_same_picture() {
    let Some(mut studio) = studio() else { return };
    let scene = stage([0.0, 0.0, 3.0], vec![thing(Geometry::Box, [0.0; 3], [1.0; 3], Vec3::X)]);
    let mut other = Renderer::new(&studio.gpu, wgpu::TextureFormat::Bgra8UnormSrgb).unwrap();
    let picture = Picture { image: other.capture(&studio.gpu, &scene, SIZE).unwrap(), camera: scene.camera };
    assert!(picture.at(Vec3::ZERO).distance(studio.shoot(&scene).at(Vec3::ZERO)) < 3.0);
}
