variable "count" {
  default = "2"
}

variable "debug" {
  default = "false"
}

variable "args" {
  type    = "list"
  default = ["-v"]
}

variable "images" {
  type = "map"

  default {
    eu = "app:1"
  }
}

data "docker_registry_image" "app" {
  name = "${lookup(var.images, var.region)}"
}

resource "docker_image" "app" {
  name          = "${data.docker_registry_image.app.name}"
  pull_triggers = ["${data.docker_registry_image.app.sha256_digest}"]
}

resource "docker_container" "app" {
  count      = "${var.count}"
  name       = "app-${count.index}"
  image      = "${docker_image.app.latest}"
  command    = ["run", "${var.args}"]
  privileged = "${var.debug ? 1 == 1 : false}"
  must_run   = "true"
  memory     = "256"
  depends_on = ["docker_image.app"]

  labels {
    zone = "${element(var.zones, count.index)}"
  }

  ports = [
    # The only one.
    {
      internal = "80"
      ip       = "127.0.0.1"
    },
  ]

  lifecycle {
    ignore_changes = ["image"]
  }
}

output "addresses" {
  value = "${join(",", docker_container.app.*.ip_address)}"
}

output "last" {
  value = "${element(docker_container.app.*.name, docker_container.app.count - 1)} ${docker_container.app.0.id}"
}
