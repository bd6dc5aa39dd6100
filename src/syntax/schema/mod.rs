//! The schemas in `rules/schemas`, compiled into the binary.

mod fault;
mod faults;

use std::sync::OnceLock;

use jsonschema::ValidationError;
use serde_json::Value;

pub use faults::Faults;

pub struct Schema {
    pub is_valid: fn(&Value) -> bool,
    errors: fn(&Value) -> Vec<ValidationError<'_>>,
    text: &'static str,
    parsed: OnceLock<Value>,
}

/// Declares statics for files of `rules/schemas`, which are compiled into the binary.
macro_rules! schemas {
    ($($name:ident = $path:tt;)*) => {$(
        pub static $name: $crate::syntax::schema::Schema = {
            #[jsonschema::validator(
                path = $path,
                validate_formats = true,
                formats = { "no-fraction" => number(crate::syntax::schema::has_no_fraction) },
                methods = { is_valid = true, validate = false, iter_errors = true, evaluate = false }
            )]
            struct Validator;
            $crate::syntax::schema::Schema::new(
                Validator::is_valid,
                |value| Validator::iter_errors(value).collect(),
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)),
            )
        };
    )*};
}

pub(crate) use schemas;

/// From v6, `1.0` is not an integer.
pub fn has_no_fraction(number: &serde_json::Number) -> bool {
    // An integer that is too large for 64 bits is parsed as a float.
    let is_huge = |float: f64| float.abs() >= i64::MAX as f64;
    !number.is_f64() || number.as_f64().is_some_and(is_huge)
}

impl Schema {
    pub const fn new(
        is_valid: fn(&Value) -> bool,
        errors: fn(&Value) -> Vec<ValidationError<'_>>,
        text: &'static str,
    ) -> Self {
        Self {
            is_valid,
            errors,
            text,
            parsed: OnceLock::new(),
        }
    }

    /// The `description` of the subschema that an error came from.
    fn description(&self, error: &ValidationError<'_>) -> Option<&str> {
        let (subschema, _) = error.schema_path().as_str().rsplit_once('/')?;
        let parsed = self
            .parsed
            .get_or_init(|| serde_json::from_str(self.text).unwrap_or_default());
        parsed.pointer(subschema)?.get("description")?.as_str()
    }
}
