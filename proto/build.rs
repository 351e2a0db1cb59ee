//! Builds the tonic stubs with protox, so that no system `protoc` is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=pulumi");
    let descriptors = protox::compile(["pulumi/provider.proto", "pulumi/engine.proto"], ["."])?;
    tonic_prost_build::configure()
        .extern_path(".google.protobuf.Struct", "crate::shallow::Struct")
        .btree_map(".")
        .compile_fds(descriptors)?;
    Ok(())
}
