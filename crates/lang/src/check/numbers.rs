//! Number tokens as C writes them.

use crate::tree::Literal;

/// Decimal, octal and hexadecimal integers with an optional `u`, and floats with an optional `f`.
pub fn c_number(text: &str) -> Option<Literal> {
    let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    if !is_hex && text.contains(['.', 'e', 'E', 'f', 'F']) {
        return text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok().map(Literal::Float);
    }
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    let value = match digits.as_bytes() {
        _ if is_hex => u32::from_str_radix(&digits[2..], 16),
        [b'0', _, ..] => u32::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    value.ok().map(
        |value| if digits.len() < text.len() { Literal::Uint(value) } else { Literal::Int(value as i32) },
    )
}
