//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

func (b *bench) validateCluster() {
	template := b.readShared("bench/cluster.yaml")
	stackc := program{path: b.stackc, dir: b.folder(map[string]string{"cluster.yaml": template})}
	heat, tofu := b.heat(), b.tofu(nil)
	got := inTurn(21, stackc.task("validate", "cluster.yaml"), tofu.task("validate"), heat.validate,
		stackc.task("validate", filepath.Join(b.shared, "seeds/corekube.yaml")), stackc.task("version"))
	table("Validating the cluster; "+b.tofuVersions(), "Tool", "Time", "Over stackc")
	for i, name := range []string{"stackc, whole process", "OpenTofu, whole process", "Heat, one request with a token in hand"} {
		row(name, got[i].time(), got[i].over(got[0]))
	}
	fmt.Printf("\ncorekube takes %s and %s. Starting stackc takes %s.\n", got[3].time(), got[3].memory(), got[4].time())
}

func (b *bench) validateCorpus() {
	var files []string
	for line := range strings.Lines(b.readShared("corpus/verdicts.jsonl")) {
		var verdict struct{ File string }
		check(json.Unmarshal([]byte(line), &verdict))
		files = append(files, verdict.File)
	}
	corpus := filepath.Join(b.shared, "corpus")
	stackc := program{path: b.stackc, dir: corpus, alsoOK: 1}
	oneCore := stackc
	oneCore.env = []string{"GOMAXPROCS=1"}
	oracle := program{path: filepath.Join(b.shared, "oracle/heat-oracle"), dir: corpus, alsoOK: 1}
	empty := filepath.Join(b.folder(map[string]string{"empty.yaml": "heat_template_version: rocky\n"}), "empty.yaml")
	all := append([]string{"validate"}, files...)
	// Both exit with 1 for the templates that have errors, as they would if they gave up early.
	if said, _ := stackc.command(all...).CombinedOutput(); !bytes.Contains(said, fmt.Appendf(nil, "Checked %d files", len(files))) {
		check(errors.New("stackc did not check every template"))
	}
	if said, _ := oracle.command(all...).Output(); bytes.Count(said, []byte("\n")) < len(files) {
		check(errors.New("the oracle did not check every template"))
	}
	got := inTurn(5, stackc.task(all...), oneCore.task(all...), oracle.task(all...),
		oracle.task(append([]string{"validate", "--create"}, files...)...), oracle.task("validate", empty))
	got[2].wall -= got[4].wall
	got[3].wall -= got[4].wall
	table(fmt.Sprintf("Validating %d public templates in one process", len(files)), "Tool", "Time", "Over stackc", "Over stackc on one core")
	for i, name := range []string{"stackc, whole process", "stackc on one core", "Heat's validate, less its start-up", "Heat's validate and create check, less its start-up"} {
		row(name, got[i].time(), got[i].over(got[0]), got[i].over(got[1]))
	}
}
