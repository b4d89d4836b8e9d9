//! Number tokens as Godot reads them.

use crate::tree::Literal;

/// `next` is the character after the token.
pub fn value(text: &str, next: Option<char>) -> Option<Literal> {
    let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    if !is_hex && text.contains(['.', 'e', 'E']) {
        return float(text, next);
    }
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    let number: f64 = if is_hex {
        u32::from_str_radix(&digits[2..], 16).ok().filter(|_| digits.len() <= 10)?.into()
    } else {
        digits.parse().ok()?
    };
    // Godot keeps every number as a double, and narrows it as an x86 processor does.
    Some(if digits.len() < text.len() {
        Literal::Uint(number as u64 as u32)
    } else {
        Literal::Int(i32::try_from(number as i64).unwrap_or(i32::MIN))
    })
}

fn float(text: &str, next: Option<char>) -> Option<Literal> {
    let digits = text.strip_suffix(['f', 'F']).unwrap_or(text);
    // A sign anywhere after an exponent is taken for the exponent's.
    let takes_sign = digits == text && text.contains(['e', 'E']) && !text.contains(['+', '-']);
    if takes_sign && matches!(next, Some('+' | '-')) {
        return None;
    }
    digits.parse::<f64>().ok().map(|number| Literal::Float(number as f32))
}
