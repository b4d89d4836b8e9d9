use super::{Outcome, Verdict, escape};

pub fn junit_report(outcomes: &[Outcome<'_>]) -> String {
    let errors = outcomes.iter().filter(|outcome| matches!(outcome.verdict, Verdict::Failed(_))).count();
    let failures = outcomes.iter().filter(|outcome| outcome.verdict.fault().is_some()).count() - errors;
    let seconds: f64 = outcomes.iter().map(|outcome| outcome.time.as_secs_f64()).sum();
    let totals = format!(
        r#"name="shadeloom" tests="{}" failures="{failures}" errors="{errors}" time="{seconds:.3}""#,
        outcomes.len()
    );
    let cases: String = outcomes.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn test_case(Outcome { case, verdict, time }: &Outcome<'_>) -> String {
    let (name, file) = (escape(&case.name), escape(&case.scene.input.to_string_lossy()));
    let head = format!(
        r#"    <testcase classname="shadeloom" name="{name}" file="{file}" time="{:.3}""#,
        time.as_secs_f64()
    );
    match (verdict, verdict.fault().as_deref().map(escape)) {
        (_, None) => format!("{head}/>\n"),
        (Verdict::Failed(error), Some(fault)) => {
            format!(
                "{head}>\n      <error message=\"{fault}\">{}</error>\n    </testcase>\n",
                escape(&error.to_string())
            )
        }
        (_, Some(fault)) => format!("{head}>\n      <failure message=\"{fault}\"/>\n    </testcase>\n"),
    }
}
