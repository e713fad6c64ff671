//! Operators whose meaning goes by the types on their two sides, where DataFusion's would mislead.

use datafusion::arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::{DFSchema, Result, ScalarValue, not_impl_err, plan_err};
use datafusion::functions::expr_fn::{date_part, nanvl};
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawBinaryExpr};
use datafusion::logical_expr::{Expr, ExprSchemable, cast, lit};
use datafusion::sql::sqlparser::ast::BinaryOperator::{
    self, BitwiseXor, Divide, Eq, Gt, GtEq, Lt, LtEq, Minus, NotEq, Plus,
};

/// Nanoseconds would end in 2262, and many a table has a 9999.
const TIME: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

#[derive(Debug)]
pub struct Operators;

impl ExprPlanner for Operators {
    fn plan_binary_op(&self, raw: RawBinaryExpr, schema: &DFSchema) -> Result<PlannerResult<RawBinaryExpr>> {
        let RawBinaryExpr { op, left, right } = raw;
        // A side that has no type is DataFusion's to report.
        let [a, b] = [&left, &right].map(|side| side.get_type(schema).unwrap_or(DataType::Null));
        let (adds_hours, adds_to_hours) = (may_have_hours(&right, &b), may_have_hours(&left, &a));
        let (left, right) = (operand(left, &op, [&a, &b], adds_hours)?, operand(right, &op, [&b, &a], adds_to_hours)?);
        Ok(match op {
            BitwiseXor => return not_impl_err!("^ is no power here; write power(a, b)"),
            // NaN is shown as missing, but would sort first and spoil a mean.
            Divide => {
                PlannerResult::Planned(nanvl(left / cast(right, DataType::Float64), lit(ScalarValue::Float64(None))))
            }
            op => PlannerResult::Original(RawBinaryExpr { op, left, right }),
        })
    }
}

/// One side, by its own type and that of the other.
fn operand(side: Expr, op: &BinaryOperator, [own, other]: [&DataType; 2], meets_hours: bool) -> Result<Expr> {
    use DataType::{Boolean, Date32, Duration, Int64, Interval, Timestamp, UInt64, Utf8};
    let compares = matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq);
    Ok(match (own, other) {
        (Date32 | Timestamp(..), _) if compares && other.is_numeric() => {
            return plan_err!("a date cannot be coerced to a number; compare it with a date such as '2024-01-31'");
        }
        // Ranks have no sign, so their difference would wrap around.
        (UInt64, _) => cast(side, Int64),
        (Boolean, _) if other.is_numeric() => cast(side, Int64),
        // Days and hours would be compared apart, and 36 hours be less than one day.
        (Duration(_) | Interval(_), Duration(_) | Interval(_)) if compares => date_part(lit("epoch"), side),
        (Date32, _) if meets_hours && matches!(op, Plus | Minus) => cast(side, TIME),
        (Date32 | Utf8 | Timestamp(..), Timestamp(..)) | (Timestamp(..), Date32 | Utf8) if compares || *op == Minus => {
            cast(side, TIME)
        }
        (Utf8, Date32) if *op == Minus => cast(side, Date32),
        _ => side,
    })
}

fn may_have_hours(side: &Expr, kind: &DataType) -> bool {
    match side {
        Expr::Literal(ScalarValue::IntervalMonthDayNano(Some(interval)), _) => interval.nanoseconds != 0,
        _ => matches!(kind, DataType::Interval(_) | DataType::Duration(_)),
    }
}
