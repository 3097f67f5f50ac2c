package boot

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/yamldoc"
)

const (
	cloudConfigHeader = "#cloud-config"
	byteOrderMark     = "\ufeff"
	// utf16Start is how get_file's base64 starts for UTF-16 text that starts with #.
	utf16Start = "//4jA"
	// mimeWindow is how far cloud-init looks for a MIME-Version header.
	mimeWindow = 4096
)

type format uint8

const (
	unlabelled format = iota
	cloudConfigFormat
	scriptFormat
	// otherFormat is known to cloud-init, and not checked.
	otherFormat
)

// formatOf tells a format by its start, as cloud-init does.
func formatOf(s string) format {
	start := strings.ToLower(firstLine(s))
	startsWith := func(prefix string) bool { return strings.HasPrefix(start, prefix) }
	others := []string{"#cloud-config-archive", "#cloud-config-jsonp", "#cloud-boothook", "#include", "#part-handler", "## template:"}
	switch {
	case slices.ContainsFunc(others, startsWith):
		return otherFormat
	case startsWith(cloudConfigHeader):
		return cloudConfigFormat
	case startsWith("#!"):
		return scriptFormat
	}
	return unlabelled
}

// checkUserData checks all that a server is given.
func (t text) checkUserData() {
	if t.checkMIME() {
		return
	}
	t.checkPart("")
	if formatOf(t.s) == unlabelled && len(t.doc.found) == 0 && !hasHole(firstLine(t.s)) {
		t.checkMissingHeader()
	}
}

// checkPart checks text whose start or media type says what it is. For a
// cloud-config, it returns the top level.
func (t text) checkPart(mediaType string) *yamldoc.Node {
	switch format := formatOf(t.s); {
	case format == otherFormat || mediaType == "text/jinja2":
	case format == cloudConfigFormat || mediaType == "text/cloud-config":
		return t.checkCloudConfig()
	case format == scriptFormat:
		if !strings.HasPrefix(t.s, "#!") {
			t.warn(diag.BootHeader, t.opening(), "white space comes before the #! of this script, so it cannot be run").
				WithHint("make #! the very first characters")
		}
		t.checkLineEnds()
		t.checkScript()
	case !hasHole(firstLine(t.s)):
		t.checkMisspeltHeader(mediaType)
	}
	return nil
}

func (t text) checkMisspeltHeader(mediaType string) {
	opening := t.opening()
	switch line := t.at(opening); {
	case strings.HasPrefix(line, byteOrderMark) && formatOf(line[len(byteOrderMark):]) != unlabelled:
		t.reportByteOrderMark()
	case strings.HasPrefix(line, utf16Start):
		t.warn(diag.BootHeader, opening, "this boot data is UTF-16, which reaches the server as base64 and is ignored").
			WithHint("save the file as UTF-8")
	case misspellsHeader(line) && hasCloudConfigKeys(t.s):
		t.fail(diag.BootHeader, opening, "the header is %s, so the server will boot and ignore this cloud-config", t.quote(opening, line)).
			WithHint("write exactly %s", cloudConfigHeader)
	case misspellsHeader(line):
		t.warn(diag.BootHeader, opening, "the header is %s, so cloud-init will ignore all of this", t.quote(opening, line)).
			WithHint("write exactly %s", cloudConfigHeader)
	case misspellsShebang(line):
		t.warn(diag.BootHeader, opening, "this script starts with %s, so it will not be run", t.quote(opening, line)).
			WithHint("start it with #! and the path of a shell, as in #!/bin/sh")
	case mediaType == "text/x-shellscript" && line != "" && !isForWindows(line):
		t.warn(diag.BootHeader, opening, "this script has no #! line, so it cannot be run").WithHint("start it with #!/bin/sh")
	}
}

func (t text) reportByteOrderMark() {
	t.warn(diag.BootHeader, t.opening(), "a byte order mark comes before the header, so cloud-init will ignore all of this").
		WithHint("save the file as UTF-8 without a byte order mark")
}

// checkMissingHeader is silent on text that it does not recognise, since an
// image may have its own reader of user data.
func (t text) checkMissingHeader() {
	offset := 0
	for line := range strings.Lines(t.s) {
		if formatOf(line) != unlabelled {
			t.warn(diag.BootHeader, t.line(offset), "this header is not on the first line, so cloud-init will ignore all of the boot data").
				WithHint("move it to the very top")
			return
		}
		if trimmed := strings.TrimSpace(line); isForWindows(trimmed) || trimmed != "" && trimmed != "---" && trimmed[0] != '#' {
			break
		}
		offset += len(line)
	}
	if hasCloudConfigKeys(t.s) {
		t.warn(diag.BootHeader, t.opening(), "this cloud-config has no header, so the server will boot and ignore it").
			WithHint("make %s its first line", cloudConfigHeader)
	}
}

func misspellsHeader(line string) bool {
	const slips = 3
	return diag.WithinEdits(line, cloudConfigHeader, slips)
}

func misspellsShebang(line string) bool {
	path := strings.TrimLeft(line, "#! ")
	program, _, _ := strings.Cut(path, " ")
	return path != line && slices.Contains([]string{"/bin/sh", "/bin/bash", "/usr/bin/bash", "/usr/bin/env"}, program)
}

// hasCloudConfigKeys reports whether the first line that is no comment sets a
// key of cloud-config.
func hasCloudConfigKeys(s string) bool {
	for line := range strings.Lines(s) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line != "---" && !misspellsHeader(line) {
			key, _, isEntry := strings.Cut(line, ":")
			_, known := cloudInitKeys()[key]
			return isEntry && (known || key == "coreos")
		}
	}
	return false
}

// isForWindows reports whether a first line is one that cloudbase-init knows.
func isForWindows(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{"#ps1", "rem cmd", "<powershell>", "<script>"}, func(s string) bool { return strings.HasPrefix(line, s) })
}
