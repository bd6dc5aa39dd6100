//! The macros `all`, `exists`, `exists_one`, `filter` and `map`.

use cel::common::ast::{ComprehensionExpr, Expr, IdedExpr, operators};

use super::types::Typed;
use super::{Compiled, Compiler};
use crate::engine::expr::ExprError;
use crate::engine::expr::node::{Loop, LoopKind, Node};
use crate::facts::view::Type;

struct Macro<'e> {
    kind: LoopKind,
    condition: Option<&'e IdedExpr>,
    result: Option<&'e IdedExpr>,
}

impl Compiler<'_> {
    pub(super) fn comprehension(&mut self, fold: &ComprehensionExpr) -> Compiled {
        let range = self.compile(&fold.iter_range)?;
        let Some(written) = Macro::of(fold) else {
            return Err(ExprError::new("this macro is not supported"));
        };
        let mut item_type = range.item_type()?;
        let mut values = range.values;
        let mut repetition = Loop {
            kind: written.kind,
            range: range.node,
            condition: None,
            result: None,
        };

        self.bind(&fold.iter_var, item_type.clone(), values);
        if let Some(condition) = written.condition {
            repetition.condition = Some(*self.compile_condition(condition)?);
        }
        if let Some(result) = written.result {
            let result = self.compile(result)?;
            item_type = result.ty;
            values = result.values;
            repetition.result = Some(result.node);
        }
        self.variables.pop();

        let node = Node::Loop(Box::new(repetition));
        if written.kind == LoopKind::Collect {
            return Ok(Typed {
                node,
                ty: Type::list_of(item_type),
                values,
            });
        }
        Ok(Typed::new(node, Type::Bool))
    }
}

impl<'e> Macro<'e> {
    /// The parser has expanded the macro into a fold. This finds the macro again from the fold's step.
    fn of(fold: &'e ComprehensionExpr) -> Option<Self> {
        let Expr::Call(step) = &fold.loop_step.expr else {
            return None;
        };
        let counts = matches!(fold.accu_init.expr, Expr::Literal(_));
        let (kind, condition, result) = match (step.func_name.as_str(), step.args.as_slice()) {
            (operators::LOGICAL_AND, [_, condition]) => (LoopKind::All, Some(condition), None),
            (operators::LOGICAL_OR, [_, condition]) => (LoopKind::Exists, Some(condition), None),
            (operators::CONDITIONAL, [condition, _, _]) if counts => {
                (LoopKind::ExistsOne, Some(condition), None)
            }
            (operators::CONDITIONAL, [condition, add, _]) => {
                (LoopKind::Collect, Some(condition), Some(appended(add)?))
            }
            (operators::ADD, _) => (LoopKind::Collect, None, Some(appended(&fold.loop_step)?)),
            _ => return None,
        };
        Some(Self {
            kind,
            condition,
            result,
        })
    }
}

/// The `item` of `result + [item]`.
fn appended(step: &IdedExpr) -> Option<&IdedExpr> {
    let Expr::Call(add) = &step.expr else {
        return None;
    };
    let Expr::List(list) = &add.args.get(1)?.expr else {
        return None;
    };
    list.elements.first()
}
