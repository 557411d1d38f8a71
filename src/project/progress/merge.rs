//! Joins what a game has changed in its data with what something else has changed in the file meanwhile.

use crate::script::Data;
use std::collections::BTreeMap;

/// Both sides began from `base`, and `Nil` stands for a key that is not there. Where they disagree over one value,
/// a number that both moved the same way goes the further, as a count or a record would, and otherwise the file wins.
pub fn merge(base: &Data, game: &Data, file: &Data) -> Data {
    match (base, game, file) {
        _ if game == base || game == file => file.clone(),
        _ if file == base => game.clone(),
        (_, Data::Table(game), Data::Table(file)) => {
            let old = if let Data::Table(old) = base { Some(&old[..]) } else { None };
            Data::Table(appended(old, game, file).unwrap_or_else(|| by_key(old.unwrap_or_default(), game, file)))
        }
        (Data::Number(old), Data::Number(ours), Data::Number(theirs)) if (ours - old) / (theirs - old) > 1.0 => {
            game.clone()
        }
        _ => file.clone(),
    }
}

type Entries = [(Data, Data)];

/// A list that both sides have only added to keeps what each added.
fn appended(base: Option<&Entries>, game: &Entries, file: &Entries) -> Option<Vec<(Data, Data)>> {
    let old = base.unwrap_or_default();
    let has_grown = |list: &Entries| Data::is_list(list) && list.starts_with(old);
    // Two new lists of numbers are more likely one record filled in twice, such as a score for each level.
    let is_record = base.is_none() && game.iter().any(|(_, item)| !matches!(item, Data::Text(_)));
    if !has_grown(game) || !has_grown(file) || is_record {
        return None;
    }
    let is_new = |item: &&Data| file[old.len()..].iter().all(|(_, theirs)| theirs != *item);
    let items = file.iter().map(|(_, item)| item).chain(game[old.len()..].iter().map(|(_, item)| item).filter(is_new));
    Some((1..).zip(items).map(|(place, item)| (Data::Number(place.into()), item.clone())).collect())
}

fn by_key(base: &Entries, game: &Entries, file: &Entries) -> Vec<(Data, Data)> {
    let mut rows = BTreeMap::new();
    for (side, entries) in [base, game, file].into_iter().enumerate() {
        for (key, value) in entries {
            rows.entry(format!("{key:?}")).or_insert((key, [&Data::Nil; 3])).1[side] = value;
        }
    }
    let merged = rows.into_values().map(|(key, [base, game, file])| (key.clone(), merge(base, game, file)));
    let mut entries: Vec<_> = merged.filter(|(_, value)| *value != Data::Nil).collect();
    let place = |key: &Data| if let Data::Number(number) = key { *number } else { f64::INFINITY };
    entries.sort_by(|a, b| place(&a.0).total_cmp(&place(&b.0)));
    entries
}
