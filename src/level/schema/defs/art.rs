//! How things look and sound, beyond their shape and colour.

use super::*;

const VOLUME: Kind = Kind::Number(between(0.0, 10.0));
const PITCH: Kind = Kind::Number(between(0.1, 10.0));

record! {
    Model, "a model", requires ["file"] {
        /// A glTF, GLB or OBJ file.
        file: FilePath = "model.glb".into(), Kind::File(FileType::Mesh), "";
        /// Stretches it along each axis.
        scale: Vec3 = Vec3::ONE, TRIPLE, "";
        /// Where the file's origin sits, in the entity's frame.
        position: Vec3 = Vec3::ZERO, TRIPLE, "m";
        /// Turns it in the entity's frame. Left at zero, a character with `clips` is turned about to face forward.
        rotation: Vec3 = Vec3::ZERO, TRIPLE, "°";
        /// Draws only this named node of the file, with its children. The node's origin becomes the file's.
        node: Option<Text> = None, Kind::Optional(&Kind::Text), "";
        /// Named nodes to leave out, with their children.
        hide: Vec<Text> = Vec::new(), TEXTS, "";
        /// A clip to loop.
        animation: Option<Text> = None, Kind::Optional(&Kind::Text), "";
        /// For a character: the clips for `idle`, `run`, `jump`, `fall`, `crouch` and `swim`. One left out borrows the nearest.
        clips: Params = Params::default(), Kind::Map(&Kind::Text), "";
    }
}

record! {
    #[derive(Copy)]
    Light, "a light", requires [] {
        /// The colour of its light.
        color: Vec3 = Vec3::new(1.0, 0.9, 0.75), Kind::Color, "";
        /// How bright it is close by. The sun is 1.
        strength: f32 = 2.0, Kind::Number(between(0.0, 100.0)), "";
        /// Where it has faded to nothing.
        range: f32 = 10.0, POSITIVE, "m";
    }
}

record! {
    SoundLoop, "a sound", requires ["file"] {
        /// An Ogg Vorbis, WAV or MP3 file.
        file: FilePath = "sound.ogg".into(), Kind::File(FileType::Sound), "";
        /// Multiplies its loudness.
        volume: f32 = 1.0, VOLUME, "";
        /// Where it has faded to nothing.
        range: f32 = 30.0, POSITIVE, "m";
        /// Multiplies its speed. At 2 it is an octave higher.
        pitch: f32 = 1.0, PITCH, "";
    }
}

record! {
    Music, "the music", requires ["file"] {
        /// An Ogg Vorbis, WAV or MP3 file. It plays on, unbroken, into any level that names the same one.
        file: FilePath = "music.ogg".into(), Kind::File(FileType::Sound), "";
        /// Multiplies its loudness.
        volume: f32 = 1.0, VOLUME, "";
    }
}

record! {
    Emitter, "an emitter", requires [] {
        /// How many particles it makes in a second. With 0, only `burst` makes any.
        rate: f32 = 20.0, Kind::Number(between(0.0, 100_000.0)), "1/s";
        /// How long each one lasts.
        life: f32 = 1.0, Kind::Number(between(0.01, 60.0)), "s";
        /// How fast each one starts.
        speed: f32 = 2.0, Kind::Number(between(0.0, 1000.0)), "m/s";
        /// How wide each one starts.
        size: f32 = 0.2, Kind::Number(between(0.0, 1000.0)), "m";
        /// How wide each one ends. Left out, it keeps its size.
        end_size: Option<f32> = None, Kind::Optional(&Kind::Number(between(0.0, 1000.0))), "m";
        /// The colour that each one starts with. Left out, it is the entity's `color`, or white.
        color: Option<Vec3> = None, Kind::Optional(&Kind::Color), "";
        /// The colour that each one ends with. Left out, it keeps its colour.
        end_color: Option<Vec3> = None, Kind::Optional(&Kind::Color), "";
        /// How solid each one starts. All fade out as they end.
        opacity: f32 = 1.0, FRACTION, "";
        /// At 1 they add light, like sparks. At 0 they cover what is behind, like smoke.
        glow: f32 = 0.5, FRACTION, "";
        /// A PNG, JPEG or WebP file to show in place of a soft dot.
        image: Option<FilePath> = None, Kind::Optional(&Kind::File(FileType::Image)), "";
        /// The way that they are thrown, in the entity's frame.
        direction: Vec3 = Vec3::Y, Kind::Direction, "";
        /// How far from `direction` they may stray. At 180 they go every way.
        spread: f32 = 180.0, Kind::Number(between(0.0, 180.0)), "°";
        /// They start anywhere within this distance of the entity's position.
        radius: f32 = 0.0, AMOUNT, "m";
        /// Multiplies the gravity and wind that they feel. Below 0 they rise.
        gravity_scale: f32 = 1.0, Kind::Number(between(-100.0, 100.0)), "";
        /// How quickly they slow down.
        drag: f32 = 0.0, Kind::Number(between(0.0, 100.0)), "1/s";
        /// The fastest that an `image` turns, either way.
        spin: f32 = 0.0, Kind::Number(between(0.0, 10_000.0)), "°/s";
        /// How much `life`, `speed` and `size` differ between them. At 1, from none to twice as much.
        variety: f32 = 0.3, FRACTION, "";
    }
}

record! {
    #[derive(Copy)]
    SoundOptions, "the sound options", requires [] {
        /// Multiplies its loudness.
        volume: f32 = 1.0, VOLUME, "";
        /// Multiplies its speed. At 2 it is an octave higher.
        pitch: f32 = 1.0, PITCH, "";
        /// Where an entity's sound has faded to nothing.
        range: f32 = 30.0, POSITIVE, "m";
    }
}

/// `loop` is a word of Rust's own, so `record!` cannot declare this one.
#[derive(Clone, Copy)]
pub struct PlayOptions {
    pub speed: f32,
    pub blend: f32,
    pub loops: bool,
}

impl PlayOptions {
    pub fn schema() -> &'static Schema {
        static SCHEMA: Schema = Schema {
            noun: "the play options",
            properties: &[
                Property {
                    name: "speed",
                    kind: Kind::Number(between(-100.0, 100.0)),
                    unit: "",
                    doc: "1 by default. Below 0 it plays backwards.",
                },
                Property {
                    name: "blend",
                    kind: Kind::Number(between(0.0, 60.0)),
                    unit: "s",
                    doc: "How long it takes to cover the last clip. 0.15 by default.",
                },
                Property {
                    name: "loop",
                    kind: Kind::Bool,
                    unit: "",
                    doc: "With `true` it repeats until the next `animate`.",
                },
            ],
            required: &[],
            defaults: Value::default,
        };
        &SCHEMA
    }

    pub fn from_value(value: &Value) -> Self {
        let number = |key, usual| value.part(key).and_then(Value::number).map_or(usual, |number| number as f32);
        let loops = value.part("loop") == Some(&Value::Bool(true));
        Self { speed: number("speed", 1.0), blend: number("blend", 0.15), loops }
    }
}

/// What a character can be doing, as `model.clips` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gait {
    Idle,
    Run,
    Jump,
    Fall,
    Crouch,
    Swim,
}

impl Gait {
    pub const ALL: [Self; 6] = [Self::Idle, Self::Run, Self::Jump, Self::Fall, Self::Crouch, Self::Swim];

    pub fn name(self) -> &'static str {
        ["idle", "run", "jump", "fall", "crouch", "swim"][self as usize]
    }

    /// Itself, and then those whose clip it borrows, nearest first.
    fn with_lenders(self) -> &'static [Self] {
        match self {
            Self::Idle => &[Self::Idle],
            Self::Run => &[Self::Run, Self::Idle],
            Self::Jump => &[Self::Jump, Self::Fall, Self::Run, Self::Idle],
            Self::Fall => &[Self::Fall, Self::Jump, Self::Run, Self::Idle],
            Self::Crouch => &[Self::Crouch, Self::Idle],
            Self::Swim => &[Self::Swim, Self::Run, Self::Fall, Self::Idle],
        }
    }
}

impl Model {
    /// The clip for a gait, and the gait that it was given for. With nothing nearer, that is `animation` or any other.
    pub fn clip_for(&self, gait: Gait) -> Option<(&Text, Gait)> {
        let given = |gait: &Gait| match self.clips.0.iter().find(|(key, _)| **key == *gait.name()) {
            Some((_, Value::Text(clip))) => Some((clip, *gait)),
            _ => None,
        };
        let looped = || self.animation.as_ref().map(|clip| (clip, Gait::Idle));
        gait.with_lenders().iter().find_map(given).or_else(looped).or_else(|| Gait::ALL.iter().find_map(given))
    }
}
