//! The overlays' lines lie where the fields' geometry says.

use super::*;
use crate::render::Line;
use crate::view::scene::linear;

fn shown(settings: &str, entities: &str) -> Rig {
    let mut rig = Rig::new(settings, entities);
    rig.view.overlays.is_on = true;
    rig.ticks(2);
    rig
}

fn is_wire(line: &&Line) -> bool {
    line.width < 2.0
}

#[test]
fn a_cage_lies_on_its_fields_edge_and_goes_all_round() {
    type Outside = fn(Vec3) -> f32;
    let rod: Outside = |at| at.distance(Vec3::X * at.x.clamp(-6.0, 6.0)) - 2.0;
    let cases: [(&str, Outside, Vec3); 5] = [
        ("field: (source: Point, range: 7)", |at| at.length() - 7.0, Vec3::splat(7.0)),
        ("field: (source: Segment(from: (-6, 0, 0), to: (6, 0, 0)), range: 2)", rod, Vec3::new(8.0, 2.0, 2.0)),
        (
            "shape: Torus(radius: 8, tube_radius: 1), field: (source: Surface, range: 2)",
            |at| (at.x.hypot(at.z) - 8.0).hypot(at.y) - 3.0,
            Vec3::new(11.0, 3.0, 11.0),
        ),
        ("field: (source: Point, within: Box(size: (4, 4, 4)))", |at| at.abs().max_element() - 2.0, Vec3::splat(2.0)),
        (
            "field: (source: Point, range: 5, within: Box(size: (20, 4, 20)))",
            |at| (at.length() - 5.0).max(at.y.abs() - 2.0),
            Vec3::new(5.0, 2.0, 5.0),
        ),
    ];
    for (keys, outside, half) in cases {
        let rig = shown("", &format!("(position: (30, 0, 0), {keys})"));
        let ends =
            rig.view.scene.lines.iter().filter(is_wire).flat_map(|it| [it.from, it.to]).map(|end| end - Vec3::X * 30.0);
        assert!(ends.clone().all(|end| outside(end).abs() < 0.01), "{keys}");
        assert_near(ends.clone().fold(Vec3::ZERO, Vec3::max), half, 0.1);
        assert_near(ends.fold(Vec3::ZERO, Vec3::min), -half, 0.1);
    }
}

#[test]
fn arrows_have_the_colour_and_direction_of_the_winning_field() {
    let lift = r#"(name: "lift", position: (11, 0, 0),
        field: (source: Direction(0, 1, 0), priority: 1, within: Box(size: (20, 40, 40))))"#;
    let rig = shown("", &format!("{FLOOR} {lift}"));
    let [lift, level] = &rig.view.overlays.legend[..] else { panic!("the legend should have two rows") };
    assert_eq!((&*lift.text, lift.is_active, level.is_active), ("lift: 9.81 m/s², priority 1", false, true));
    let arrows: Vec<_> = rig.view.scene.lines.iter().filter(|line| !is_wire(line)).collect();
    assert!(arrows.iter().any(|line| line.to.x > 1.0) && arrows.iter().any(|line| line.to.x < 1.0));
    for line in arrows {
        let (row, is_rising) = if line.to.x > 1.0 { (lift, true) } else { (level, false) };
        assert_eq!((line.color, line.to.y > line.from.y), (linear(row.color), is_rising));
    }
}

#[test]
fn a_magnets_window_runs_down_after_a_jump() {
    let mut rig = shown("", &FLOOR.replace("character: ()", "character: (), magnet: (window: 0.5)"));
    rig.submit(Entry::Action("jump".into(), true));
    rig.ticks(12);
    assert_eq!(rig.view.overlays.legend.last().unwrap().text, "hero can cling to floor for 0.30 s");
    let line = rig.view.scene.lines.iter().find(|line| line.on_top).unwrap();
    assert_near(line.from, rig.position("hero"), 1e-4);
    assert_near(line.to, Vec3::ZERO, 1e-4);
    rig.ticks(20);
    assert!(rig.view.scene.lines.iter().all(|line| !line.on_top));
}
