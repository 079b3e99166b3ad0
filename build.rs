fn main() {
    // `include_dir!` does not tell Cargo about files that are added to the folder.
    println!("cargo::rerun-if-changed=patterns");
}
