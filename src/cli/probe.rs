//! `plumb probe`: what gravity is at a point, and why.

use super::{Finish, Settings, Status, terminal};
use crate::geometry::Vec3;
use crate::gravity::Subject;
use crate::level::Text;
use crate::script::Output;
use crate::world::World;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// The level's file
    level: PathBuf,
    /// The point's x, in metres
    #[arg(value_parser = coordinate)]
    x: f32,
    /// Its y
    #[arg(value_parser = coordinate)]
    y: f32,
    /// Its z
    #[arg(value_parser = coordinate)]
    z: f32,
    /// Ask for something with this tag, which a field's `affects` may name
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<Text>,
    /// Run this many ticks first, for fields that move or cycle
    #[arg(long, value_name = "N", default_value_t = 0)]
    ticks: u64,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

fn coordinate(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|number: &f32| number.abs() <= 1e6)
        .ok_or_else(|| "write a number of metres within a million, such as -2.5".into())
}

fn show(vector: Vec3) -> String {
    let [x, y, z] = vector.to_array().map(|part| (part * 1000.0).round() / 1000.0 + 0.0);
    format!("({x}, {y}, {z})")
}

pub fn run(arguments: &Arguments) -> Finish {
    let mut runtime = super::start(&super::LevelChoice::at(&arguments.level), &arguments.settings)?;
    for _ in 0..arguments.ticks {
        runtime.tick();
    }
    let (world, point) = (runtime.world(), Vec3::new(arguments.x, arguments.y, arguments.z));
    let mut subject = Subject { tags: &arguments.tags, ..Subject::default() };
    let ((pull, verdicts), field_error) = runtime.scripts.try_with_fields(|scripted| {
        (world.fields.sample(point, &mut subject, scripted, None), world.fields.explain(point, &subject, scripted))
    });
    if arguments.json {
        let field = |it: &crate::gravity::Verdict| json!({ "name": world.label(it.id), "priority": it.priority, "counts": it.counts, "pull": it.pull.map(World::typed_triple), "reason": it.reason });
        let fields: Vec<_> = verdicts.iter().map(field).collect();
        let [gravity, wind] = [pull.total(), pull.wind].map(World::typed_triple);
        terminal::json(
            &json!({ "gravity": gravity, "wind": wind, "winner": pull.winner.map(|id| world.label(id)), "fields": fields }),
        );
    } else {
        terminal::line(&format!(
            "gravity at {} is {}, {:.3} m/s²",
            show(point),
            show(pull.total()),
            pull.total().length()
        ));
        for verdict in &verdicts {
            let pulls = verdict.pull.map_or(String::new(), |pull| format!(", pulls {}", show(pull)));
            let rest =
                format!(" {}, priority {}{pulls}: {}", world.describe(verdict.id), verdict.priority, verdict.reason);
            terminal::verdict(if verdict.counts { "  +" } else { "  -" }, verdict.counts, &rest);
        }
        if pull.winner.is_none() {
            terminal::verdict(
                "  +",
                true,
                &format!(" the level's own gravity, {}: no field settles it here", show(world.settings.gravity)),
            );
        }
    }
    let errors = runtime
        .take_output()
        .into_iter()
        .filter_map(|output| if let Output::Error(error) = output { Some(error) } else { None })
        .chain(field_error);
    Ok(if errors.inspect(terminal::diagnostic).count() > 0 { Status::Failed } else { Status::Fine })
}
