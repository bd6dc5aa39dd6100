//! Holds the evaluator to the `cel` crate's interpreter on generated expressions. A division by zero
//! stands for an unknown, which is how CEL's own logic treats an error.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::tests::evaluate;
use crate::facts::view::{Value, View};

fn number() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        (0..4).prop_map(|number: i32| number.to_string()),
        Just("size('né')".to_owned()),
        Just("two".to_owned()),
        Just("inner.two".to_owned()),
    ];
    leaf.prop_recursive(2, 6, 2, |inner| {
        prop_oneof![
            (inner.clone(), "[-+*/%]", inner.clone())
                .prop_map(|(left, sign, right)| format!("({left} {sign} {right})")),
            (inner.clone(), inner).prop_map(|(item, index)| format!("[1, {item}][{index}]")),
        ]
    })
}

fn simple_condition() -> impl Strategy<Value = String> {
    prop_oneof![
        (number(), "==|!=|<|<=|>|>=", number())
            .prop_map(|(left, sign, right)| format!("{left} {sign} {right}")),
        (number(), number()).prop_map(|(item, option)| format!("{item} in [1, {option}]")),
        ("all|exists|exists_one", number())
            .prop_map(|(name, bound)| format!("[0, 1, 2].{name}(x, 2 / x >= {bound})")),
        number()
            .prop_map(|bound| format!("[0, 1, 2].filter(x, x > {bound}).map(x, x * 2) == [2, 4]")),
        ("[ab]{0,3}", "contains|startsWith|endsWith", "[ab]{0,2}")
            .prop_map(|(text, name, part)| format!("'{text}'.{name}('{part}')")),
        "two|nothing".prop_map(|field| format!("has(inner.{field})")),
        ("two|nothing|null", "==|!=").prop_map(|(fact, sign)| format!("{fact} {sign} null")),
    ]
}

fn condition() -> impl Strategy<Value = String> {
    simple_condition().prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|operand| format!("!({operand})")),
            (inner.clone(), "&&|\\|\\|", inner.clone())
                .prop_map(|(left, sign, right)| format!("({left} {sign} {right})")),
            (inner.clone(), inner.clone(), inner).prop_map(|(test, then, otherwise)| format!(
                "(({test}) ? ({then}) : ({otherwise}))"
            )),
        ]
    })
}

fn as_cel(view: View<'_>) -> Option<cel::Value> {
    match view.value {
        Value::Bool(holds) => Some(cel::Value::Bool(holds)),
        _ => None,
    }
}

/// The interpreter's answer, with the same facts as the sample format has.
fn interpret(source: &str) -> Option<cel::Value> {
    let mut context = cel::Context::default();
    context.add_variable_from_value("two", 2_i64);
    context.add_variable_from_value("nothing", cel::Value::Null);
    context.add_variable_from_value("inner", std::collections::HashMap::from([("two", 2_i64)]));
    let parsed = cel::parser::PrattParser::new().parse(source).unwrap();
    cel::Value::resolve(&parsed, &context).ok()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn agrees_with_the_cel_interpreter(source in condition()) {
        let ours = evaluate(&source, Path::new("/"), as_cel).unwrap();
        prop_assert_eq!(ours, interpret(&source), "{}", source);
    }
}
