//! Mends the slips in a written program that have only one meaning, which is cheaper than another attempt.

mod python;
mod sql;

use sonde_protocol::{Profile, Program};

use crate::validate::parsing;

pub fn mended(program: Program, profile: &Profile) -> Program {
    let mend = || match &program {
        Program::Python(source) => python::mended(source, profile).map(Program::Python),
        Program::Sql(query) => sql::mended(query, profile).map(Program::Sql),
        Program::Recipe(_) => None,
    };
    parsing(&program, mend).flatten().unwrap_or(program)
}

#[cfg(test)]
mod tests {
    use sonde_protocol::{ColumnProfile, TableProfile};

    use super::*;

    fn text(program: Program) -> String {
        let columns = ["Total", "Country"].map(|name| ColumnProfile { name: name.into(), ..ColumnProfile::default() });
        let tables = vec![TableProfile { name: "Invoice".into(), columns: columns.into(), ..TableProfile::default() }];
        mended(program, &Profile { tables, ..Profile::default() }).text()
    }

    #[test]
    fn python_uses_the_loaded_table_and_answers_with_what_it_prints() {
        assert_eq!(
            text(Program::Python("data = pd.read_csv('x.csv')\nm = data.Total.mean()\nprint(f'Mean: {m:.2f}')".into())),
            "data = df\nm = data.Total.mean()\nprint(f'Mean: {m:.2f}')\nresult = {\"m\": m}"
        );
        let sound = "result = df.Total.sum()\nprint(len(df))";
        assert_eq!(text(Program::Python(sound.into())), sound);
    }

    #[test]
    fn two_minus_signs_do_not_become_a_comment() {
        let query = "SELECT - -total FROM invoice";
        assert_eq!(text(Program::Sql(query.into())), r#"SELECT - -"Total" FROM "Invoice""#);
    }

    #[test]
    fn sql_names_take_the_case_of_the_data_but_an_alias_keeps_its_own() {
        assert_eq!(
            text(Program::Sql(
                "SELECT country, SUM(invoice.total) AS total FROM invoice GROUP BY country ORDER BY total".into()
            )),
            r#"SELECT "Country", SUM("Invoice"."Total") AS total FROM "Invoice" GROUP BY "Country" ORDER BY total"#
        );
    }
}
