//! The macro that declares facts.

/// Declares records of facts. One declaration gives the Rust struct, the shape that rules are
/// checked against, and the fact reference, so the three cannot drift apart. Rules do not see `hidden` fields.
macro_rules! records {
    (@values) => { $crate::facts::view::Values::Any };
    (@values $values:expr) => { $values };
    ($(
        $(#[doc = $doc:literal])*
        $name:ident {
            $(
                $(#[doc = $field_doc:literal])*
                $(#[values($values:expr)])?
                $field:ident: $ty:ty,
            )*
        }
        $(+ hidden { $($hidden:tt)* })?
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Default)]
        pub struct $name {
            pub span: Option<$crate::source::Span>,
            $($(#[doc = $field_doc])* pub $field: $ty,)*
            $($($hidden)*)?
        }

        const _: () = {
            use $crate::facts::view::{Field, Record, Shape, ToView, Type, Value, View};

            static SHAPE: Shape = Shape {
                name: stringify!($name),
                doc: concat!($($doc),*),
                fields: &[$(Field {
                    name: stringify!($field),
                    doc: concat!($($field_doc),*),
                    ty: <$ty>::ty,
                    values: records!(@values $($values)?),
                }),*],
            };

            impl $name {
                #[allow(dead_code, reason = "only the parts of `Facts` are named by their shape")]
                pub const SHAPE: &'static Shape = &SHAPE;
            }

            impl Record for $name {
                fn shape(&self) -> &'static Shape {
                    &SHAPE
                }

                fn field(&self, index: usize) -> View<'_> {
                    const FIELDS: &[fn(&$name) -> View<'_>] = &[$(|record| record.$field.to_view()),*];
                    FIELDS.get(index).map_or(View::ABSENT, |field| field(self))
                }
            }

            impl ToView for $name {
                fn ty() -> Type {
                    Type::Record(&SHAPE)
                }

                fn to_view(&self) -> View<'_> {
                    View {
                        value: Value::Record(self),
                        span: self.span.as_ref(),
                    }
                }
            }
        };
    )*};
}

pub(crate) use records;
