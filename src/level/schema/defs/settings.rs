//! The keys of the level as a whole.

use super::*;

/// The newest level format that this build reads.
pub const FORMAT_VERSION: u32 = 1;
pub const BUILT_IN_ACTIONS: [&str; 3] = ["jump", "crouch", "magnet"];

record! {
    Settings, "a level", requires [] {
        /// The version of the format.
        version: u32 = FORMAT_VERSION, Kind::Whole(between(1.0, 1e6)), "";
        /// Its title.
        name: Text = "".into(), Kind::Text, "";
        /// The gravity wherever no field applies.
        gravity: Vec3 = Vec3::new(0.0, -9.81, 0.0), TRIPLE, "m/s²";
        /// How fields of one priority share a point.
        ties: Ties = Ties::Sum, Kind::Choice(Ties::choice), "";
        /// Steps of the simulation in a second.
        tick_rate: u32 = 60, Kind::Whole(between(10.0, 1000.0)), "Hz";
        /// Starts `math.random`.
        seed: u32 = 0, Kind::Whole(between(0.0, u32::MAX as f64)), "";
        /// The level's own Lua file, or a list of them.
        script: ScriptList = ScriptList::default(), Kind::Several(&Kind::File(FileType::Script)), "";
        /// Values for its scripts.
        params: Params = Params::default(), Kind::Map(&Kind::Any), "";
        /// The level's own actions, and new bindings for the built-in ones: `{ "dash": ["Q", "PadWest"] }`.
        actions: Params = Params::default(), Kind::Map(&TEXTS), "";
        /// How the player is watched.
        camera: CameraSettings = CameraSettings::default(), Kind::Record(CameraSettings::schema), "";
        /// The backdrop and the light.
        sky: Sky = Sky::default(), Kind::Record(Sky::schema), "";
        /// A sound to loop, from everywhere.
        music: Option<Music> = None, Kind::Optional(&Kind::Record(Music::schema)), "";
        /// A TrueType or OpenType file, for all that scripts show.
        font: Option<FilePath> = None, Kind::Optional(&Kind::File(FileType::Font)), "";
        /// Other level files, whose prefabs and entities join this one.
        include: () = (), Kind::List(&Kind::File(FileType::Level)), "";
        /// Named entities to start from, or to spawn.
        prefabs: () = (), Kind::Map(&Kind::Record(EntityDef::schema)), "";
        /// Everything in the level.
        entities: () = (), Kind::List(&Kind::Record(EntityDef::schema)), "";
    }
}

record! {
    CameraSettings, "the camera", requires [] {
        /// How far behind the player it stays.
        distance: f32 = 9.0, Kind::Number(between(0.0, 1000.0)), "m";
        /// How far above the player's centre it aims.
        height: f32 = 1.0, Kind::Number(between(-100.0, 100.0)), "m";
        /// How far it looks down, before the player tilts it.
        pitch: f32 = 22.0, Kind::Number(between(-85.0, 85.0)), "°";
        /// The angle of view, from top to bottom.
        fov: f32 = 60.0, Kind::Number(between(10.0, 140.0)), "°";
        /// About how long it takes to follow a change of gravity.
        ease: f32 = 0.35, Kind::Number(between(0.0, 10.0)), "s";
        /// How much it trembles.
        shake: f32 = 0.0, Kind::Number(between(0.0, 45.0)), "°";
        /// An entity to see from, in place of following the player.
        from: Option<EntityName> = None, Kind::Optional(&Kind::Entity), "";
        /// An entity to keep in view while seeing from another. Left out, it looks along that one's forward.
        look_at: Option<EntityName> = None, Kind::Optional(&Kind::Entity), "";
        /// What the stick is relative to.
        controls: CameraControls = CameraControls::Heading, Kind::Choice(CameraControls::choice), "";
    }
}

record! {
    Sky, "the sky", requires [] {
        /// The colour of empty space.
        color: Vec3 = Vec3::new(0.04, 0.05, 0.16), Kind::Color, "";
        /// The colour of its clouds.
        haze: Vec3 = Vec3::new(0.24, 0.2, 0.5), Kind::Color, "";
        /// How starry it is.
        stars: f32 = 1.0, FRACTION, "";
        /// The direction in which the sun stands.
        sun: Vec3 = Vec3::new(0.45, 0.8, 0.4), Kind::Direction, "";
        /// The colour of sunlight.
        sun_color: Vec3 = Vec3::new(1.0, 0.97, 0.9), Kind::Color, "";
        /// A panorama, twice as wide as it is high, to show in place of the colours, the stars and the sun's disc.
        image: Option<FilePath> = None, Kind::Optional(&Kind::File(FileType::Image)), "";
    }
}

impl Settings {
    /// Every action that input can press.
    pub fn action_names(&self) -> impl Iterator<Item = &str> {
        let own = self.actions.0.iter().map(|(name, _)| &**name).filter(|name| !BUILT_IN_ACTIONS.contains(name));
        BUILT_IN_ACTIONS.into_iter().chain(own)
    }
}
