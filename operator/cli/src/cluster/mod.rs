pub mod operator;
pub mod password;
pub mod report;
