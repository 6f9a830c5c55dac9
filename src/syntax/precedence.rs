//! Groups a flat run of operands and operators, by each dialect's own precedences.

use std::rc::Rc;

use super::Dialect::{self, JKind, Kind2, V6, Velus};
use super::{Binary, Child, Choice, ExprKind, Quantifier, Reading, Sample, Type, Unary, Variable};
use crate::source::Span;

pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

pub enum ItemKind {
    Operand(Child),
    Prefix(Unary),
    /// `int e`, `real e`
    Conversion(Rc<Type>),
    /// `uint8 e`
    MachineCast(Rc<Type>),
    /// `if c then a else`
    Else(Choice, Child, Child),
    Quantifier(Quantifier, Rc<[Variable]>),
    Infix(Binary),
    /// A bitwise operator that Vélus spells as a word, and binds more loosely than Kind 2 does its symbol.
    InfixWord(Binary),
    When(Sample),
}
use ItemKind::{Conversion, Else, Infix, InfixWord, MachineCast, Operand, Prefix, When};

const SUM: u8 = 60;
const PRODUCT: u8 = 70;
const PREFIX: u8 = 90;

/// How tightly an operator binds. A dialect that lacks the operator gets the level that most readers expect.
fn level(operator: &ItemKind, dialect: Dialect) -> u8 {
    use Binary::*;
    match (operator, dialect) {
        (MachineCast(_), Kind2) => 1,
        (When(_), Kind2 | JKind) => 2,
        (Else(..), _) => 5,
        (Infix(Concat), _) => 6,
        (Infix(Arrow), _) | (Infix(Fby), Kind2 | JKind) => 10,
        (ItemKind::Quantifier(..), _) => 15,
        (Infix(Implies | LazyImplies), _) => 20,
        (Infix(Or | OrElse), _) | (Infix(Xor), Kind2 | JKind | V6) => 30,
        (InfixWord(BitAnd), _) => 32,
        (InfixWord(BitOr), _) => 33,
        (Infix(Xor), Velus) | (Infix(BitXor) | InfixWord(BitXor), _) => 35,
        (Infix(And | AndThen), _) => 40,
        (Infix(Lt | Le | Gt | Ge), Velus) => 52,
        (Infix(Eq | Ne | Lt | Le | Gt | Ge), _) => 50,
        (Prefix(Unary::Not), V6) => 55,
        (When(_), Velus) => 56,
        (InfixWord(_), _) => 58,
        (Infix(Add | Sub), _) | (Prefix(Unary::Neg), Kind2) => SUM,
        (Infix(Mul | Slash | Div | Mod), _) => PRODUCT,
        (Infix(BitConcat), _) => 72,
        (Infix(BitOr), _) => 74,
        (Infix(BitAnd), _) => 76,
        (Infix(ShiftLeft | ShiftRight), _) => 78,
        (Infix(Fby), Velus) | (When(_), V6) => 80,
        (Prefix(_) | Conversion(_) | MachineCast(_), _) => PREFIX,
        (Infix(Repeat), _) => 94,
        (Infix(Fby), V6) => 96,
        (Operand(_), _) => u8::MAX,
    }
}

fn groups_rightward(operator: &ItemKind) -> bool {
    matches!(operator, Infix(Binary::Arrow | Binary::Fby | Binary::Implies | Binary::LazyImplies))
}

/// The minus signs for which it matters that Kind 2 lets them reach over the product that follows:
/// `-a * b` has one value under both readings, while `-a mod b` and `a / -b * c` have two.
fn reaching_minus_signs(items: &[Item]) -> Vec<usize> {
    let (mut reaching, mut product_follows, mut odd_in_sign) = (Vec::new(), false, true);
    for (index, item) in items.iter().enumerate().rev() {
        match item.kind {
            Infix(Binary::Mul | Binary::Slash) => product_follows = true,
            Infix(_) if level(&item.kind, JKind) > PREFIX => {}
            Infix(_) if level(&item.kind, JKind) >= PRODUCT => (product_follows, odd_in_sign) = (true, false),
            Infix(_) | InfixWord(_) | When(_) => (product_follows, odd_in_sign) = (false, true),
            Prefix(Unary::Neg) if product_follows => {
                let before = items[..index].last().filter(|before| !matches!(before.kind, Infix(Binary::Mul)));
                let captured = before.is_some_and(|before| level(&before.kind, JKind) >= PRODUCT);
                if captured || !odd_in_sign {
                    reaching.push(index);
                }
            }
            _ => {}
        }
    }
    reaching.reverse();
    reaching
}

/// The items' indices in postfix order. Only the minus signs in `reaching` bind as in Kind 2.
fn postfix(items: &[Item], dialect: Dialect, reaching: &[usize]) -> Vec<usize> {
    let mut order = Vec::with_capacity(items.len());
    let mut waiting: Vec<(usize, u8)> = Vec::new();
    for (index, Item { kind, .. }) in items.iter().enumerate() {
        let harmless = matches!(kind, Prefix(Unary::Neg)) && reaching.binary_search(&index).is_err();
        let own = if harmless { PREFIX } else { level(kind, dialect) };
        if matches!(kind, Infix(_) | InfixWord(_) | When(_)) {
            let complete = |&mut (_, other): &mut (usize, u8)| other > own || other == own && !groups_rightward(kind);
            order.extend(std::iter::from_fn(|| waiting.pop_if(complete)).map(|(index, _)| index));
        }
        match kind {
            Operand(_) | When(_) => order.push(index),
            _ => waiting.push((index, own)),
        }
    }
    order.extend(waiting.iter().rev().map(|&(index, _)| index));
    order
}

/// The tree for a postfix order. `visit` sees the span of each operator with its operands.
fn build(items: &[Item], order: &[usize], mut visit: impl FnMut(Span)) -> Child {
    let mut stack: Vec<(Child, Span)> = Vec::new();
    for &index in order {
        let (kind, mut span) = (&items[index].kind, items[index].span);
        let mut operand = || {
            let (child, extent) = stack.pop().expect("operands and operators alternate");
            span = span.to(extent);
            child
        };
        let kind = match kind {
            Operand(child) => {
                stack.push((child.clone(), span));
                continue;
            }
            Prefix(operator) => ExprKind::Unary(*operator, operand()),
            Conversion(ty) | MachineCast(ty) => ExprKind::Cast(ty.clone(), operand()),
            Else(choice, condition, then) => ExprKind::If(*choice, condition.clone(), then.clone(), operand()),
            ItemKind::Quantifier(which, variables) => ExprKind::Quantified(*which, variables.clone(), operand()),
            When(sample) => ExprKind::When(operand(), Box::new(sample.clone())),
            Infix(operator) | InfixWord(operator) => {
                let right = operand();
                ExprKind::Binary(*operator, operand(), right)
            }
        };
        visit(span);
        stack.push((kind.at(span), span));
    }
    stack.pop().expect("a run has an operand").0
}

/// Whether `items` has an operator on whose place the dialects disagree.
fn may_be_disputed(items: &[Item], reaching: &[usize]) -> bool {
    let has = |wanted: fn(&ItemKind) -> bool| items.iter().any(|item| wanted(&item.kind));
    let adjacent_comparisons = || {
        let mut loose = items.iter().map(|item| level(&item.kind, Velus)).filter(|&level| level <= 52);
        let mut previous = 0;
        loose.any(|level| (std::mem::replace(&mut previous, level), level) == (50, 52))
    };
    !reaching.is_empty()
        || has(|kind| matches!(kind, Infix(Binary::Fby | Binary::Xor) | When(_) | MachineCast(_)))
        || adjacent_comparisons()
}

/// The expression that `items` spell, which is `Disputed` if `dialect` leaves several readings. Its text is `text`.
pub fn group(items: &[Item], dialect: Option<Dialect>, span: Span, text: &str) -> Child {
    let reaching = reaching_minus_signs(items);
    let has_fby = items.iter().any(|item| matches!(item.kind, Infix(Binary::Fby)));
    let dialect = dialect.filter(|dialect| dialect.compiles_to_c() || !has_fby);
    if dialect.is_some() || !may_be_disputed(items, &reaching) {
        return build(items, &postfix(items, dialect.unwrap_or(JKind), &reaching), drop);
    }
    let mut orders: Vec<(Vec<usize>, Vec<&str>)> = Vec::new();
    for reader in Dialect::ALL {
        let title = match reader {
            Kind2 if has_fby => continue,
            JKind if has_fby || items.iter().any(|item| matches!(item.kind, MachineCast(_))) => "most readers",
            JKind if items.iter().any(|item| matches!(item.kind, When(_))) => continue,
            _ => reader.title(),
        };
        let order = postfix(items, reader, &reaching);
        match orders.iter_mut().find(|(known, _)| *known == order) {
            Some((_, readers)) => readers.push(title),
            None => orders.push((order, vec![title])),
        }
    }
    match &orders[..] {
        [(order, _)] => build(items, order, drop),
        _ => ExprKind::Disputed(readings(items, &orders, span, text)).at(span),
    }
}

fn readings(items: &[Item], orders: &[(Vec<usize>, Vec<&str>)], span: Span, text: &str) -> Vec<Reading> {
    let mut groups = vec![std::collections::BTreeSet::new(); orders.len()];
    let trees = orders.iter().zip(&mut groups).map(|((order, _), own)| build(items, order, |at| _ = own.insert(at)));
    let trees: Vec<Child> = trees.collect();
    let reading = |(index, expr): (usize, Child)| {
        let particular = groups[index].iter().filter(|group| !groups.iter().all(|other| other.contains(group)));
        let mut marks: Vec<(u32, &str)> = particular.flat_map(|group| [(group.start, "("), (group.end, ")")]).collect();
        marks.sort_unstable();
        let (mut marked, mut done) = (String::new(), 0);
        for (at, mark) in marks {
            let at = (at - span.start) as usize;
            marked.extend([&text[done..at], mark]);
            done = at;
        }
        marked.push_str(&text[done..]);
        let text = format!("`{}`", marked.split_whitespace().collect::<Vec<_>>().join(" "));
        Reading { readers: orders[index].1.join(", "), text, expr }
    };
    trees.into_iter().enumerate().map(reading).collect()
}
