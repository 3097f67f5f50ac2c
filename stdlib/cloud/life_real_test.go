//go:build cloud

package cloud_test

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/cloud"
)

var alone = flag.Bool("alone", false, "also replace each resource by itself on the real cloud")

func TestLivesOnRealCloud(t *testing.T) {
	name := os.Getenv("STACKC_TEST_CLOUD")
	if name == "" {
		t.Fatal("set STACKC_TEST_CLOUD to the entry of clouds.yaml to test against")
	}
	r := newRun(t, cloud.Options{Name: name, Getenv: os.Getenv}, 300*time.Millisecond)
	if lifeContract(r, openStackLives); *alone {
		replacedAloneContract(r, openStackLives)
	}
}
