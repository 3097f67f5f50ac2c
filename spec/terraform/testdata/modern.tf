/*
 * A web tier.
 */

terraform {
  required_version = "~> 1.0"
}

provider "docker" {
  host = "tcp://${var.engine_host}:2375" // the lab machine
}

provider "docker" {
  alias = "edge"
  host  = "tcp://192.0.2.9:2375"
}

variable "replicas" {
  description = "How many to run."
  type        = number # of containers
  default     = 2

  validation {
    condition     = var.replicas > 0
    error_message = "Run at least one."
  }
}

variable "first_port" { default = 8080 }

variable "settings" {
  type = map(string)
  default = {
    # Read at start.
    WORKERS = 4
    DEBUG   = false # for now
  }
}

variable "key" {
  type      = string
  sensitive = true
}

variable "mounts" {
  type    = list(object({ from = string, to = string }))
  default = []
}

locals {
  # Both tiers share it.
  web   = "shop"
  names = docker_container.web[*].name
}

resource "docker_image" "web" {
  name         = "nginx:1.27"
  keep_locally = true
}

resource "docker_container" "web" {
  name  = format("%s-%d", local.web, count.index + 1)
  count = var.replicas # one for each
  image = docker_image.web.image_id
  env   = [for name, value in var.settings : "${name}=${value}"]
  rm    = false

  ports {
    internal = 80
    external = var.first_port + count.index
  }

  labels {
    label = "tier" # for the proxy
    value = "web"
  }
  labels {
    label = "com.example.first"
    value = count.index == 0
  }

  volumes {
    container_path = "/cache"
  }

  # The operator's own.
  dynamic "volumes" {
    for_each = var.mounts
    content {
      host_path      = volumes.value.from
      container_path = volumes.value.to
    }
  }

  upload {
    file    = "/etc/tls/web.key"
    content = var.key
  }
  upload {
    file       = "/boot.sh"
    content    = file("${path.module}/boot.sh")
    executable = true
  }
  upload {
    file    = "/etc/motd"
    content = <<-EOT
      Number ${count.index}, ports from ${var.first_port + 1}.
      Home is $${HOME}.
    EOT
  }

  capabilities {
    drop = ["ALL"]
  }

  lifecycle {
    # It has the data.
    prevent_destroy = true
    ignore_changes  = [env]
  }
}

resource "docker_container" "proxy" {
  provider   = docker.edge
  for_each   = toset(["a", "b"])
  name       = "proxy-${each.key}"
  image      = "haproxy"
  command    = concat(["--to", docker_container.web[0].name], local.names)
  depends_on = [docker_image.web]
}

output "first" {
  value = docker_container.web.*.name[0]
}

output "proxies" {
  description = "By zone."
  value       = { for zone, c in docker_container.proxy : zone => c.name }
  sensitive   = true
}
# The end.
