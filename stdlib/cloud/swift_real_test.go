//go:build cloud

package cloud_test

import (
	"os"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/cloud"
)

func TestSwiftContractOnRealCloud(t *testing.T) {
	name := os.Getenv("STACKC_TEST_CLOUD")
	if name == "" {
		t.Fatal("set STACKC_TEST_CLOUD to the entry of clouds.yaml to test against")
	}
	swiftContract(t, func(t *testing.T) *run {
		return newRun(t, cloud.Options{Name: name, Getenv: os.Getenv}, 300*time.Millisecond)
	})
}
