//! The keys of joints.

use super::*;
use std::sync::LazyLock;

record! {
    JointKeys, "a joint", requires [] {
        /// The entity that it holds to. Left out, the world.
        to: Option<EntityName> = None, Kind::Optional(&Kind::Entity), "";
        /// Where it grips the body, in the body's own frame.
        at: Vec3 = Vec3::ZERO, TRIPLE, "m";
        /// What it turns about or slides along, in the body's own frame.
        axis: Vec3 = Vec3::Y, Kind::Direction, "";
        /// How far it goes from how it was placed.
        limits: Option<JointLimits> = None, Kind::Optional(&Kind::Record(JointLimits::schema)), "";
        /// Drives it, or with no speed brakes it.
        motor: Option<Motor> = None, Kind::Optional(&Kind::Record(Motor::schema)), "";
        /// Where its far end is, in the frame of `to`.
        anchor: Vec3 = Vec3::ZERO, TRIPLE, "m";
        /// How long it is with no load. Left out, as long as it was placed.
        length: Option<f32> = None, Kind::Optional(&AMOUNT), "m";
        /// The force for each metre that it is stretched or squashed.
        stiffness: f32 = 100.0, Kind::Number(between(0.001, 1e12)), "N/m";
        /// The force against each metre a second of its motion.
        damping: f32 = 1.0, Kind::Number(between(0.0, 1e12)), "N·s/m";
        /// The force that breaks it. Left out, none does.
        breaks_at: Option<f32> = None, Kind::Optional(&Kind::Number(between(0.001, 1e12))), "N";
        /// Whether the body and `to` still block each other. Left out, only with a rope or a spring.
        collides: Option<bool> = None, Kind::Optional(&Kind::Bool), "";
        /// Red, green and blue from 0 to 1, or `"#rrggbb"`.
        color: Option<Vec3> = None, Kind::Optional(&Kind::Color), "";
        /// Whether it is drawn.
        visible: bool = true, Kind::Bool, "";
    }
}

record! {
    #[derive(Copy)]
    JointLimits, "`limits`", requires [] {
        /// The least: in degrees for a hinge, and in metres for a slider.
        min: f32 = 0.0, NUMBER, "";
        /// The most.
        max: f32 = 0.0, NUMBER, "";
    }
}

record! {
    #[derive(Copy)]
    Motor, "a motor", requires [] {
        /// What it aims for: in °/s for a hinge, and in m/s for a slider.
        speed: f32 = 0.0, Kind::Number(between(-10_000.0, 10_000.0)), "";
        /// The most that it exerts: in N·m for a hinge, and in N for a slider.
        force: f32 = 1000.0, Kind::Number(between(0.0, 1e12)), "";
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointKind {
    Hinge,
    Slider,
    Ball,
    Fixed,
    Rope,
    Spring,
}

/// The keys that every kind takes.
const SHARED: [&str; 4] = ["to", "at", "breaks_at", "collides"];

/// Each kind with its name, an example, its own keys and its meaning.
const KINDS: [(JointKind, &str, &str, &[&str], &str); 6] = [
    (JointKind::Hinge, "Hinge", "Hinge()", &["axis", "limits", "motor"], "Turns about `axis`."),
    (JointKind::Slider, "Slider", "Slider()", &["axis", "limits", "motor"], "Slides along `axis`."),
    (JointKind::Ball, "Ball", "Ball()", &[], "Turns every way about `at`."),
    (JointKind::Fixed, "Fixed", "Fixed()", &[], "Neither turns nor slides."),
    (
        JointKind::Rope,
        "Rope",
        "Rope()",
        &["anchor", "length", "color", "visible"],
        "Keeps `at` within `length` of `anchor`. It pulls, and never pushes.",
    ),
    (
        JointKind::Spring,
        "Spring",
        "Spring()",
        &["anchor", "length", "stiffness", "damping", "color", "visible"],
        "Pulls or pushes `at` toward `length` from `anchor`.",
    ),
];

impl JointKind {
    /// Whether it spans a distance, rather than holding two things together at one point.
    pub fn is_line(self) -> bool {
        matches!(self, Self::Rope | Self::Spring)
    }

    fn takes(self, key: &str) -> bool {
        SHARED.contains(&key) || KINDS[self as usize].3.contains(&key)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub kind: JointKind,
    pub keys: JointKeys,
}

impl Joint {
    pub fn choice() -> &'static Choice {
        static PARTS: LazyLock<[Vec<Property>; 6]> = LazyLock::new(|| {
            KINDS.map(|(kind, ..)| {
                let taken = JointKeys::schema().properties.iter().filter(|key| kind.takes(key.name));
                taken.map(|&Property { name, kind, unit, doc }| Property { name, kind, unit, doc }).collect()
            })
        });
        static VARIANTS: LazyLock<[Variant; 6]> = LazyLock::new(|| {
            KINDS.map(|(kind, name, example, _, doc)| Variant {
                name,
                doc,
                example,
                parts: &PARTS[kind as usize],
                optional: JointKeys::KEYS,
                is_positional: false,
            })
        });
        static CHOICE: LazyLock<Choice> = LazyLock::new(|| Choice { noun: "a joint", variants: &*VARIANTS });
        &CHOICE
    }

    fn problem(&self) -> Option<Problem> {
        let JointLimits { min, max } = self.keys.limits?;
        if min > max {
            return Some(Problem::new("these limits leave it nowhere to be", "make `min` no more than `max`"));
        }
        (self.kind == JointKind::Hinge && max - min >= 360.0).then(|| {
            Problem::new("a hinge's limits must span less than a whole turn", "leave `limits` out, and it turns freely")
        })
    }
}

impl Typed for Joint {
    fn to_value(&self) -> Value {
        let taken = self.keys.to_value().parts().iter().filter(|(key, _)| self.kind.takes(key)).cloned().collect();
        Value::Variant(KINDS[self.kind as usize].1.into(), taken)
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        let is_it = |name: &str| matches!(value, Value::Variant(chosen, _) if chosen == name);
        let Some((kind, ..)) = KINDS.into_iter().find(|(_, name, ..)| is_it(name)) else {
            return Err(Problem::new("this is not a joint", "write it like `Hinge(axis: (0, 1, 0))`"));
        };
        Ok(Self { kind, keys: JointKeys::from_value(value)? })
    }
}

/// A body's joints, sorted by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joints(pub Vec<(Text, Joint)>);

impl Joints {
    pub fn get(&self, name: &str) -> Option<&Joint> {
        self.0.iter().find(|(own, _)| &**own == name).map(|(_, joint)| joint)
    }
}

impl EntityDef {
    /// Why a joint of this entity cannot work, if one cannot.
    pub fn joint_problem(&self) -> Option<Problem> {
        let (first, _) = self.joints.0.first()?;
        if self.body.is_none() {
            let hint = match self.character {
                Some(_) => "a character finds its own way: put the joint on a body, with `to` naming this",
                None => "add `body: ()`, or put the joint on the body that this should hold, with `to` naming this",
            };
            return Some(
                Problem::new("a joint moves a body, and this entity has none", hint).about(format!("joints.{first}")),
            );
        }
        self.joints.0.iter().find_map(|(name, joint)| match &joint.keys.to {
            Some(to) if self.name.as_ref() == Some(&to.0) => {
                let problem = Problem::new(
                    "a joint cannot hold a body to itself",
                    "name another entity, or leave `to` out for the world",
                );
                Some(problem.about(format!("joints.{name}.to")))
            }
            _ => Some(joint.problem()?.about(format!("joints.{name}.limits"))),
        })
    }
}

impl Typed for Joints {
    fn to_value(&self) -> Value {
        Value::Map(self.0.iter().map(|(name, joint)| (name.to_string().into(), joint.to_value())).collect())
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        let given = value.parts().iter().filter(|(_, joint)| *joint != Value::None);
        let typed = given.map(|(name, joint)| Ok((Text::from(&**name), Joint::from_value(joint)?)));
        let mut joints = typed.collect::<Result<Vec<_>, Problem>>()?;
        joints.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self(joints))
    }
}
