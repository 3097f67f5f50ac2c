package shared

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// Docker is the engine and the registry of ../shared/lab/docker-lab.
type Docker struct {
	Host, Registry string
	script         string
}

// DockerLab returns the running lab. STACKC_TEST_DOCKER_HOST must name its engine,
// so that no test makes containers where nobody asked for them.
func DockerLab(t testing.TB) Docker {
	t.Helper()
	lab := Docker{script: Path(t, "lab/docker-lab")}
	exports, err := exec.Command(lab.script, "env").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range strings.Fields(string(exports)) {
		switch name, text, _ := strings.Cut(word, "="); name {
		case "DOCKER_HOST":
			lab.Host = text
		case "LAB_REGISTRY":
			lab.Registry = text
		}
	}
	if lab.Host == "" || os.Getenv("STACKC_TEST_DOCKER_HOST") != lab.Host {
		t.Fatalf("run %s up, and set STACKC_TEST_DOCKER_HOST to %s", lab.script, lab.Host)
	}
	return lab
}

// pushing is held because the script builds every image in one folder.
var pushing sync.Mutex

// Push puts a new build of the image lab/box under a tag.
func (d Docker) Push(tag string) error {
	pushing.Lock()
	defer pushing.Unlock()
	if output, err := exec.Command(d.script, "push", tag).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
