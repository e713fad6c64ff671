use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a Job may use. The administrator sets the defaults and the caps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct JobLimits {
    /// Memory, such as 512Mi or 2Gi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Size>,
    /// Scratch space for the source and its snapshot, such as 20Gi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk: Option<Size>,
    /// How long one program may run. Reading the source, and waiting for a node or an image, do not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 86400))]
    pub timeout_seconds: Option<u32>,
}

impl JobLimits {
    pub fn or(&self, defaults: &Self) -> Self {
        Self {
            memory: self.memory.or(defaults.memory),
            disk: self.disk.or(defaults.disk),
            timeout_seconds: self.timeout_seconds.or(defaults.timeout_seconds),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size {
    mebibytes: u64,
}

impl Size {
    pub const fn mebibytes(mebibytes: u64) -> Self {
        Self { mebibytes }
    }

    pub fn bytes(self) -> u64 {
        self.mebibytes << 20
    }
}

impl JsonSchema for Size {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Size".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "pattern": "^[1-9][0-9]{0,6}(Mi|Gi)$"})
    }
}

impl std::str::FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let scaled = |unit, factor| Some(u64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * factor);
        let size = scaled("Mi", 1).or_else(|| scaled("Gi", 1024)).map(Self::mebibytes);
        size.ok_or_else(|| format!("{text:?} is not a size such as 512Mi or 2Gi"))
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(Size { mebibytes }: Size) -> Self {
        if mebibytes.is_multiple_of(1024) { format!("{}Gi", mebibytes / 1024) } else { format!("{mebibytes}Mi") }
    }
}
