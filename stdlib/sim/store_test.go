package sim_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/stdlib/sim"
)

// snapshot copies the folder of a running cloud: what a killed process leaves.
func snapshot(t *testing.T, dir string) string {
	t.Helper()
	left := t.TempDir()
	if err := os.CopyFS(left, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return left
}

func TestCloudOutlivesItsProcess(t *testing.T) {
	dir := t.TempDir()
	first := start(t, sim.Config{Dir: dir})
	first.provide("nova.keypair", "k")
	network, _ := first.newNetwork("back", "10.9.0.0/24")
	on := `"key_name":"k","networks":[{"uuid":"` + network + `"}]`
	first.boot(on + `,"metadata":{"a":"b"}`)
	deleted, _ := first.boot(on)
	first.must(204, "DELETE", deleted, "")
	first.cloud.Configure(func(config *sim.Config) { config.BuildTime = time.Minute })
	_, building := first.boot(on)

	c := start(t, sim.Config{Dir: snapshot(t, dir)})
	equal(t, "project", c.project, first.project)
	if diff := cmp.Diff(first.cloud.Inventory(), c.cloud.Inventory()); diff != "" {
		t.Errorf("the inventory changed:\n%s", diff)
	}
	c.get(c.nova+"/limits").has("limits.absolute.totalInstancesUsed", "2")
	c.settle(c.nova+"/servers/"+building.text("id"), "ACTIVE").has("server.addresses.back.0.addr", "10.9.0.4")
	c.expect(409, "IpAddressAlreadyAllocated", "POST", c.neutron+"/ports", `{"port":{"network_id":"`+network+`","fixed_ips":[{"ip_address":"10.9.0.2"}]}}`)
	c.expect(409, "NetworkInUse", "DELETE", c.neutron+"/networks/"+network, "")
	c.boot(on)
}

func TestSavedFilesHoldNoSecret(t *testing.T) {
	const secret = "correct-horse-battery-staple"
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	dir := t.TempDir()
	c := start(t, sim.Config{Dir: dir})
	c.boot(fmt.Sprintf(`"user_data":%q,"adminPass":%q,"name":%[2]q,"metadata":{"password":%[2]q}`, encoded, secret))
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	equal(t, "files", len(files), 2)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{secret, encoded, c.token} {
			equal(t, file+" holds "+text, bytes.Contains(data, []byte(text)), false)
		}
	}
	later := start(t, sim.Config{Dir: snapshot(t, dir)})
	equal(t, "user data in a later process", string(later.cloud.Inventory().Servers[0].UserData), "")
}

func refusedStart(t *testing.T, config sim.Config, gist string) {
	t.Helper()
	if _, err := sim.Start(config); err == nil || !strings.Contains(err.Error(), gist) {
		t.Errorf("got %v, want an error with %q", err, gist)
	}
}

func TestFolderServesOneProcessAndOneDialect(t *testing.T) {
	dir := t.TempDir()
	c := start(t, sim.Config{Dir: dir})
	refusedStart(t, sim.Config{Dir: dir}, "in use by another stackc")
	if err := c.cloud.Close(); err != nil {
		t.Fatal(err)
	}
	refusedStart(t, sim.Config{Dir: dir, Dialect: sim.Rackspace}, "is openstack, not rackspace")
	start(t, sim.Config{Dir: dir})
}

func TestDamageIsAnError(t *testing.T) {
	dir := t.TempDir()
	start(t, sim.Config{Dir: dir}).boot("")
	for name, damage := range map[string]func(db, key string) error{
		"garbage":   func(db, _ string) error { return os.WriteFile(db, bytes.Repeat([]byte("x"), 1<<16), 0o600) },
		"cut short": func(db, _ string) error { return os.Truncate(db, int64(2*os.Getpagesize())) },
		"no key":    func(_, key string) error { return os.Remove(key) },
		"wrong key": func(_, key string) error { return os.WriteFile(key, make([]byte, 32), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			damaged := snapshot(t, dir)
			if err := damage(filepath.Join(damaged, "cloud.db"), filepath.Join(damaged, "cloud.key")); err != nil {
				t.Fatal(err)
			}
			refusedStart(t, sim.Config{Dir: damaged}, "is damaged: delete that folder")
		})
	}
}
