//! The text format, on chosen and on random input.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shadeloom_godot_files::{Document, Resource};
use shadeloom_source::{Diagnostic, Source};

const EVERY_KIND: &str = r#"; a comment
flag = true
nothing = null
small = -1.5e-3
endless = -inf
name = &"größe\u00e9"
"quoted key" = NodePath("A/B")
typed = Array[int]([1, 2, 3,])
table = Dictionary[String, Color]({"a": Color(1, 0.5, 0, 1)})
listed = PackedByteArray(1, 2, 255)
encoded = PackedByteArray("AQL/")
event = Object(InputEventKey,"text":")","keys":[1])
moved = Transform3D(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)
"#;

fn parse(properties: &str) -> Result<Arc<Resource>, Diagnostic> {
    let text = format!("[gd_resource type=\"Resource\" format=4]\n[resource]\n{properties}");
    Ok(Document::parse(&Source::new("a.tres", text))?.resource().unwrap().clone())
}

#[test]
fn every_kind_of_value_is_read() -> Result<(), Diagnostic> {
    let read = parse(EVERY_KIND)?;
    assert!(read.bool("flag", false)? && read.get("nothing").is_none());
    assert_eq!([read.float("small", 0.0)?, read.float("endless", 0.0)?], [-0.0015, f32::NEG_INFINITY]);
    assert_eq!([read.text("name", "")?, read.text("quoted key", "")?], ["größeé", "A/B"]);
    assert_eq!(read.floats("typed")?, [1.0, 2.0, 3.0]);
    assert_eq!(read.get("table").unwrap().dictionary()?.floats("a")?, [1.0, 0.5, 0.0, 1.0]);
    assert_eq!([read.bytes("listed")?, read.bytes("encoded")?], [[1, 2, 255]; 2]);
    assert_eq!(read.transform3d("moved")?.transform_point3(glam::Vec3::X).to_array(), [11.0, 15.0, 19.0]);
    Ok(())
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(parse(&format!("a = {}", "[".repeat(100_000))).unwrap_err().code(), "limit");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn embedded_text_points_at_its_place(before in "[a-zé\"\\\\\n]{0,20}", after in "[a-z\"\\\\]{0,20}") {
        let text = format!("{before}MARK{after}");
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
        let source = parse(&format!("code = \"{escaped}\""))?.get("code").unwrap().source()?;
        prop_assert_eq!(source.text(), text);
        let place = source.location(before.len()..before.len() + 4);
        prop_assert_eq!(place.text(), "MARK");
    }

    #[test]
    fn damage_gives_a_value_or_an_error_with_a_line(
        start in 0..EVERY_KIND.len(),
        length in 0..400usize,
        insertion in "[\\[\\](){}\",:=;#&\\\\é0-9\n]{0,3}",
    ) {
        let [start, end] = [start, start + length].map(|place| EVERY_KIND.floor_char_boundary(place));
        if let Err(fault) = parse(&format!("{}{insertion}{}", &EVERY_KIND[..start], &EVERY_KIND[end..])) {
            prop_assert!(fault.location().is_some_and(|location| location.line() > 2), "{}", fault);
        }
    }
}
