//! The operators without state: for each, its text beside its meaning.
//!
//! What the language leaves open means zero here, as it does to an interpreter that is given no choices.

use std::rc::Rc;

use lusproof::number::Rational;

use crate::ast::{Expr, Value, scalars};
use crate::lustre::Type::{Bool, Int, Light, Nest, Pair, Real, Vector, Word};
use crate::lustre::{COMPARISONS, LABELS, Type};
use Operand::{Any, Arm, Clock, Factor, Leaf};

#[derive(Clone, Copy)]
pub enum Operand {
    Any(Type),
    /// Of a `merge`. It is no call, since dialects disagree on when that would run.
    Arm(Type),
    /// A variable or a constant.
    Leaf(Type),
    /// A variable.
    Clock(Type),
    /// A small constant that is not zero.
    Factor(Type),
}

/// From the scalars of all operands in a row.
type Meaning = dyn Fn(&[Rational]) -> Value;

pub struct Operator {
    /// An infix operator, or a text in which `$0` stands for an operand, and `#0` for one that holds together.
    pub form: String,
    pub is_infix: bool,
    pub operands: Vec<Operand>,
    pub meaning: Box<Meaning>,
}

impl Operator {
    pub fn apply(self, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr::Apply(Rc::new(self), operands.into())
    }
}

pub fn form(
    text: impl Into<String>,
    operands: &[Operand],
    meaning: impl Fn(&[Rational]) -> Value + 'static,
) -> Operator {
    Operator { form: text.into(), is_infix: false, operands: operands.into(), meaning: Box::new(meaning) }
}

fn infix(
    text: &str,
    operands: [Operand; 2],
    meaning: impl Fn(&[Rational], &[Rational]) -> Value + 'static,
) -> Operator {
    Operator {
        is_infix: true,
        ..form(text, &operands, move |all| meaning(&all[..all.len() / 2], &all[all.len() / 2..]))
    }
}

pub fn truth(holds: bool) -> Value {
    vec![i64::from(holds).into()]
}

pub fn is_true(value: &[Rational]) -> bool {
    !value[0].is_zero()
}

pub fn position(value: &[Rational]) -> usize {
    value[0].to_i64().unwrap() as usize
}

fn sum(numbers: &[Rational]) -> Rational {
    numbers.iter().cloned().fold(Rational::ZERO, |sum, number| sum + number)
}

fn toward_zero(number: &Rational) -> Rational {
    if number.is_negative() { number.ceil() } else { number.floor() }
}

/// `number` as a value of `ty`: machine integers wrap around.
fn fit(ty: Type, number: Rational) -> Value {
    let low_bits = || number.rem_euclid(&256.into()).to_i64().unwrap() as u8;
    vec![match ty {
        Word("int8") => i64::from(low_bits() as i8).into(),
        Word(_) => i64::from(low_bits()).into(),
        _ => number,
    }]
}

pub fn literal(ty: Type, number: &Rational) -> String {
    match ty {
        Bool => (!number.is_zero()).to_string(),
        Light => LABELS[number.to_i64().unwrap() as usize].to_owned(),
        Word(name) => format!("({name} ({number}))"),
        Real => format!("({}.0 / {}.0)", number.numerator(), number.denominator()),
        _ if number.is_negative() => format!("({number})"),
        _ => number.to_string(),
    }
}

pub fn constant(ty: Type, number: Rational) -> Expr {
    form(literal(ty, &number), &[], move |_| vec![number.clone()]).apply([])
}

/// A record or an array from its parts.
pub fn build(ty: Type) -> Operator {
    let text = match ty {
        Pair => "(pair { flag = $1; size = $0 })",
        Nest => "(nest { inner = $0; gain = $1 })",
        _ => "([$0, $1, $2])",
    };
    form(text, &ty.parts().iter().map(|&(_, part)| Any(part)).collect::<Vec<_>>(), <[_]>::to_vec)
}

/// Where a part stands among the scalars of the whole.
fn extent(whole: Type, part: usize) -> std::ops::Range<usize> {
    let end = |count: usize| whole.parts()[..count].iter().map(|&(_, ty)| scalars(ty).len()).sum();
    end(part)..end(part + 1)
}

pub fn select(whole: Type, part: usize) -> Operator {
    form(format!("#0{}", whole.parts()[part].0), &[Any(whole)], move |all| all[extent(whole, part)].into())
}

fn update(whole: Type, part: usize) -> Operator {
    let (selector, ty) = whole.parts()[part];
    let text = if whole == Vector { format!("#0[{part} := $1]") } else { format!("#0{{{} := $1}}", &selector[1..]) };
    form(text, &[Any(whole), Any(ty)], move |all| {
        let (old, new) = all.split_at(scalars(whole).len());
        [&old[..extent(whole, part).start], new, &old[extent(whole, part).end..]].concat()
    })
}

/// Of the operands after the first, the one that the first numbers. `false` is 0.
pub fn pick(text: &str, operands: &[Operand]) -> Operator {
    let count = operands.len() - 1;
    form(text, operands, move |all| all[1..].chunks((all.len() - 1) / count).nth(position(all)).unwrap().into())
}

pub fn compare(operator: &'static str, ty: Type) -> Operator {
    infix(operator, [Any(ty); 2], move |a, b| {
        truth(match operator {
            "=" => a == b,
            "<>" | "xor" => a != b,
            "<" => a < b,
            "<=" | "=>" => a <= b,
            ">" => a > b,
            ">=" => a >= b,
            "and" => is_true(a) && is_true(b),
            _ => is_true(a) || is_true(b),
        })
    })
}

fn arithmetic(operator: &'static str, ty: Type, right: Operand, truncates: bool) -> Operator {
    infix(operator, [Any(ty), right], move |a, b| {
        let (a, b) = (&a[0], &b[0]);
        let quotient = || if truncates { toward_zero(&(a / b)) } else { a.div_euclid(b) };
        let bits = |combine: fn(i64, i64) -> i64| combine(a.to_i64().unwrap(), b.to_i64().unwrap()).into();
        let exact = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "&&" => bits(|a, b| a & b),
            "||" => bits(|a, b| a | b),
            "lsh" => bits(|a, b| a << b.min(8)),
            "rsh" => bits(|a, b| a >> b.min(8)),
            _ if b.is_zero() => Rational::ZERO,
            "/" => a / b,
            "div" => quotient(),
            _ => a - &(b * &quotient()),
        };
        fit(ty, exact)
    })
}

/// `v[i] = ...`, which reads the element before.
pub fn running_sum() -> Operator {
    form("if i = 0 then $0 else @[i - 1] + i - #1", &[Leaf(Int); 2], |all| {
        let second = &all[0] + &Rational::ONE - all[1].clone();
        vec![all[0].clone(), second.clone(), second + Rational::from(2) - all[1].clone()]
    })
}

/// The operators that give a `ty`. The common ones stand several times.
pub fn giving(ty: Type, is_open: bool, is_v6: bool) -> Vec<Operator> {
    let mut found = vec![
        pick("if $0 then $2 else $1", &[Any(Bool), Any(ty), Any(ty)]),
        pick("merge($0; #2 when $0; #1 when not $0)", &[Clock(Bool), Arm(ty), Arm(ty)]),
        pick("(case #0 of (Green => $3) (Red => $1) (_ => $2))", &[Leaf(Light), Any(ty), Leaf(ty), Leaf(ty)]),
        pick(
            "(merge $0 (Red -> #1 when Red($0)) (Amber -> #2 when Amber($0)) (Green -> #3 when Green($0)))",
            &[Clock(Light), Leaf(ty), Arm(ty), Leaf(ty)],
        ),
    ];
    for whole in [Pair, Vector, Nest] {
        found.extend(
            (0..whole.parts().len())
                .filter(|&part| whole.parts()[part].1 == ty)
                .take(2)
                .map(|part| select(whole, part)),
        );
    }
    found.extend((0..ty.parts().len()).flat_map(|part| [build(ty), update(ty, part)]));
    if matches!(ty, Int | Real | Word(_)) {
        found.extend(["+", "+", "+", "+", "+", "-", "-", "-"].map(|operator| arithmetic(operator, ty, Any(ty), false)));
        let scalings: &[&str] = if ty == Real { &["*", "/"] } else { &["*", "div", "mod"] };
        let truncates = is_v6 || matches!(ty, Word(_));
        found.extend(scalings.iter().map(|operator| arithmetic(operator, ty, Factor(ty), truncates)));
        found.push(form("(- #0)", &[Any(ty)], move |all| fit(ty, -&all[0])));
        if is_open {
            found.push(arithmetic(scalings[1], ty, Leaf(ty), truncates));
        }
    }
    found.extend(match ty {
        Bool => boolean(),
        Int => integer(is_open, is_v6),
        Real => {
            vec![form("(real($0))", &[Any(Int)], <[_]>::to_vec), form("HALF", &[], |_| vec!["1/2".parse().unwrap()])]
        }
        Word(name) => machine(name),
        Vector => array(),
        _ => Vec::new(),
    });
    found
}

fn boolean() -> Vec<Operator> {
    let count = |text: &str, operands: &[Operand], allowed: std::ops::RangeInclusive<usize>| {
        form(text, operands, move |all| truth(allowed.contains(&position(&[sum(all)]))))
    };
    let mut found = vec![
        count("(not #0)", &[Any(Bool)], 0..=0),
        count("(not #0)", &[Any(Bool)], 0..=0),
        count("#($0, $1, $2)", &[Any(Bool), Leaf(Bool), Leaf(Bool)], 0..=1),
        count("nor($0, $1)", &[Any(Bool); 2], 0..=0),
        count("boolred<<1, 2, 3>>([$0, $1, $2])", &[Any(Bool), Leaf(Bool), Leaf(Bool)], 1..=2),
        form("(forall (j: subrange [0, 2] of int) #0[j] >= #1)", &[Leaf(Vector), Leaf(Int)], |all| {
            truth(all[..3].iter().all(|element| *element >= all[3]))
        }),
        form("(exists (j: int) 0 < j and j < 3 and #0[j] = #1)", &[Leaf(Vector), Leaf(Int)], |all| {
            truth(all[1..3].contains(&all[3]))
        }),
    ];
    found.extend(
        ["and", "and", "and", "or", "or", "or", "xor", "=>", "=>", "="].map(|operator| compare(operator, Bool)),
    );
    found.extend(COMPARISONS.iter().flat_map(|operator| [Int, Int].map(|ty| compare(operator, ty))));
    found.extend(
        [("<", Real), (">=", Real), ("<=", Word("int8")), (">", Word("uint8"))].map(|(op, ty)| compare(op, ty)),
    );
    found.extend([("=", Light), ("<>", Light), ("=", Nest), ("<>", Vector)].map(|(op, ty)| compare(op, ty)));
    found
}

fn integer(is_open: bool, is_v6: bool) -> Vec<Operator> {
    let element = |all: &[Rational]| {
        vec![(0..3).find(|&at| all[3] == (at as i64).into()).map_or(Rational::ZERO, |at| all[at].clone())]
    };
    let mut found = vec![
        form("LIMIT", &[], |_| vec![3.into()]),
        form("(floor($0))", &[Any(Real)], |all| vec![all[0].floor()]),
        form("(int($0))", &[Any(Real)], move |all| vec![if is_v6 { toward_zero(&all[0]) } else { all[0].floor() }]),
        form("(int($0))", &[Any(Word("int8"))], <[_]>::to_vec),
        form("red<<+, 3>>($0, $1)", &[Leaf(Int), Any(Vector)], |all| vec![sum(all)]),
        form("'($0, $1)[1]", &[Leaf(Bool), Any(Int)], |all| all[1..].into()),
        form("#0[if #1 then 2 else 0]", &[Any(Vector), Any(Bool)], |all| vec![all[2 * position(&all[3..])].clone()]),
        form("total<<3>>($0)", &[Any(Vector)], |all| vec![sum(all)]),
    ];
    if is_open {
        let zero = |text: &str, operands: &[Operand]| form(text, operands, |_| vec![Rational::ZERO]);
        found.extend([
            zero("lookup($0)", &[Any(Int)]),
            zero("sensor($0)", &[Any(Int)]),
            zero("TUNING", &[]),
            zero("(any { picked: int | 0 <= picked and picked < LIMIT })", &[]),
            form("#0[$1]", &[Any(Vector), Clock(Int)], element),
            // One factor is bounded, or a feedback loop would square its way to huge numbers.
            form("((if $0 then 2 else -1) * #1)", &[Any(Bool), Any(Int)], |all| {
                vec![&all[1] * &Rational::from(if is_true(all) { 2 } else { -1 })]
            }),
        ]);
    }
    found
}

fn machine(name: &'static str) -> Vec<Operator> {
    let (ty, other) = (Word(name), Word(if name == "int8" { "uint8" } else { "int8" }));
    let cast = |from| form(format!("({name} ($0))"), &[Any(from)], move |all| fit(ty, all[0].clone()));
    vec![
        cast(Int),
        cast(other),
        form("(! #0)", &[Any(ty)], move |all| fit(ty, -&all[0] - Rational::ONE)),
        arithmetic("&&", ty, Factor(ty), false),
        arithmetic("||", ty, Leaf(ty), false),
        arithmetic("lsh", ty, Factor(Word("uint8")), false),
        arithmetic("rsh", ty, Leaf(Word("uint8")), false),
    ]
}

fn array() -> Vec<Operator> {
    let pointwise = |a: &[Rational], b: &[Rational]| a.iter().zip(b).map(|(a, b)| a + b).collect();
    let from_all = move |all: &[Rational]| pointwise(&all[..3], &all[3..]);
    vec![
        form("(#0 ^ 3)", &[Any(Int)], |all| vec![all[0].clone(); 3]),
        form("(#0[1 .. 2] | [$1])", &[Any(Vector), Any(Int)], |all| all[1..].into()),
        form("#0[2 .. 0 step -1]", &[Any(Vector)], |all| all.iter().rev().cloned().collect()),
        form("#0[$1 := $2]", &[Any(Vector), Clock(Int), Any(Int)], |all| {
            (0..3).map(|at| all[if all[3] == (at as i64).into() { 4 } else { at }].clone()).collect()
        }),
        infix("+", [Any(Vector); 2], pointwise),
        form("map<<plus, 3>>($0, $1)", &[Any(Vector); 2], from_all),
        form("plus($0, $1)", &[Any(Vector); 2], from_all),
        form("prefix_sums($0, $1)", &[Leaf(Int), Any(Vector)], |all| (1..4).map(|end| sum(&all[..end])).collect()),
    ]
}

/// The declarations that the operators' texts use.
pub const LIBRARY: &str = "\
type digit = subrange [-2, 5] of int;
const TUNING: int;
function imported lookup(key: int) returns (entry: int);
node imported sensor(key: int) returns (reading: int); (*@contract guarantee \"sensed\" reading >= 0; *)
function plus(a, b: int) returns (c: int); let c = a + b; tel
function both(a, b: bool) returns (c: bool); let c = a and b; tel
function carry(before, a: int) returns (after, shown: int); let after = before + a; shown = before; tel
function prefix_sums(start: int; a: vector) returns (sums: vector); var whole: int;
let whole, sums = fillred<<carry, 3>>(start, a); tel
function total<<const n: int>>(a: int^n) returns (s: int);
let s = with n = 1 then a[0] else a[0] + total<<n - 1>>(a[1 .. n - 1]); tel
";
