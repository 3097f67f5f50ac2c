//go:build cloud

package sim_test

import (
	"os"
	"testing"
)

// TestContractOnRealCloud holds a real OpenStack to what the simulator does. It
// needs a password login, room for three servers, and the simulator's fixtures.
func TestContractOnRealCloud(t *testing.T) {
	name, path := os.Getenv("STACKC_TEST_CLOUD"), os.Getenv("OS_CLIENT_CONFIG_FILE")
	if name == "" || path == "" {
		t.Fatal("set STACKC_TEST_CLOUD to a cloud in the clouds.yaml that OS_CLIENT_CONFIG_FILE names")
	}
	cloudsYAML, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	runContract(t, func(t *testing.T) *client { return connect(t, cloudsYAML, name, nil) })
}
