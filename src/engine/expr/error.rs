//! What is wrong with an expression.

#[derive(Clone, Debug)]
pub struct ExprError {
    pub message: String,
    /// The piece of the expression to point at.
    pub near: Option<String>,
    /// The key of the `let` table whose expression is wrong.
    pub definition: Option<String>,
}

impl ExprError {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            near: None,
            definition: None,
        }
    }

    pub fn near(self, piece: &str) -> Self {
        Self {
            near: Some(piece.to_owned()),
            ..self
        }
    }
}
