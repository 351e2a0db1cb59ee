"""Benchmarks of this provider under Pulumi, beside terraform-provider-google under OpenTofu."""
