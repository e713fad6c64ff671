fn main() {
    // sqlx embeds the migrations, and cannot tell cargo about a new file.
    println!("cargo::rerun-if-changed=../../migrations");
}
