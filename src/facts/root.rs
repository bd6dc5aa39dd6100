//! All that is known of one plan.

use std::any::Any;
use std::rc::Rc;

use super::view::{Field, Record, Shape, ToView, Type, Value, Values, View};
use super::{Cause, Plan, Run};

/// What every format has, and the parts that one format or one source of evidence adds. To a rule, each field of a
/// part is a field of the whole.
#[derive(Default)]
pub struct Facts {
    pub plan: Plan,
    pub run: Run,
    pub problems: Vec<Cause>,
    pub base: Option<Rc<Facts>>,
    /// The size of the files that they were read from.
    pub bytes_read: usize,
    pub seals: Vec<Seal>,
    parts: Vec<Box<dyn Record>>,
}

/// A file or a folder whose bytes a digest covers, so that no fix may change it.
pub struct Seal {
    pub path: std::path::PathBuf,
    /// Such as `an attestation`.
    pub by: &'static str,
}

impl Facts {
    pub const SHAPE: &'static Shape = &SHAPE;

    pub fn new(plan: Plan, run: Run) -> Self {
        Self {
            plan,
            run,
            ..Self::default()
        }
    }

    pub fn add(&mut self, part: impl Record) {
        self.parts.push(Box::new(part));
    }

    pub fn remove<T: Record>(&mut self) {
        self.parts
            .retain(|part| !(part.as_ref() as &dyn Any).is::<T>());
    }

    pub fn part<T: Record>(&self) -> Option<&T> {
        self.parts
            .iter()
            .find_map(|part| (part.as_ref() as &dyn Any).downcast_ref())
    }

    /// A field of a part. It is absent if the plan has no such part.
    pub fn part_field(&self, shape: &Shape, index: usize) -> View<'_> {
        match self
            .parts
            .iter()
            .find(|part| std::ptr::eq(part.shape(), shape))
        {
            Some(part) => part.field(index),
            None => View::ABSENT,
        }
    }
}

static SHAPE: Shape = Shape {
    name: "Facts",
    doc: "The names that an expression starts from.",
    fields: &[
        Field {
            name: "plan",
            doc: "What every format has.",
            ty: Plan::ty,
            values: Values::Any,
        },
        Field {
            name: "run",
            doc: "The options of this run.",
            ty: Run::ty,
            values: Values::Any,
        },
        Field {
            name: "problems",
            doc: "Whatever got in the way of reading. A rule that reports a problem also answers for the checks \
                  that it left undecided.",
            ty: <Vec<Cause>>::ty,
            values: Values::Any,
        },
        Field {
            name: "base",
            doc: "With `--base`: the same plan at the merge base. Absent for a new plan.",
            ty: Facts::ty,
            values: Values::Any,
        },
    ],
};

impl Record for Facts {
    fn shape(&self) -> &'static Shape {
        &SHAPE
    }

    fn field(&self, index: usize) -> View<'_> {
        match index {
            0 => self.plan.to_view(),
            1 => self.run.to_view(),
            2 => self.problems.to_view(),
            _ => self.base.to_view(),
        }
    }
}

impl ToView for Facts {
    fn ty() -> Type {
        Type::Record(&SHAPE)
    }

    fn to_view(&self) -> View<'_> {
        Value::Record(self).into()
    }
}
