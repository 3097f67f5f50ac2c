package docker_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/chaos"
)

// contract holds for a simulated engine and a real one alike.
var contract = map[string]func(*bench){
	"life":              life,
	"update and drift":  updateAndDrift,
	"exits":             exits,
	"bad image":         badImage,
	"crashes":           crashes,
	"lost answer":       lostAnswer,
	"strangers":         strangers,
	"foreign image":     foreignImage,
	"shared image":      sharedImage,
	"read-only uploads": readOnlyUploads,
	"host network":      hostNetwork,
	"shared data":       sharedData,
	"refusal":           refusal,
	"heat":              heatContainer,
	"failed version":    failedVersion,
}

func TestContractOnSimulator(t *testing.T) {
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, _, _ := simulated(t)
			test(b)
		})
	}
}

const trackedImage = `
lookup latest: Docker::RegistryImage { name = "IMAGE" }
resource image: Docker::Image {
  name          = latest.name
  pull_triggers = [latest.sha256_digest]
}
output image { value = image.id }
`

// box returns a container that sleeps, but for the properties given, one to an argument.
func box(properties ...string) string {
	all := strings.Join(properties, "\n")
	for _, usual := range []string{`name = "NAME"`, `image = image.id`, `command = ["sleep", "600"]`, `network_mode = "none"`} {
		if key, _, _ := strings.Cut(usual, "="); !strings.Contains("\n"+all, "\n"+key) {
			all += "\n" + usual
		}
	}
	return "resource box: Docker::Container {\n" + all + "\n}\n"
}

const uploads = `upload = [
  { file = "/etc/app/a.conf", content = "one\n" },
  { file = "/etc/app/empty/.keep", content = "" },
  { file = "/run.sh", content_base64 = "AP8=", executable = true },
  { file = "/key", content = "k", permissions = "0600" },
]`

func life(b *bench) {
	template := trackedImage + box(uploads, `env = ["A=b c"]`, `labels = { tier = "web" }`, `host = [{ host = "api", ip = "192.0.2.1" }]`,
		`volumes = [{ container_path = "/scratch" }]`, `memory = 64`, `cpu_shares = 512`, `destroy_grace_seconds = 1`)
	b.deploy(template, "create box, create image")
	first := b.inspect(b.name)
	b.equal("the container", fmt.Sprint(first.State.Running, first.Config.Env[0], first.Config.Labels["tier"], first.HostConfig.ExtraHosts), "trueA=b cweb[api:192.0.2.1]")
	b.equal("the image's id", b.output("image").Text(), first.Image)
	for path, want := range map[string]string{"/etc/app/a.conf": `644 "one\n"`, "/etc/app/empty/.keep": `644 ""`, "/run.sh": `744 "\x00\xff"`, "/key": `600 "k"`} {
		b.equal(path, b.file(b.name, path), want)
	}

	b.ok(b.push(b.image))
	b.deploy(template, "replace box, replace image")
	second := b.inspect(b.name)
	if second.ID == first.ID || second.Image == first.Image || len(b.containers()) != 1 || b.imageID(first.Image) != "" {
		b.Errorf("after a push, the containers are %v and the old image is %q", b.containers(), b.imageID(first.Image))
	}
	b.destroy()
	b.isEmpty()
}

func updateAndDrift(b *bench) {
	b.deploy(trackedImage+box(), "*")
	id := b.inspect(b.name).ID
	template := trackedImage + box(`name = "NAME-2"`, `restart = "on-failure"`, `max_retry_count = 3`)
	check := func() {
		b.Helper()
		b.deploy(template, "update box")
		c := b.inspect(id)
		b.equal("the container", fmt.Sprint(c.Name, c.HostConfig.RestartPolicy, c.State.Running), "/"+b.name+"-2{on-failure 3} true")
	}
	check()
	must(b.api.ContainerRename(b.Context(), id, client.ContainerRenameOptions{NewName: b.name + "-meddled"}))
	check()
	must(b.api.ContainerUpdate(b.Context(), id, client.ContainerUpdateOptions{RestartPolicy: &container.RestartPolicy{Name: "no"}}))
	check()
	must(b.api.ContainerStop(b.Context(), id, client.ContainerStopOptions{Timeout: new(0)}))
	check()

	must(b.api.ContainerRemove(b.Context(), id, client.ContainerRemoveOptions{Force: true}))
	b.deploy(template, "create box")
	// To name the engine that it is on is no change.
	b.deploy(strings.Replace(template, "max_retry_count", `engine = "`+b.address+`"`+"\nmax_retry_count", 1), "")
	b.destroy()
	b.isEmpty()
}

func exits(b *bench) {
	b.settle = time.Minute // an exit ends it
	const command = `command = ["sh", "-c", "exit 3"]`
	b.fails(trackedImage+box(command), "exited at once with status 3", "must_run = false")
	b.deploy(trackedImage+box(command, "must_run = false"), "replace box")
	b.destroy()
	b.isEmpty()
}

func badImage(b *bench) {
	missing := b.image + "-missing"
	if b.withdraw != nil {
		b.ok(b.withdraw(missing))
	}
	b.deploy(trackedImage+box(), "*")
	id := b.inspect(b.name).ID
	b.fails(trackedImage+box(`image = "IMAGE-missing"`), "cannot pull "+missing)
	b.fails(trackedImage+box(`image = "sha256:`+strings.Repeat("a", 64)+`"`), "only a name can be pulled")
	b.fails(strings.Replace(trackedImage, "IMAGE", "IMAGE-missing", 1)+box(), "its registry has no image")
	b.equal("whether the old container runs", b.inspect(id).State.Running, true)
	b.destroy()
	b.isEmpty()
}

func crashes(b *bench) {
	template := trackedImage + box(uploads)
	for _, at := range []struct {
		method, path string
		lands        bool
	}{
		{http.MethodPost, "/images/create", true}, {http.MethodPost, "/containers/create", true}, {http.MethodPut, "/archive", true},
		{http.MethodPost, "/start", false}, {http.MethodPost, "/start", true},
	} {
		for _, carriesOn := range []bool{true, false} {
			b.crashAt(at.method, at.path, at.lands)
			b.fails(template, "")
			if b.meddle = nil; carriesOn {
				b.deploy(template, "*")
				b.equal(fmt.Sprint("after a crash at ", at, " the result"), []any{len(b.containers()), b.inspect(b.name).State.Running, b.file(b.name, "/key")}, `[1 true 600 "k"]`)
			}
			b.destroy()
			b.isEmpty()
		}
	}
}

func lostAnswer(b *bench) {
	var creates atomic.Int32
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if !strings.HasSuffix(r.URL.Path, "/create") {
			return send.RoundTrip(r)
		}
		creates.Add(1)
		land(r, send)
		return nil, errors.New("connection reset")
	}
	b.deploy(trackedImage+box(uploads), "create box, create image")
	b.equal("the result", []any{creates.Load(), len(b.containers()), b.inspect(b.name).State.Running}, "[2 1 true]")
	b.destroy()
	b.isEmpty()
}

func strangers(b *bench) {
	b.deploy(trackedImage, "create image")
	namesake := b.stranger(b.name, b.image, nil)
	b.fails(trackedImage+box(), "has another container named "+b.name, "left alone")
	b.deploy(trackedImage+box(`name = "NAME-own"`), "create box")
	b.fails(trackedImage+box(), "has another container named "+b.name, "left alone") // as a rename

	// A container of an image that was committed from the stack's has all of its labels.
	labels := b.inspect(b.name + "-own").Config.Labels
	b.deploy(trackedImage, "delete box")
	b.ok(b.push(b.image))
	heir := b.stranger(b.name+"-heir", b.pull(), labels)
	b.deploy(trackedImage+box(`name = "NAME-own"`), "*")
	b.destroy()
	b.equal("the number of containers left", len(b.containers()), 2)
	for _, id := range []string{namesake, heir} {
		if c := b.inspect(id); c.State.Status != container.StateCreated || b.imageID(c.Image) == "" {
			b.Errorf("a stranger is %s, and its image is %q", c.State.Status, b.imageID(c.Image))
		}
	}
}

func foreignImage(b *bench) {
	theirs := b.pull()
	b.deploy(trackedImage, "create image")
	b.destroy()
	b.equal("an image that was there before", b.imageID(b.image), theirs)

	// Nor does a pull that moves their name make it the stack's to remove.
	b.deploy(trackedImage, "create image")
	b.ok(b.push(b.image))
	must(b.api.ImageTag(b.Context(), client.ImageTagOptions{Source: theirs, Target: b.image}))
	b.deploy(trackedImage, "replace image")
	newer := b.output("image").Text()
	b.destroy()
	b.equal("the images", []bool{newer != theirs, b.imageID(theirs) == theirs, b.imageID(b.image) == newer}, "[true true true]")
}

func sharedImage(b *bench) {
	image := func(name, more string) string {
		return "resource " + name + ": Docker::Image {\nname = \"IMAGE\"\n" + more + "\n}\n"
	}
	b.deploy(image("one", `pull_triggers = ["a"]`), "create one")
	id := b.imageID(b.image)
	b.deploy(image("one", `pull_triggers = ["b"]`), "replace one")
	b.deploy(image("one", `pull_triggers = ["b"]`)+image("two", ""), "create two")
	b.deploy(image("two", ""), "delete one")
	b.equal("an image that is still wanted", b.imageID(b.image), id)
	b.destroy()
	b.isEmpty()

	b.deploy(image("one", "")+image("two", ""), "create one, create two")
	b.deploy(image("one", "")+image("two", "keep_locally = true"), "update two")
	b.destroy()
	b.equal("an image that is kept", b.imageID(b.image), id)
}

func readOnlyUploads(b *bench) {
	volume := `volumes = [{ host_path = "` + b.TempDir() + `", container_path = "/data" }]`
	b.deploy(trackedImage+box(`read_only = true`, volume, `upload = [{ file = "/data/deep/a", content = "a" }]`), "*")
	b.equal("the file", b.file(b.name, "/data/deep/a"), `644 "a"`)
	b.destroy()
	b.isEmpty()
}

// hostNetwork has containers that hold ports which no template shows.
func hostNetwork(b *bench) {
	template := func(more string) string { return trackedImage + box(`name = null`, `network_mode = "host"`, more) }
	b.deploy(template(`env = ["V=1"]`), "*")
	old := b.containers()[0]
	var overlapped, refuse atomic.Bool
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/start") && !strings.Contains(r.URL.Path, old) {
			overlapped.Store(overlapped.Load() || b.inspect(old).State.Running)
			if refuse.Load() {
				return nil, errors.New("no start")
			}
		}
		return send.RoundTrip(r)
	}
	refuse.Store(true)
	b.fails(template(`env = ["V=2"]`), "cannot start the container")
	b.equal("whether the old one runs again", b.inspect(old).State.Running, true)
	refuse.Store(false)
	b.deploy(template(`env = ["V=2"]`), "delete box, replace box") // the one that failed goes too
	b.equal("the result", []any{overlapped.Load(), len(b.containers())}, "[false 1]")
	b.deploy(chaos.Destroy, "delete box, delete image")
	b.isEmpty()
}

func heatContainer(b *bench) {
	// The type has no network mode, and an engine without a bridge gives it none.
	folder := b.TempDir()
	on := func(command, policy string) string {
		return `heat_template_version: 2018-08-31
resources:
  job:
    type: DockerInc::Docker::Container
    properties:
      docker_endpoint: ` + b.address + `
      name: NAME
      image: IMAGE
      cmd: ` + command + `
      env: [PASSWORD=hunter2]
      volumes: {` + folder + `: {bind: /data, mode: ro}, /scratch: {}}
      restart_policy: {Name: "` + policy + `"}
outputs:
  logs: {value: {get_attr: [job, logs]}}
  last: {value: {get_attr: [job, logs_tail]}}
  info: {value: {get_attr: [job, info]}}
`
	}
	delete(b.env, "DOCKER_HOST")
	b.settle = time.Minute // an exit ends it
	b.fails(on(`[sh, -c, exit 4]`, "no"), "exited at once with status 4")
	b.deploy(on(`[sh, -c, echo hello]`, "no"), "replace job")
	b.equal("the logs", []string{b.output("logs").Text(), b.output("last").Text()}, "[hello\n hello]")
	info := b.output("info")
	b.equal("the volumes", info.Get("HostConfig").Get("Binds").Items()[0].Text(), folder+":/data:ro")
	b.equal("whether info has the environment", strings.Contains(string(info.JSON()), "hunter2"), false)
	b.deploy(on(`[sh, -c, echo hello]`, "on-failure"), "update job")
	b.equal("the policy", b.inspect(b.name).HostConfig.RestartPolicy.Name, "on-failure")
	b.destroy()
	b.equal("the containers left", b.containers(), "[]")
}
