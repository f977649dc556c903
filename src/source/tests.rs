use proptest::prelude::*;

use super::*;
use crate::tuner::Kind;

fn parameter(name: &str, start: f64) -> Parameter {
    let kind = if start.fract() == 0.0 { Kind::Integer } else { Kind::Real };
    Parameter { name: name.to_owned(), kind, start, min: -1e6, max: 1e6, gains: None }
}

fn applied(path: &str, source: &str, name: &str, start: f64, value: f64) -> (String, Outcome) {
    let files = [SourceFile { path: path.into(), content: source.into() }];
    let Applied { mut contents, mut outcomes } = apply(&files, &[parameter(name, start)], &[value]);
    (String::from_utf8(contents.remove(0)).unwrap(), outcomes.remove(0).1)
}

/// The `@` marks the one place at which 75 must become -8.
#[track_caller]
fn assert_replaces(path: &str, name: &str, source: &str) {
    let expected = (source.replace('@', "-8"), Outcome::Replaced);
    assert_eq!(applied(path, &source.replace('@', "75"), name, 75.0, -8.0), expected);
}

#[test]
fn a_value_is_found_in_each_form_of_declaration() {
    for source in [
        "constexpr int RfpMargin = @;  // RfpMargin = 75\r\n",
        "// Lines may end in a carriage return.\r#define RfpMargin @\rint x;",
        "int Other = 75, RfpMargin=@, RfpMarginDeep = 75;",
        "#define RfpMargin @\n#define Other 75\n",
        "#define RFP_MARGIN (@)\nint x;",
        "inline constexpr Value RfpMargin{@};",
        "static Value RfpMargin = Value(@);",
        "TUNE_INT(Other, 75, 0, 75)\nTUNE_INT(RfpMargin, @, 0, 75)\n",
        "#include <array>\n#endif\nPARAM(int, RfpMargin, @, 75, 200);",
        "Tunable RfpMargin(\"RfpMargin\", @, 0, 200);",
        "auto RfpMargin = Tunable<int>{\"RfpMargin\", @, 0, 200};",
        "options[\"Rfp Margin\"] << Option(@, 0, 200);",
        "options.add(\"RfpMargin\", Option(@, 0, 200));",
        "pub const RFP_MARGIN: i32 = @; fn f<'a>(x: &'a u8) -> char { '\"' }",
        "static RFP_MARGIN: AtomicI32 = AtomicI32::new(@);",
        "tunable_params! {\n    razor = 75, 0, 200, 5;\n    rfp_margin = @, 75, 200, 5;\n}",
        "define!(\n    i32 rfp_margin: @;\n    f32 other: 75.0;\n);",
        "params![(razor, i32, 75, 0, 200), (rfp_margin, i32, @_i32, 0, 200)];",
        "settings! { margin: \"RfpMargin\" = @ in 10..=250, }",
        "pub const fn rfp_margin() -> i32 { @ }",
        "const int RfpMargin = @; int rfp_margin = 75;",
        "int RfpMargin = @; /* RfpMargin = 75; */ char *s = \"RfpMargin = 75;\";",
        "int RfpMargin = @; int f() { return max(RfpMargin, 75) + (RfpMargin == 75 ? RfpMargin : 75); }",
        "int RfpMargin = @; void reset() { RfpMargin = 0; }",
    ] {
        assert_replaces("engine.cpp", "RfpMargin", source);
    }
    assert_replaces("engine.py", "RfpMargin", "# RFP_MARGIN = 75\nRFP_MARGIN: int = @\nother = 75\n");
    assert_replaces("weights.toml", "RfpMargin", "param = [{ name = \"RfpMargin\", start = @, min = 75 }]");
}

#[test]
fn an_element_is_found_by_its_indices() {
    for source in [
        "int Bonus[2][3] = {\n  { 75, 75, 75 }, // {75, 75}\n  { 75, 75, @ },\n};",
        "int Bonus[COLOURS][PIECES] = {{}, {0, max(75, 75), @}};",
        "int Bonus[2][3] = {75, 75, 75, 75, 75, @};",
        "constexpr std::array<std::array<int, 3>, 2> Bonus = {{{75, 75, 75}, {75, 75, @}}};",
        "const BONUS: [[i32; 3]; 2] = [[75, 75, 75], [75, 75, @]];",
        "Triple Bonus[] = {T(75, 75, 75), T(75, 75, @)};\nint x = Bonus[1][2];",
        "add(\"Bonus[1][1]\", 75); add(\"Bonus[1][2]\", @);",
    ] {
        assert_replaces("engine.cpp", "Bonus[1][2]", source);
    }
    for source in ["int Bonus[2][2] = {75, 75, 75, 75, 75, 75};", "const BONUS: [[i32; 3]; 2] = [[75; 3]; 2];"] {
        assert_eq!(applied("engine.cpp", source, "Bonus[1][2]", 75.0, 8.0), (source.to_owned(), Outcome::Missing));
    }
}

#[test]
fn a_literal_keeps_its_form() {
    for (old, start, value, new) in [
        ("0.75f", 0.75, 1.0, "1.0f"),
        ("-.5", -0.5, 0.125, "0.125"),
        ("2.", 2.0, 3.0, "3.0"),
        ("0.3333333_f32", 0.333333, 0.4, "0.4_f32"),
        ("1.5e-3", 0.0015, 0.002, "0.002"),
        ("16'384u", 16384.0, 15000.0, "15000u"),
        ("0x40", 64.0, 90.0, "0x5A"),
        ("true", 1.0, 0.0, "false"),
        ("Param(0.94, 0.5, 1.5, 0.05, 100)", 94.0, 107.0, "Param(1.07, 0.5, 1.5, 0.05, 100)"),
    ] {
        let expected = (format!("auto X = {new};"), Outcome::Replaced);
        assert_eq!(applied("engine.cpp", &format!("auto X = {old};"), "X", start, value), expected);
    }
}

#[test]
fn a_doubtful_place_is_left_alone() {
    let places = |lines: &[usize]| lines.iter().map(|line| format!("a.c:{line}")).collect();
    for (source, outcome) in [
        ("// int Margin = 75;\nint MarginDeep = 75;", Outcome::Missing),
        ("int Margin = 75 * Depth;", Outcome::Missing),
        ("int Margin = 75\n    + Depth;", Outcome::Missing),
        ("int x = std::max(Margin, 75);", Outcome::Missing),
        ("int Margin = 8;", Outcome::Present),
        ("\nint Margin = 750;", Outcome::OtherValue("a.c:2".into(), "750".into())),
        ("#if A\nint Margin = 75;\n#else\nint Margin = 75;\n#endif", Outcome::Ambiguous(places(&[2, 4]))),
        ("int margin = 75;\nadd(\"Margin\", 75);", Outcome::Ambiguous(places(&[1, 2]))),
    ] {
        assert_eq!(applied("a.c", source, "Margin", 75.0, 8.0), (source.to_owned(), outcome));
    }
    assert_eq!(applied("a.c", "int Margin = 75;", "Margin", 75.0, 7.5).1, Outcome::WrongType("a.c:1".into()));
}

#[test]
fn two_parameters_never_share_a_literal() {
    let files = [SourceFile { path: "a.c".into(), content: "int A_B = 1;".into() }];
    let Applied { contents, outcomes } = apply(&files, &[parameter("aB", 1.0), parameter("Ab", 1.0)], &[2.0, 3.0]);
    assert_eq!(contents[0], files[0].content);
    assert!(outcomes.iter().all(|(_, outcome)| matches!(outcome, Outcome::Ambiguous(_))), "{outcomes:?}");
}

const PIECES: &str = r#"(X|75|int |[-=,;:()\[\]{}<>"'/*.\n é]|0x|#define ){0,24}"#;

proptest! {
    #![proptest_config(crate::tests::seeded(2000))]

    #[test]
    fn any_text_changes_by_one_literal_at_most(source in PIECES) {
        for name in ["X", "X[0]", "X[0][1]"] {
            let (result, outcome) = applied("a.c", &source, name, 75.0, 99.0);
            prop_assert_eq!(result != source, outcome == Outcome::Replaced);
            prop_assert!(result.matches("99").count() <= 1);
            prop_assert_eq!(result.matches('X').count(), source.matches('X').count());
        }
    }
}
