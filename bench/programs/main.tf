# The OpenTofu program: one resource for each certificate in workload.json.

terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

locals {
  pairs = jsondecode(file("workload.json")).certificates
}

resource "google_certificate_manager_certificate" "each" {
  count = length(local.pairs)
  name  = "certificate-${count.index}"

  self_managed {
    pem_certificate = local.pairs[count.index].chain
    pem_private_key = local.pairs[count.index].key
  }
}
