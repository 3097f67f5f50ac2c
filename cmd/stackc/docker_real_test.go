//go:build docker

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/spec/shared"
)

// kubeletShape is the kubelet's container, less its privilege and its hold on the host.
const kubeletShape = `
param registry: string {}
param folder: string {}
param kubeconfig: string { hidden = true }

lookup latest: Docker::RegistryImage { name = "${param.registry}/lab/box:v1" }

resource image: Docker::Image {
  name          = latest.name
  pull_triggers = [latest.sha256_digest]
}

resource kubelet: Docker::Container {
  image   = image.image_id
  name    = "stackc-test-kubelet"
  command = ["sh", "-c", "cd /etc/kubernetes && cat kubeconfig /ca.crt manifests/.empty /certs/root /etc/hosts > /log/new && busybox mv /log/new /log/seen && sleep 600"]
  upload  = [
    { file = "/etc/kubernetes/kubeconfig", content = param.kubeconfig },
    { file = "/ca.crt", content = "ca;" },
    { file = "/etc/kubernetes/manifests/.empty", content = "" },
  ]
  volumes = [
    { container_path = "/etc/kubernetes", host_path = "${param.folder}/kubernetes" },
    { container_path = "/certs", host_path = "${param.folder}/certs", read_only = true },
    { container_path = "/log", host_path = param.folder },
  ]
  host         = [{ host = "k8s.example", ip = "192.0.2.7" }]
  network_mode = "host"
  must_run     = false
}
`

func TestKubeletShapeOnRealDocker(t *testing.T) {
	lab := shared.DockerLab(t)
	p := newProject(t, "DOCKER_HOST="+lab.Host)
	api, err := client.New(client.WithHost(lab.Host))
	p.ok(err)
	p.write("stack.kdsl", kubeletShape)
	p.ok(os.Mkdir(filepath.Join(p.dir, "certs"), 0o700))
	p.write("certs/root", "root;")
	deploy := func() (client.ContainerInspectResult, string) {
		t.Helper()
		r := p.stackc("deploy", "stack.kdsl", "--yes", "-P", "registry="+lab.Registry, "-P", "folder="+p.dir, "-P", "kubeconfig=kubeconfig;")
		result, err := api.ContainerInspect(t.Context(), "stackc-test-kubelet", client.ContainerInspectOptions{})
		p.ok(err)
		return result, r.stderr.String()
	}
	readsItsUploads := func() {
		t.Helper()
		path := filepath.Join(p.dir, "seen")
		seen, err := os.ReadFile(path)
		for limit := time.Now().Add(2 * time.Minute); err != nil && time.Now().Before(limit); seen, err = os.ReadFile(path) {
			time.Sleep(20 * time.Millisecond)
		}
		if !strings.HasPrefix(string(seen), "kubeconfig;ca;root;") || !strings.Contains(string(seen), "192.0.2.7\tk8s.example") {
			t.Fatalf("the container read %q (%v)", seen, err)
		}
		p.ok(os.Remove(path))
	}
	defer func() { _ = p.command("destroy", "--yes").Run() }() // after a failure

	first, _ := deploy()
	readsItsUploads()
	if again, said := deploy(); again.Container.ID != first.Container.ID || again.Container.State.StartedAt != first.Container.State.StartedAt ||
		!again.Container.State.Running || !strings.Contains(said, "no changes") {
		t.Errorf("a second deploy said:\n%s", said)
	}

	p.ok(lab.Push("v1"))
	second, said := deploy()
	if second.Container.ID == first.Container.ID || second.Container.Image == first.Container.Image {
		t.Errorf("after a push, the deploy said:\n%s", said)
	}
	readsItsUploads()

	p.stackc("destroy", "--yes")
	for _, made := range []client.ContainerInspectResult{first, second} {
		_, container := api.ContainerInspect(t.Context(), made.Container.ID, client.ContainerInspectOptions{})
		if _, image := api.ImageInspect(t.Context(), made.Container.Image); !errdefs.IsNotFound(container) || !errdefs.IsNotFound(image) {
			t.Errorf("after destroy, reading the container gives %v, and its image %v", container, image)
		}
	}
}
