//! Checks calls. To the parser, an operator is a call too.

use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, operators};
use jiff::SignedDuration;

use super::binary::operator_named;
use super::types::{Typed, common_type};
use super::{Compiled, Compiler};
use crate::engine::expr::ExprError;
use crate::engine::expr::functions::{self, Function, LITERAL_FUNCTIONS, name_in};
use crate::engine::expr::node::{Constant, Node, Operator, Pattern, PhraseTest, Readers};
use crate::facts::view::{Type, Values};
use crate::syntax::runs::Coverage;
use crate::syntax::time::parse_time;
use crate::text::{did_you_mean, parse_duration};

impl Compiler<'_> {
    pub(super) fn call(&mut self, call: &CallExpr) -> Compiled {
        let name = call.func_name.as_str();
        let mut arguments: Vec<&IdedExpr> = call.target.as_deref().into_iter().collect();
        arguments.extend(&call.args);

        if let (Some((operator, sign)), [left, right]) =
            (operator_named(name), arguments.as_slice())
        {
            let left = self.compile(left)?;
            let right = self.compile(right)?;
            return self.binary(operator, sign, left, right);
        }
        if let Some((term, author)) = self.find_term(name)
            && !term.of.is_empty()
        {
            return self.memoized(|compiler| compiler.applied_term(name, term, author, &arguments));
        }
        match (name, arguments.as_slice()) {
            (operators::LOGICAL_NOT, [operand]) => Ok(Typed::new(
                Node::Not(self.compile_condition(operand)?),
                Type::Bool,
            )),
            (operators::LOGICAL_AND, [left, right]) => self.logic(Node::And, left, right),
            (operators::LOGICAL_OR, [left, right]) => self.logic(Node::Or, left, right),
            (operators::CONDITIONAL, [condition, then, otherwise]) => {
                self.choice(condition, then, otherwise)
            }
            (operators::NEGATE, [operand]) => self.negation(operand),
            ("duration", [text]) => duration(literal(name, text)?),
            ("timestamp", [text]) => timestamp(literal(name, text)?),
            ("matches", [text, pattern]) => {
                self.pattern(name, Node::Matches, Type::Bool, text, pattern)
            }
            ("capture", [text, pattern]) => {
                self.pattern(name, Node::Capture, Type::Text, text, pattern)
            }
            ("mentions", [text, list]) => self.phrase(name, PhraseTest::Mentions, text, list),
            ("opens", [text, list]) => self.phrase(name, PhraseTest::Opens, text, list),
            ("says", [text, list]) => self.phrase(name, PhraseTest::Says, text, list),
            ("quote", [text, list]) => self.phrase(name, PhraseTest::Quote, text, list),
            _ => match functions::all().find(|function| name_in(function.usage) == name) {
                Some(function) => self.memoized(|compiler| compiler.function(function, &arguments)),
                None => Err(self.unknown_function(name)),
            },
        }
    }

    fn logic(
        &mut self,
        join: fn(Box<Node>, Box<Node>) -> Node,
        left: &IdedExpr,
        right: &IdedExpr,
    ) -> Compiled {
        let left = self.compile_condition(left)?;
        let right = self.compile_condition(right)?;
        Ok(Typed::new(join(left, right), Type::Bool))
    }

    fn choice(&mut self, condition: &IdedExpr, then: &IdedExpr, otherwise: &IdedExpr) -> Compiled {
        let condition = self.compile_condition(condition)?;
        let then = self.compile(then)?;
        let otherwise = self.compile(otherwise)?;
        Ok(Typed {
            ty: common_type(&then.ty, &otherwise.ty),
            values: if then.values == otherwise.values {
                then.values
            } else {
                Values::Any
            },
            node: Node::Choose {
                condition,
                then: Box::new(then.node),
                otherwise: Box::new(otherwise.node),
            },
        })
    }

    fn negation(&mut self, operand: &IdedExpr) -> Compiled {
        let operand = self.compile(operand)?;
        let zero = if operand.ty == Type::Duration {
            Constant::Duration(SignedDuration::ZERO)
        } else {
            Constant::Int(0)
        };
        self.binary(Operator::Subtract, "-", zero.into(), operand)
    }

    fn text(&mut self, function: &str, expression: &IdedExpr) -> Result<Box<Node>, ExprError> {
        let text = self.compile(expression)?;
        if text.ty != Type::Text {
            return Err(ExprError::new(format!(
                "`{function}` works on a string, not a {}",
                text.ty
            ))
            .near(function));
        }
        Ok(Box::new(text.node))
    }

    fn pattern(
        &mut self,
        function: &str,
        build: fn(Box<Node>, Box<Pattern>) -> Node,
        ty: Type,
        text: &IdedExpr,
        pattern: &IdedExpr,
    ) -> Compiled {
        let pattern = Pattern::new(literal(function, pattern)?);
        if (self.is_teams || cfg!(test))
            && let Err(error) = pattern.regex()
        {
            return Err(ExprError::new(format!("bad pattern: {error}")).near(function));
        }
        self.memoized(|compiler| {
            let text = compiler.text(function, text)?;
            Ok(Typed::new(build(text, Box::new(pattern)), ty))
        })
    }

    fn phrase(
        &mut self,
        function: &str,
        test: PhraseTest,
        text: &IdedExpr,
        list: &IdedExpr,
    ) -> Compiled {
        let name = literal(function, list)?;
        let lists = &self.library.phrases;
        let Some(list) = lists.get(name).cloned() else {
            let hint = did_you_mean(name, lists.keys().map(String::as_str));
            return Err(
                ExprError::new(format!("there is no phrase list `{name}`{hint}")).near(name),
            );
        };
        let ty = match test {
            PhraseTest::Mentions | PhraseTest::Opens | PhraseTest::Says => Type::Bool,
            PhraseTest::Quote => Type::Text,
        };
        self.memoized(|compiler| {
            let text = compiler.text(function, text)?;
            Ok(Typed::new(Node::Phrase(test, text, list), ty))
        })
    }

    fn function(&mut self, function: &'static Function, arguments: &[&IdedExpr]) -> Compiled {
        let name = name_in(function.usage);
        let mut nodes = Vec::new();
        let mut types = Vec::new();
        let mut values = Values::Any;
        for argument in arguments {
            let argument = self.compile(argument)?;
            // A function of a list alone picks one of its items, or counts them.
            if arguments.len() == 1 && !argument.ty.is_scalar() && name != "string" {
                values = argument.values;
            }
            nodes.push(argument.node);
            types.push(argument.ty);
        }
        if name == "coverage" {
            values = Values::OneOf(Coverage::NAMES);
        }
        let Some(ty) = (function.result)(&types) else {
            let given: Vec<String> = types.iter().map(Type::to_string).collect();
            let message = format!(
                "`{name}` does not take ({}); it is written `{}`",
                given.join(", "),
                function.usage
            );
            return Err(ExprError::new(message).near(name));
        };
        let readers = Readers {
            runs: self.library.runs.clone(),
            vocabulary: self.library.vocabulary.clone(),
        };
        let node = Node::Call(function, nodes, readers);
        Ok(Typed { node, ty, values })
    }

    fn unknown_function(&self, name: &str) -> ExprError {
        let usages = LITERAL_FUNCTIONS.iter().map(|function| function.usage);
        if let Some(usage) = usages.clone().find(|usage| name_in(usage) == name) {
            return ExprError::new(format!("`{name}` is written `{usage}`")).near(name);
        }
        if self.find_term(name).is_some() {
            return ExprError::new(format!("`{name}` takes no arguments")).near(name);
        }
        let usages = functions::all()
            .map(|function| function.usage)
            .chain(usages);
        let hint = did_you_mean(name, self.term_names().chain(usages.map(name_in)));
        ExprError::new(format!("there is no function `{name}`{hint}")).near(name)
    }
}

fn literal<'e>(function: &str, expression: &'e IdedExpr) -> Result<&'e str, ExprError> {
    match &expression.expr {
        Expr::Literal(LiteralValue::String(text)) => Ok(text.inner()),
        _ => Err(ExprError::new(format!("`{function}` needs a string in quotes")).near(function)),
    }
}

fn duration(text: &str) -> Compiled {
    let duration = match text.strip_prefix('-') {
        Some(length) => parse_duration(length).map(|length| -length),
        None => parse_duration(text),
    };
    match duration {
        Ok(duration) => Ok(Constant::Duration(duration).into()),
        Err(message) => Err(ExprError::new(message).near("duration")),
    }
}

fn timestamp(text: &str) -> Compiled {
    match parse_time(text) {
        Some(time) => Ok(Constant::Time(time).into()),
        None => {
            Err(ExprError::new("write a time such as '2026-01-31T09:00:00Z'").near("timestamp"))
        }
    }
}
