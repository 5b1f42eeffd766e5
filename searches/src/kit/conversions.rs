//! Conversions that many of the searches' types have.

/// What nearly everything in a search returns.
pub type Result<T, E = nimgrid_shared::SearchError> = std::result::Result<T, E>;

/// Lets `?` report an error as the user's mistake.
macro_rules! bad_input {
    ($error:ty) => {
        impl From<$error> for nimgrid_shared::SearchError {
            fn from(error: $error) -> Self {
                Self::bad_input(error)
            }
        }
    };
}

/// What `#[serde(try_from = "String", into = "String")]` needs, to store a value as users write it.
macro_rules! stored_as_text {
    ($type:ty, $error:ty) => {
        impl TryFrom<String> for $type {
            type Error = $error;

            fn try_from(text: String) -> Result<Self, $error> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }
    };
}

pub(crate) use {bad_input, stored_as_text};
