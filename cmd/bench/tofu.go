//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"regexp"
)

// tofuParallelism is OpenTofu's default.
const tofuParallelism = 10

// tofu returns OpenTofu in a new folder that has been initialised. Its only source of providers is a local one.
func (b *bench) tofu(env []string) program {
	dir := b.folder(map[string]string{
		"cluster.tf": b.readShared("bench/cluster.tf"),
		"tofurc":     fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(b.peers, "mirror")),
	})
	tofu := program{path: filepath.Join(b.peers, "env/bin/tofu"), dir: dir}
	tofu.env = append([]string{"TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "tofurc"), "CHECKPOINT_DISABLE=1"}, env...)
	tofu.run("init")
	return tofu
}

func (b *bench) tofuVersions() string {
	found := regexp.MustCompile(`(?s)OpenTofu v(\S+).*openstack v(\S+)`).FindSubmatch(must(b.tofu(nil).command("version").Output()))
	return fmt.Sprintf("OpenTofu %s with OpenStack provider %s", found[1], found[2])
}

func (b *bench) tofuDeployer(minions, parallelism int, env []string) deployer {
	tofu := b.tofu(env)
	task := func(args ...string) func() sample {
		return tofu.task(append(args, fmt.Sprint("-var=minions=", minions), fmt.Sprint("-parallelism=", parallelism))...)
	}
	return deployer{
		fmt.Sprint("OpenTofu, parallelism ", parallelism), task("apply", "-auto-approve"), task("plan", "-detailed-exitcode"), task("destroy", "-auto-approve"),
	}
}
