//! Poses, stretches, particles and voices, as data.

use super::*;
use crate::app::soundscape::{Hearing, Soundscape};
use crate::audio::{Role, Voice};
use crate::media::tests::OGG;
use crate::project::Session;

/// Each of its clips raises it by two metres: `wave` in a second, and the others in half of one.
const PUPPET: &[u8] = include_bytes!("../../../../tests/fixtures/art/puppet.gltf");

fn assets(level: &str, script: &str) -> Arc<Assets> {
    let (level, script) = (format!("Level({level})"), format!("local script = {{}}\n{script}\nreturn script"));
    let files = [("level.ron", level.as_bytes()), ("it.lua", script.as_bytes()), ("a.gltf", PUPPET), ("a.ogg", OGG)];
    Assets::new(Arc::new(BTreeMap::from(files.map(|(path, bytes)| (path.to_owned(), Arc::from(bytes))))))
}

fn start(assets: &Arc<Assets>) -> Result<(Runtime, Vec<Diagnostic>), Vec<Diagnostic>> {
    Runtime::new(Level::load(assets, "level.ron")?, &[])
}

fn stage(level: &str) -> Rig {
    let mut rig = Rig { runtime: start(&assets(level, "")).unwrap().0, view: View::default() };
    rig.show(1.0, [0.0; 2]);
    rig
}

/// How far the first instance's first bone has raised it.
fn lift(rig: &mut Rig, alpha: f32) -> f32 {
    rig.show(alpha, [0.0; 2]);
    let scene = &rig.view.scene;
    scene.instances[0].deform.map_or(0.0, |deform| scene.deforms.texels()[deform.start() as usize + 4][3])
}

#[test]
fn a_pose_follows_the_clock_blends_and_comes_back_with_a_rewind() {
    let mut rig = stage(r#"entities: [(name: "a", model: (file: "a.gltf", animation: "stand"))]"#);
    rig.ticks(45);
    assert!((lift(&mut rig, 1.0) - 1.0).abs() < 1e-4 && (lift(&mut rig, 0.5) - (1.0 - 4.0 / 120.0)).abs() < 1e-4);
    rig.lua("level:find('a'):animate('wave', { blend = 0.4 })");
    rig.ticks(6);
    // A quarter of the way from 1.4 to 0.2.
    let (blending, snapshot) = (lift(&mut rig, 1.0), rig.runtime.snapshot());
    assert!((blending - 1.1).abs() < 1e-4, "{blending}");
    rig.ticks(100);
    rig.runtime.restore(&snapshot);
    assert_eq!(lift(&mut rig, 1.0), blending);
}

#[test]
fn a_character_with_clips_faces_the_way_it_goes_and_keeps_its_feet_down_in_a_crouch() {
    let model = r#"model: (file: "a.gltf", position: (0, -0.9, 0), clips: { "run": "walk" })"#;
    let mut rig = stage(&format!("entities: [{}]", FLOOR.replace("character: ()", &format!("character: (), {model}"))));
    rig.submit(Entry::Action("crouch".into(), true));
    rig.ticks(10);
    let pose = rig.view.scene.instances[1].pose;
    assert_near(pose.translation, Vec3::ZERO, 0.02);
    assert_near(pose.rotation * Vec3::Z, Vec3::NEG_Z, 1e-4);
}

#[test]
fn a_scale_stretches_children_along_their_parent_s_axes() {
    let child = "(shape: Sphere(radius: 1), position: (1, 1, 0), scale: (1, 5, 1))";
    let rig = stage(&format!(
        "entities: [(position: (9, 0, 0), rotation: (0, 0, 90), scale: (2, 3, 1), children: [{child}])]"
    ));
    let (scene, ball) = (&rig.view.scene, &rig.view.scene.instances[0]);
    assert_near(ball.pose.translation, Vec3::new(6.0, 2.0, 0.0), 1e-4);
    assert_near(scene.deforms.stretch_of(ball.deform.unwrap()) * Vec3::ONE, Vec3::new(15.0, 2.0, 1.0), 1e-4);
}

#[test]
fn an_emitter_keeps_rate_times_life_alive_even_just_after_a_seek() {
    let mut rig = stage("entities: [(emitter: (rate: 200, life: 0.5, variety: 0))]");
    assert!(rig.view.scene.particles.is_empty());
    rig.ticks(60);
    assert!(rig.view.scene.particles.len().abs_diff(100) <= 1);
    rig.view = View::default();
    rig.show(1.0, [0.0; 2]);
    assert!(rig.view.scene.particles.len().abs_diff(100) <= 1);
    assert_eq!(rig.runtime.world().count(), 1);
}

#[test]
fn a_burst_outlasts_its_entity_and_falls_towards_the_nearest_planet() {
    let planet = "(position: (-100, 0, 0), field: (source: Point, strength: 8, range: 500))";
    let sparks = r#"(name: "a", emitter: (rate: 0, life: 2, speed: 3, spread: 0, variety: 0))"#;
    let mut rig = stage(&format!("entities: [{planet}, {sparks}]"));
    rig.lua("local a = level:find('a') a:burst(7) a:despawn()");
    rig.ticks(60);
    assert_eq!(rig.view.scene.particles.len(), 7);
    assert_near(rig.view.scene.particles[0].position, Vec3::new(-4.0, 3.0, 0.0), 0.06);
    rig.ticks(61);
    assert!(rig.view.scene.particles.is_empty());
}

#[test]
fn there_is_a_most_to_the_particles() {
    let mut rig = stage(r#"gravity: (0, 0, 0), entities: [(name: "a", emitter: ())]"#);
    rig.lua("level:find('a'):burst(1e9)");
    rig.ticks(1);
    assert_eq!(rig.view.scene.particles.len(), crate::view::particles::MOST_PARTICLES);
}

fn heard(sound: &mut Soundscape, rig: &mut Rig, hearing: Hearing) -> Vec<(Role, f32, f32)> {
    let voices = sound.voices(&rig.runtime, &mut rig.view, DT, hearing);
    voices
        .iter()
        .map(|Voice { role, gain, pan, .. }| (*role, (gain * 100.0).round(), (pan * 10.0).round() + 0.0))
        .collect()
}

#[test]
fn voices_are_heard_from_the_player_at_the_player_s_volume() {
    let hum = r#"(name: "a", position: (-16, 0.9, 0), sound: (file: "a.ogg")), (position: (40, 0, 0), sound: (file: "a.ogg"))"#;
    let (mut rig, mut sound) =
        (stage(&format!(r#"music: (file: "a.ogg"), entities: [{FLOOR} {hum}]"#)), Soundscape::default());
    sound.volume = 0.8;
    rig.lua("level.player:play_sound('a.ogg', { volume = 0.5 })");
    let gains = |voices: Vec<(Role, f32, f32)>| voices.iter().map(|voice| voice.1).collect::<Vec<_>>();
    let all = heard(&mut sound, &mut rig, Hearing::All);
    assert!(
        all[0].0 == Role::Loop && all[0].2 < -7.0 && all[1..] == [(Role::Music, 80.0, 0.0), (Role::Once, 40.0, 0.0)]
    );
    assert_eq!(gains(all), [20.0, 80.0, 40.0]);
    assert_eq!(gains(heard(&mut sound, &mut rig, Hearing::EffectsOnly)), [0.0, 0.0, 40.0]);
    assert_eq!(gains(heard(&mut sound, &mut rig, Hearing::NoLoops)), [0.0, 80.0, 40.0]);
    assert_eq!(heard(&mut sound, &mut rig, Hearing::Nothing), []);
}

#[test]
fn seeks_and_trails_leave_no_cues() {
    let script = "function script:on_tick() self:play_sound('a.ogg') self:burst(1) end";
    let level = r#"entities: [(player: true, character: (), script: "it.lua", emitter: ())]"#;
    let mut session = Session::open(assets(level, script), "level.ron", Vec::new());
    session.keep_history(crate::runtime::HISTORY_BUDGET);
    let cues = |session: &Session| session.runtime.as_ref().unwrap().scripts.take_cues().len();
    for _ in 0..50 {
        session.tick();
    }
    assert_eq!(cues(&session), 100);
    let player = session.runtime.as_ref().unwrap().world().player().unwrap();
    session.seek(7);
    session.trail(player, 20, std::time::Duration::MAX);
    session.seek(23);
    assert_eq!(cues(&session), 0);
    session.tick();
    assert_eq!(cues(&session), 2);
}

#[test]
fn what_a_script_names_is_checked_before_it_runs_and_after_each_save() {
    let level = r#"entities: [(script: "it.lua", model: (file: "a.gltf"))]"#;
    let later =
        |line: &str| assets(level, &format!("function script:on_touch() end function script:later() {line} end"));
    let last_hint = |assets: &Arc<Assets>| start(assets).err().map(|found| found[found.len() - 1].hint.clone());
    assert_eq!(last_hint(&later("self:animate('wvae')")).unwrap(), "did you mean `wave`?");
    assert_eq!(last_hint(&later("self:play_sound('b.ogg')")).unwrap(), "did you mean `a.ogg`?");
    assert_eq!(last_hint(&later("function self.play_sound() end self:play_sound('b.ogg')")), None);

    let broken = || [("a.ogg".to_owned(), Ok(b"half a file"[..].into()))];
    let (named, worked_out) = (later("self:play_sound('a.ogg')"), later("self:play_sound('a.' .. 'ogg')"));
    assert!(start(&named).is_ok() && last_hint(&named.with_changes(broken())).is_some());
    worked_out.sound("a.ogg").unwrap();
    assert!(start(&worked_out.with_changes(broken())).unwrap().1.iter().any(|it| it.message.contains("`a.ogg`")));
}
