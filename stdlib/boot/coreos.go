package boot

import (
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const (
	coreOSKeys     = "coreos write_files ssh_authorized_keys users hostname manage_etc_hosts"
	coreOSSections = "etcd etcd2 fleet flannel locksmith oem update units"
	unitKeys       = "name content command enable mask runtime drop_ins"
	unitCommands   = "start stop restart reload try-restart reload-or-restart reload-or-try-restart"
)

func (t text) checkCoreOS(root *yamldoc.Node) {
	if header, _, _ := strings.Cut(t.s, "\n"); strings.TrimRight(header, " \t") != cloudConfigHeader {
		t.warn(diag.BootHeader, t.opening(), "coreos-cloudinit ignores a cloud-config unless its very first line is exactly %s", cloudConfigHeader).
			WithHint("put nothing before it or after it")
	}
	t.onlyKeys(root, "a cloud-config for CoreOS", coreOSKeys)
	t.checkFiles(get(root, "write_files"), true)
	coreos := root.Get("coreos")
	if !t.is(coreos, value.MapKind, "coreos") {
		return
	}
	t.onlyKeys(coreos, "coreos", coreOSSections)
	if update := coreos.Get("update"); t.is(update, value.MapKind, "update") {
		t.onlyKeys(update, "update", "reboot_strategy group server")
		t.oneOf(diag.CloudConfigValue, get(update, "reboot_strategy"), "reboot-strategy", "best-effort etcd-lock reboot off")
	}
	for _, unit := range t.entries(coreos.Get("units"), "units") {
		t.checkCoreOSUnit(unit)
	}
}

func (t text) checkCoreOSUnit(unit *yamldoc.Node) {
	t.onlyKeys(unit, "a unit", unitKeys)
	t.oneOf(diag.CloudConfigValue, unit.Get("command"), "the command of a unit", unitCommands)
	name := t.spelling(unit.Get("name"))
	switch {
	case name == "":
		t.warn(diag.CloudConfigValue, extentOf(unit.At), "this unit has no name, so it is skipped").WithHint("add one, such as name: app.service")
	case !hasHole(name) && !isUnitName(name):
		at := extentOf(unit.Get("name").At)
		t.warn(diag.UnitSyntax, at, "%s cannot name a unit", t.quote(at, name)).
			WithHint(`use letters, digits and :-_.\@, and end with the type, as in app.service`)
	}
	dropIns := t.entries(get(unit, "drop_ins"), "drop-ins")
	if content := unit.Get("content"); t.is(content, value.StringKind, "the content of a unit") {
		t.scalar(content).checkUnit(name, len(dropIns) == 0)
	}
	for _, dropIn := range dropIns {
		t.onlyKeys(dropIn, "a drop-in", "name content")
		if file := t.spelling(dropIn.Get("name")); !hasHole(file) && !strings.HasSuffix(file, ".conf") {
			t.warn(diag.UnitSyntax, extentOf(dropIn.At), "systemd ignores a drop-in whose name does not end in .conf").
				WithHint("name it like 10-options.conf")
		}
		if content := dropIn.Get("content"); t.is(content, value.StringKind, "the content of a drop-in") {
			t.scalar(content).checkUnit(name, false)
		}
	}
}
