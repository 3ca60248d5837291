//! What a joint's name says. The conventions of Mixamo, Unreal, Unity, VRM, Rigify, 3ds Max, Character Creator, Daz,
//! MMD and motion capture are vocabulary in one table.

use crate::body::{FingerName, Side};

/// What a name calls its joint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Term {
    /// It only spreads a limb's roll.
    Twist,
    Prop,
    /// Hair, cloth, an ear: it may look like a limb.
    Appendage,
    /// On the front of the head.
    Face,
    Wing,
    Tail,
    Finger(Option<FingerName>),
    Toe,
    Foot,
    LowerLeg,
    UpperLeg,
    /// Some bone of a leg.
    Leg,
    Hand,
    LowerArm,
    UpperArm,
    Arm,
    Collar,
    Head,
    Neck,
    Hips,
    Spine,
}

/// The first row that fits is taken. A key of under five letters must be a whole word, and a longer one may be any
/// run of letters, so that `upperleg` fits `Upper_Leg.L` too.
const VOCABULARY: &[(Term, &[&str])] = &[
    (Term::Twist, &["twist", "roll", "捩"]),
    (
        Term::Prop,
        &[
            "prop",
            "weapon",
            "sword",
            "shield",
            "gun",
            "rifle",
            "axe",
            "staff",
            "spear",
            "knife",
            "item",
            "socket",
            "handslot",
            "bow",
            "bowstring",
            "arrow",
            "quiver",
            "stand",
        ],
    ),
    (
        Term::Appendage,
        &[
            "hair",
            "ponytail",
            "twintail",
            "pigtail",
            "braid",
            "skirt",
            "cape",
            "cloak",
            "coat",
            "cloth",
            "dress",
            "robe",
            "sleeve",
            "ribbon",
            "scarf",
            "belt",
            "breast",
            "bust",
            "ear",
            "ears",
            "antenna",
            "feeler",
            "horn",
            "antler",
            "whisker",
            "cape",
            "cloak",
            "skirt",
            "coat",
            "robe",
            "dress",
            "armor",
            "armour",
            "pauldron",
            "pad",
            "hat",
            "sec",
            "palp",
            "backpack",
            "rucksack",
            "jetpack",
            "bag",
            "pouch",
            "tusk",
            "髪",
            "スカート",
        ],
    ),
    (
        Term::Face,
        &[
            "eye", "eyes", "eyelid", "brow", "jaw", "chin", "mouth", "nose", "lip", "teeth", "tongue", "beak", "snout",
            "fang", "mandible",
        ],
    ),
    (Term::Wing, &["wing", "wings", "feather", "fin", "flipper", "翼"]),
    (Term::Tail, &["tail", "cola", "queue", "schwanz", "尻尾"]),
    (Term::Toe, &["toe", "toes", "ball", "つま先"]),
    (Term::Finger(Some(FingerName::Thumb)), &["thumb", "親指"]),
    (Term::Finger(Some(FingerName::Index)), &["index", "pointer", "人指", "人差指"]),
    (Term::Finger(Some(FingerName::Ring)), &["ring", "ringfinger", "薬指"]),
    (Term::Finger(Some(FingerName::Little)), &["pinky", "pinkie", "little", "小指"]),
    (Term::Foot, &["foot", "feet", "ankle", "paw", "hoof", "pie", "pied", "fuss", "足首"]),
    (Term::LowerLeg, &["knee", "shin", "calf", "lowerleg", "leglower", "lowleg", "legdown", "tibia", "crus", "ひざ"]),
    (Term::UpperLeg, &["thigh", "upperleg", "legupper", "upleg", "femur", "muslo", "cuisse"]),
    (
        Term::Leg,
        &[
            "leg", "legs", "foreleg", "frontleg", "backleg", "hindleg", "rearleg", "leftleg", "rightleg", "pierna",
            "perna", "jambe", "bein", "足",
        ],
    ),
    (Term::Finger(Some(FingerName::Middle)), &["middlefinger", "handmiddle", "fingermiddle", "fmiddle", "中指"]),
    (Term::Finger(None), &["finger", "digit", "palm", "carpal"]),
    (Term::Hand, &["hand", "wrist", "lefthand", "righthand", "lhand", "rhand", "mano", "手首"]),
    (Term::LowerArm, &["elbow", "forearm", "lowerarm", "armlower", "lowarm", "radius", "antebra", "ひじ"]),
    (Term::UpperArm, &["upperarm", "armupper", "uparm", "humerus", "bicep", "shldr"]),
    (Term::Arm, &["arm", "leftarm", "rightarm", "brazo", "braco", "bras", "腕"]),
    (Term::Collar, &["shoulder", "clavicle", "collar", "scapula", "肩"]),
    (Term::Head, &["head", "skull", "cabeza", "cabeca", "tete", "kopf", "頭"]),
    (Term::Neck, &["neck", "cuello", "首"]),
    (Term::Hips, &["hips", "hip", "pelvis", "下半身"]),
    (Term::Spine, &["spine", "chest", "torso", "abdomen", "ribs", "ribcage", "上半身"]),
];
/// Words for what drives a rig, or marks the end of a bone.
const CONTROLS: &[&str] = &["ik", "pole", "target", "ctrl", "ctr", "control", "mch", "camera"];
const TIPS: &[&str] = &["end", "nub", "site", "leaf"];
const SIDES: [(Side, &[&str]); 2] =
    [(Side::Left, &["l", "lt", "lf", "fl", "bl", "左"]), (Side::Right, &["r", "rt", "fr", "br", "右"])];
/// Keys shorter than this many letters are whole words.
const MIN_FRAGMENT: usize = 5;

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Label {
    pub term: Option<Term>,
    pub side: Option<Side>,
    pub is_control: bool,
    pub is_tip: bool,
    /// Its letters without its side, which its twin has too.
    pub stem: String,
    /// Whether the user or a VRM's humanoid table said so.
    pub is_certain: bool,
}

/// Whether a name is that of something soft that swings, such as an ear, and not of a horn or of armour.
pub(crate) fn is_supple(name: &str) -> bool {
    const SUPPLE: [&str; 18] = [
        "ear", "ears", "hair", "ponytail", "twintail", "pigtail", "braid", "ribbon", "scarf", "antenna", "feeler",
        "whisker", "cape", "cloak", "skirt", "coat", "robe", "dress",
    ];
    words(name).iter().any(|word| SUPPLE.contains(&word.as_str()))
}

/// In lower case, parted at punctuation, digits and capitals. An exporter's `prefix:` is left out.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or_default().chars().collect();
    let mut words = Vec::<String>::new();
    for (at, &letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphabetic()) {
        let (before, after) = (at.checked_sub(1).map(|at| letters[at]), letters.get(at + 1));
        let is_hump = letter.is_uppercase()
            && (before.is_some_and(char::is_lowercase) || after.is_some_and(|next| next.is_lowercase()));
        match words
            .last_mut()
            .filter(|_| !is_hump && before.is_some_and(|before| before.is_alphabetic() && !"左右".contains(before)))
        {
            Some(word) => word.extend(letter.to_lowercase()),
            None => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

impl Label {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let (whole, has_word) =
            (words.concat(), |keys: &[&str]| words.iter().any(|word| keys.contains(&word.as_str())));
        // A set of its bytes, which rules out nearly every key at once.
        let bytes = whole.bytes().fold(0u64, |set, byte| set | 1 << (byte % 64));
        let could_fit = |key: &&&str| key.bytes().all(|byte| bytes & 1 << (byte % 64) != 0);
        let fits = |key: &&str| match key.len() >= MIN_FRAGMENT || !key.is_ascii() {
            true => whole.len() >= key.len() && whole.contains(key),
            false => words.iter().any(|word| word == key),
        };
        // Alone, "middle" is as likely a part of the spine.
        let middle = has_word(&["middle", "mid"]).then_some(Term::Finger(Some(FingerName::Middle)));
        let spelled = [(Side::Left, "left"), (Side::Right, "right")].into_iter().find(|side| whole.contains(side.1));
        let side = spelled.map(|side| side.0).or(SIDES.iter().find(|side| has_word(side.1)).map(|side| side.0));
        let term = VOCABULARY
            .iter()
            .find(|row| row.1.iter().filter(could_fit).any(fits))
            .map(|row| row.0)
            .or(middle.filter(|_| side.is_some()));
        let is_side = |word: &&String| SIDES.iter().any(|side| side.1.contains(&word.as_str()));
        let stem = words.iter().filter(|word| !is_side(word)).map(String::as_str).collect::<String>();
        let stem = spelled.map_or(stem.clone(), |side| stem.replace(side.1, ""));
        Self { term, side, is_control: has_word(CONTROLS), is_tip: has_word(TIPS), stem, is_certain: false }
    }

    pub fn is(&self, term: Term) -> bool {
        self.term == Some(term)
    }

    /// Whether the two have one name, on opposite sides.
    pub fn mirrors(&self, other: &Self) -> bool {
        self.side.is_some() && other.side.is_some() && self.side != other.side && self.stem == other.stem
    }
}

pub(crate) fn is_twist(name: &str) -> bool {
    Label::of(name).is(Term::Twist)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_convention_names_the_left_thigh_and_no_look_alike_does() {
        for name in [
            "mixamorig:LeftUpLeg",
            "thigh_l",
            "Bip001 L Thigh_046",
            "DEF-thigh.L",
            "J_Bip_L_UpperLeg",
            "lThighBend",
            "LEFT_THIGH",
        ] {
            assert_eq!(
                (Label::of(name).term, Label::of(name).side),
                (Some(Term::UpperLeg), Some(Side::Left)),
                "{name}"
            );
        }
        let terms = ["Armature", "thigh_twist_01_l", "ForeArm.r", "Ponytail1", "Spring", "左ひじ"]
            .map(|name| Label::of(name).term);
        assert_eq!(
            terms,
            [None, Some(Term::Twist), Some(Term::LowerArm), Some(Term::Appendage), None, Some(Term::LowerArm)]
        );
    }
}
